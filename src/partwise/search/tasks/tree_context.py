"""Features of a finished arc-eager tree from which predict-self predicts each word's tag."""

from typing import NamedTuple

import numpy as np

from partwise.features.forest import FIELDS, HEAD, INNER, LEFT, LEFTS, RIGHT, RIGHTS, SIDE
from partwise.runtime.arrays import Ints, Keys
from partwise.runtime.hashing import mix
from partwise.runtime.jit import compiled_methods, subroutine
from partwise.search.tasks.arc_eager import FOREST

_BIAS, _PARENT, _GRANDPARENT, _DAUGHTER, _AUNT, _VALENCE, _SIDE = range(1, 8)


@compiled_methods
class TreeContext(NamedTuple):
    """With `relatives`, the paper's context: the tags of the parent, grandparent, daughters and
    aunts. Otherwise the parent's tag with its side, and which sides have children; with `side`,
    also that side alone.
    """

    relatives: bool
    side: bool = False

    def feature_room(self, length: int) -> int:
        return length + 4

    def features(self, example: int, symbols: Ints, state: Ints, position: int, keys: Keys) -> int:
        forest, word = state[FOREST:], position + 1
        record = forest[word * FIELDS :]
        parent = record[HEAD]
        keys[0] = _key(_BIAS, 0)
        keys[1] = _key(_PARENT, symbols[parent - 1] + 1 if parent else 0)
        if not self.relatives:
            keys[1] = mix(keys[1], record[SIDE])
            keys[2] = _key(_VALENCE, 2 * (record[LEFTS] > 0) + (record[RIGHTS] > 0))
            keys[3] = _key(_SIDE, record[SIDE])
            return 4 if self.side else 3
        grandparent = forest[parent * FIELDS + HEAD]
        keys[2] = _key(_GRANDPARENT, symbols[grandparent - 1] + 1 if grandparent else 0)
        count = 3 + _children(symbols, forest, word, word, _DAUGHTER, keys[3:])
        return count + _children(symbols, forest, grandparent, parent, _AUNT, keys[count:])


@subroutine
def _key(role: int, value: int) -> np.uint64:
    return mix(role << 32, value)


@subroutine
def _children(symbols: Ints, forest: Ints, head: int, skip: int, role: int, keys: Keys) -> int:
    count = 0
    for side in (LEFT, RIGHT):
        child = forest[head * FIELDS + side]
        while child:
            if child != skip:
                keys[count] = _key(role, symbols[child - 1] + 1)
                count += 1
            child = forest[child * FIELDS + INNER]
    return count
