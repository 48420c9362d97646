"""Labelling the arcs of a finished tree, word by word.

It follows the parser instead of running inside it, so that a label can depend on all of a word's
children, and so that any parser can use it.
"""

from typing import NamedTuple

import numpy as np

from partwise.features.forest import (
    FIELDS,
    HEAD,
    RELATION,
    RELATIONS,
    ForestFeatures,
    extract,
    grow,
)
from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.jit import compiled_methods
from partwise.search.task import FINISHED

ANCHORS = ("h", "d")

_DONE, _FOREST = range(2)


@compiled_methods
class RelationLabelling(NamedTuple):
    """`heads` and `gold` have each token's head and relation, or -1. `allowed[1]` marks the
    relations that the root may have, and `allowed[0]` those of the other words.
    """

    templates: ForestFeatures
    offsets: Ints
    heads: Ints
    gold: Ints
    allowed: Bools

    def action_counts(self) -> tuple[int, ...]:
        return (self.allowed.shape[1],)

    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def state_size(self, length: int) -> int:
        return _FOREST + (length + 1) * FIELDS

    def feature_room(self, length: int) -> int:
        return self.templates.room

    def start(self, example: int, state: Ints) -> None:
        forest, heads = (
            state[_FOREST:],
            self.heads[self.offsets[example] : self.offsets[example + 1]],
        )
        grow(forest, heads, self.templates.values[self.offsets[example] :, 0])

    def token(self, example: int, state: Ints) -> int:
        return int(self.offsets[example] + state[_DONE])

    def decision(self, example: int, state: Ints) -> int:
        return FINISHED if self.token(example, state) == self.offsets[example + 1] else 0

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        token = self.token(example, state)
        for relation in range(len(legal)):
            legal[relation] = self.allowed[int(self.heads[token] == 0), relation]

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        forest, word = state[_FOREST:], state[_DONE] + 1
        head = forest[word * FIELDS + HEAD]
        return extract(self.templates, self.offsets[example], forest, head, word, keys)

    def apply(self, example: int, state: Ints, action: int) -> None:
        forest, word = state[_FOREST:], state[_DONE] + 1
        forest[word * FIELDS + RELATION] = action + 1
        head = forest[word * FIELDS + HEAD]
        if head:
            forest[head * FIELDS + RELATIONS] |= 1 << action % 63
        state[_DONE] = word

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        token = self.token(example, state)
        if self.gold[token] >= 0 and self.heads[token] >= 0:
            for relation in range(len(costs)):
                costs[relation] = relation != self.gold[token]
        return True

    def loss(self, example: int, state: Ints) -> float:
        wrong = 0
        for word in range(1, state[_DONE] + 1):
            relation = self.gold[self.offsets[example] + word - 1]
            wrong += relation >= 0 and relation + 1 != state[_FOREST + word * FIELDS + RELATION]
        return float(wrong)

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        for word in range(1, len(labels) + 1):
            labels[word - 1] = state[_FOREST + word * FIELDS + RELATION] - 1
