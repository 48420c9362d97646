"""The tagger that Searn trains: one classifier, applied from left to right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from partwise.data.chunks import Rules
from partwise.data.values import Label
from partwise.features.attributes import Attributes
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import kernel
from partwise.search.decoding import predict
from partwise.search.policy import Policy
from partwise.search.tasks.sequence import SequenceLabelling
from partwise.structures.space import NoStructureError


@dataclass(frozen=True)
class GreedyModel:
    policy: Policy

    @property
    def features(self) -> LinearModel:
        return self.policy.latest[0]

    def decode(
        self, attributes: Attributes, offsets: Ints, rules: Rules, possible: Bools | None
    ) -> Ints:
        check_binary(attributes.values)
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
        return GreedyModel(Policy.of([self.features.widened(range(len(old)), len(new))]))

    def export(self) -> dict[str, Array]:
        return self.features.to_arrays("decisions")

    @staticmethod
    def restore(arrays: Mapping[str, Array], labels: int) -> "GreedyModel":
        return GreedyModel(Policy.of([LinearModel.from_arrays(arrays, "decisions", labels)]))


def check_binary(values: Floats) -> None:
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
