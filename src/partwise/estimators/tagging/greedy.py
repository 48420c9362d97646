"""The tagger that Searn trains: one classifier, applied from left to right."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from partwise.data.chunks import Rules
from partwise.data.values import Label
from partwise.estimators.sampling import short_sentences
from partwise.estimators.tagging.problem import TrainingData
from partwise.features.attributes import Attributes
from partwise.linear.model import LinearModel
from partwise.runtime import shards
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import kernel
from partwise.search.decoding import predict
from partwise.search.engine import Engine, Group
from partwise.search.policy import Policy
from partwise.search.predict_self import predict_self
from partwise.search.recipes import base_classifiers
from partwise.search.task import Task
from partwise.search.tasks.sequence import LabelContext, SequenceLabelling
from partwise.structures.space import NoStructureError

_MOST_RAW_WORDS, _RAW_WEIGHTS = 5000, (0.01, 0.01)


@dataclass(frozen=True)
class GreedyModel:
    policy: Policy

    @property
    def features(self) -> LinearModel:
        return self.policy.latest[0]

    def decode(
        self, attributes: Attributes, offsets: Ints, rules: Rules, possible: Bools | None
    ) -> Ints:
        _check_binary(attributes.values)
        size, labels = int(offsets[-1]), len(rules.first)
        possible = np.ones((size, labels), np.bool_) if possible is None else possible.copy()
        if not drop_dead_ends(possible, offsets, rules):
            raise NoStructureError
        gold, right = np.zeros(size, np.int64), np.ones((1, labels), np.bool_)
        labelled = np.zeros(len(offsets) - 1, np.bool_)
        task = SequenceLabelling(
            *attributes[:2], offsets, gold, right, labelled, possible, rules.follows
        )
        return predict(task, self.policy)

    def relabelled(self, old: Sequence[Label], new: Sequence[Label]) -> "GreedyModel":
        """The same model among more labels. They come last, as features name labels by number."""
        if len(old) == len(new):
            return self
        return GreedyModel(Policy.of([self.policy.latest[0].widened(range(len(old)), len(new))]))

    def export(self) -> dict[str, Array]:
        return self.policy.latest[0].to_arrays("decisions")

    @staticmethod
    def restore(arrays: Mapping[str, Array], labels: int) -> "GreedyModel":
        return GreedyModel(Policy.of([LinearModel.from_arrays(arrays, "decisions", labels)]))


@dataclass(frozen=True)
class Greedy:
    """Searn's settings. The defaults depend on whether it predicts raw text."""

    iterations: int | None = None
    beta: float | None = None
    classifier: str = "logistic"

    def train(
        self,
        data: TrainingData,
        symbols: Ints | None,
        seed: int,
        dev_score: Callable[[GreedyModel], float] | None,
    ) -> tuple[GreedyModel, int]:
        """With `symbols`, a sentence of T tokens takes 2T steps: its labels, then its symbols."""
        _check_binary(data.values)
        n_jobs = shards.current().n_jobs
        labels, labelled, lengths = len(data.classes), data.informative(), np.diff(data.offsets)
        task: Task = SequenceLabelling(
            data.starts,
            data.keys[data.columns],
            data.offsets,
            data.labels.codes.astype(np.int64),
            data.labels.options(data.classes),
            np.isin(np.arange(len(lengths)), labelled),
            np.ones((data.offsets[-1], labels), np.bool_),
            np.ones((labels, labels), np.bool_),
        )
        searn = Engine(self.iterations or 6, self.beta or 1.0, None, seed=seed, n_jobs=n_jobs)
        groups = [Group(labelled, (1.0, 1.0), sample_weight=data.sample_weight)]
        if symbols is not None:
            task = predict_self(task, LabelContext(), symbols, data.offsets)
            searn = Engine(
                self.iterations or 8, self.beta or 0.5, log_loss=True, seed=seed, n_jobs=n_jobs
            )
            raw = np.setdiff1d(np.flatnonzero(lengths * data.sample_weight), labelled)
            raw = raw[short_sentences(lengths[raw], _MOST_RAW_WORDS)]
            weights = _RAW_WEIGHTS if len(labelled) else (1.0, 1.0)
            groups.append(Group(raw, weights, not len(labelled), data.sample_weight))
            if not len(labelled) + len(raw):
                raise PartwiseError("the learner searn needs shorter sentences to learn from")

        def model(policy: Policy) -> GreedyModel:
            return GreedyModel(Policy.of(policy.latest[:1]))

        trained = searn.train(
            task,
            base_classifiers(self.classifier, symbols is not None, seed),
            groups,
            (lambda policy: dev_score(model(policy))) if dev_score else None,
        )
        return model(trained.policy), trained.iterations


def _check_binary(values: Floats) -> None:
    if len(values):
        raise PartwiseError(
            "the learner searn takes only features that are on or off, and some here have other "
            "values; use crf"
        )


@kernel
def drop_dead_ends(possible: Bools, offsets: Ints, rules: Rules) -> bool:
    """Clear the labels from which the rules allow no way to the end. False if none is left."""
    labels = len(rules.first)
    for sequence in range(len(offsets) - 1):
        first, last = offsets[sequence], offsets[sequence + 1] - 1
        for token in range(last, first - 1, -1):
            alive = False
            for label in range(labels):
                leads_on, following = token == last and rules.last[label], labels - 1
                while token < last and following >= 0 and not leads_on:
                    leads_on = rules.follows[label, following] and possible[token + 1, following]
                    following -= 1
                possible[token, label] &= leads_on and (token > first or rules.first[label])
                alive |= possible[token, label]
            if not alive:
                return False
    return True
