"""Training a greedy tagger by Searn, with predict-self on any raw text."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from partwise.runtime import shards
from partwise.runtime.arrays import Ints
from partwise.runtime.errors import PartwiseError
from partwise.search.engine import Engine, Group
from partwise.search.policy import Policy
from partwise.search.predict_self import predict_self
from partwise.search.recipes import base_classifiers
from partwise.search.task import Task
from partwise.search.tasks.sequence import LabelContext, SequenceLabelling
from partwise.stages.tagging.greedy import GreedyModel, check_binary
from partwise.training import thresholds
from partwise.training.sampling import short_sentences
from partwise.training.tagging.problem import TrainingData

_RAW_WEIGHTS = (0.01, 0.01)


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
        check_binary(data.values)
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
            raw = raw[short_sentences(lengths[raw], thresholds.RAW_WORDS_FOR_SEARN_TAGGER)]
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
