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
_NO_KEYS = np.zeros(0, np.uint64)


@compiled_methods
class RelationLabelling(NamedTuple):
    """`heads` and `gold` have each token's head and relation, or -1. A token may have the relations
    `allowed[kinds[token]]`. Unless `clashes` is empty, `clashes[0, one, other]` forbids a word with
    the one relation a child with the other, and `clashes[1]` forbids such siblings. Unless `own` is
    empty, it has one more feature for each token, whose weights are another model's scores.
    """

    templates: ForestFeatures
    offsets: Ints
    heads: Ints
    gold: Ints
    kinds: Ints
    allowed: Bools
    clashes: Bools
    own: Keys = _NO_KEYS

    def action_counts(self) -> tuple[int, ...]:
        return (self.allowed.shape[1],)

    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def state_size(self, length: int) -> int:
        return _FOREST + (length + 1) * FIELDS

    def feature_room(self, length: int) -> int:
        return self.templates.room + 1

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
        token, left = self.token(example, state), 0
        for relation in range(len(legal)):
            legal[relation] = self.allowed[self.kinds[token], relation]
        if len(self.clashes) and self.gold[token] < 0:
            self.avoid_clashes(example, state, legal)
            for relation in range(len(legal)):
                left += legal[relation]
            for relation in range(0 if left else len(legal)):
                legal[relation] = self.allowed[self.kinds[token], relation]

    def avoid_clashes(self, example: int, state: Ints, legal: Bools) -> None:
        """With the words before this one, and with the pins among those after it."""
        first, word = self.offsets[example], state[_DONE] + 1
        head = self.heads[first + word - 1]
        for other in range(1, self.offsets[example + 1] - first + 1):
            theirs, above = self.gold[first + other - 1], self.heads[first + other - 1]
            if other < word:
                theirs = state[_FOREST + other * FIELDS + RELATION] - 1
            if theirs >= 0 and (other == head or above in (word, head)):
                for relation in range(len(legal)):
                    if above == word:
                        legal[relation] &= not self.clashes[0, relation, theirs]
                    else:
                        legal[relation] &= not self.clashes[int(above == head), theirs, relation]

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        forest, word = state[_FOREST:], state[_DONE] + 1
        head = forest[word * FIELDS + HEAD]
        count = extract(self.templates, self.offsets[example], forest, head, word, keys)
        if not len(self.own):
            return count
        keys[count] = self.own[self.token(example, state)]
        return count + 1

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
