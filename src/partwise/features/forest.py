"""A partial dependency tree in an integer array, and feature templates that walk it.

Each word has a record of `FIELDS` integers at `word * FIELDS`. Words count from 1, and record 0,
all zeros, stands for a missing word, so a walk needs no bounds checks.

A place is one of two anchors, then steps: `s0.head.left` is the leftmost child of the head of s0.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from partwise.data.table import Table
from partwise.features.properties import hash_properties
from partwise.features.templates import Conjunctions, compile_templates, conjoin
from partwise.runtime.arrays import Array, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import subroutine

# Steps to another word. LEFT and RIGHT are the outermost children, and INNER is the next sibling
# toward the head. On a parser's stack, BELOW is the next word down and OPEN the nearest word, from
# this one down, that has no head yet.
HEAD, LEFT, RIGHT, INNER, NEXT, PREVIOUS, BELOW, OPEN = range(8)
# Facts about a word: its children's number and tags on each side, the side of its head, how many
# words without a head the stack holds up to it, its relation, and its children's relations.
LEFTS, RIGHTS, LEFT_TAGS, RIGHT_TAGS, SIDE, OPENS, RELATION, RELATIONS = range(8, 16)
FIELDS = 16

_STEPS = ("head", "left", "right", "inner", "next", "previous", "below", "open")
_FACTS = ("lefts", "rights", "lefttags", "righttags", "side", "opens", "relation", "relations")
_DISTANCE = "distance"
BUILT_IN = (*_FACTS, _DISTANCE)

_DISTANCE_BINS = np.array([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 7, 7, 8])


class ForestFeatures(NamedTuple):
    """Templates compiled against a corpus.

    Places 0 and 1 are the anchors, and place p + 2 is one step `steps[p, 1]` from `steps[p, 0]`.
    Atoms are rows of (number, place, what), in three kinds: properties, facts, and distances from
    anchor 1. Property 0 is always the tag.
    """

    values: Keys
    steps: Array
    properties: Array
    facts: Array
    distances: Array
    templates: Conjunctions

    @property
    def room(self) -> int:
        atoms = len(self.properties) + len(self.facts) + len(self.distances)
        return len(self.templates.seeds) + atoms + len(self.steps) + 2


def forest_features(
    templates: Sequence[str], anchors: tuple[str, str], table: Table, roles: Mapping[str, str]
) -> ForestFeatures:
    names, features = _compile_forest(tuple(templates), anchors)
    return features._replace(values=hash_properties(table, roles, names))


@lru_cache(32)
def _compile_forest(
    templates: tuple[str, ...], anchors: tuple[str, str]
) -> tuple[list[str], ForestFeatures]:
    """The properties used, and the features without their values."""
    atoms, conjunctions = compile_templates(templates)
    places, steps = list(anchors), []

    def place(path: str) -> int:
        if path not in places:
            origin, _, step = path.rpartition(".")
            if not origin or step not in _STEPS:
                raise PartwiseError(f"a template names the unknown place {path!r}")
            steps.append((place(origin), _STEPS.index(step)))
            places.append(path)
        return places.index(path)

    names = list(dict.fromkeys(["tag", *(name for name, _ in atoms if name not in BUILT_IN)]))
    meanings = (
        {name: position for position, name in enumerate(names)},
        {name: len(_STEPS) + position for position, name in enumerate(_FACTS)},
        {_DISTANCE: 0},
    )
    runs = [
        np.array(
            [(i, place(at), run[name]) for i, (name, at) in enumerate(atoms) if name in run],
            np.uint32,
        ).reshape(-1, 3)
        for run in meanings
    ]
    return names, ForestFeatures(
        np.zeros((0, 0), np.uint64),
        np.array(steps, np.uint32).reshape(-1, 2),
        runs[0],
        runs[1],
        runs[2],
        conjunctions,
    )


@subroutine
def plant(forest: Ints, length: int) -> None:
    """Link the words of a zeroed forest in reading order."""
    for word in range(1, length):
        forest[word * FIELDS + NEXT] = word + 1
        forest[(word + 1) * FIELDS + PREVIOUS] = word


@subroutine
def attach(forest: Ints, head: int, dependent: int, tag: np.uint64) -> None:
    """Add an arc. On each side, a head takes its children from the inside out."""
    side = int(dependent > head)
    parent, child = head * FIELDS + side, dependent * FIELDS
    forest[child + HEAD] = head
    forest[child + SIDE] = 1 + side
    forest[child + INNER] = forest[parent + LEFT]
    forest[parent + LEFT] = dependent
    forest[parent + LEFTS] += 1
    # Two bits a tag, as in a Bloom filter, so that few sets of tags look alike.
    bits = int(np.int64(tag >> np.uint64(32)))
    forest[parent + LEFT_TAGS] |= (1 << bits % 61) | (1 << bits // 61 % 61)


@subroutine
def grow(forest: Ints, heads: Ints, tags: Keys) -> None:
    """Fill a zeroed forest from the known heads `heads[word − 1]` and the tags `tags[word]`."""
    plant(forest, len(heads))
    for word in range(len(heads), 0, -1):
        if heads[word - 1] > word:
            attach(forest, heads[word - 1], word, tags[word])
    for word in range(1, len(heads) + 1):
        if 0 < heads[word - 1] < word:
            attach(forest, heads[word - 1], word, tags[word])


@subroutine
def extract(
    features: ForestFeatures, offset: int, forest: Ints, first: int, second: int, keys: Keys
) -> int:
    """Write the keys at two anchor words of the sentence that starts at token `offset`.

    The rest of `keys`, `features.room` in all, is used as scratch.
    """
    count = len(features.templates.seeds)
    words = keys[count : count + 2 + len(features.steps)].view(np.int64)
    values = keys[count + len(words) :]
    words[0], words[1] = first, second
    for step in range(len(features.steps)):
        origin, field = features.steps[step, 0], features.steps[step, 1]
        words[step + 2] = forest[np.uint64(words[origin] * FIELDS + field)]
    atoms = features.properties
    for atom in range(len(atoms)):
        word = words[atoms[atom, 1]]
        row = np.uint64((offset + word) * (word > 0))
        values[atoms[atom, 0]] = features.values[row, atoms[atom, 2]]
    atoms = features.facts
    for atom in range(len(atoms)):
        values[atoms[atom, 0]] = forest[np.uint64(words[atoms[atom, 1]] * FIELDS + atoms[atom, 2])]
    atoms = features.distances
    for atom in range(len(atoms)):
        word = words[atoms[atom, 1]]
        binned = _DISTANCE_BINS[min(abs(word - second), len(_DISTANCE_BINS) - 1)]
        values[atoms[atom, 0]] = 2 * binned + (word < second) if word else 0
    conjoin(features.templates, values, keys)
    return count
