"""Templates over the parts of a tree: an arc from h to d, or that and d's inner sibling s.

A sentence has a part for every pair of words, so these features are hashed into a table of weights
and not indexed. A word's share of a template, the atoms that start at it, is hashed once, and a
part XORs its words' shares. Every feature includes the direction, and has a copy with the distance
too, in the same cache line. Saved models depend on all of this, so it may not change.

Steps such as `d.left` walk the first guide: a tree from another parser. A template may also have
one atom about the pair:

    between[h]   the tag of a word between h and d; one feature for each such tag
    alike[h]     how many words between have h's tag; likewise alike[d]
    guides[h]    how h and d are related in each guide
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from partwise.data.table import Table
from partwise.features.forest import FIELDS, ForestFeatures, extract, forest_features, grow
from partwise.features.templates import BIAS, atoms_of
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.arrays import Codes, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import allocating_kernel, subroutine

PAIR_ATOMS = ("alike[h]", "alike[d]", "guides[h]", "between[h]")
PAIR_NAMES = {atom.partition("[")[0] for atom in PAIR_ATOMS}

_PLAIN, _ALIKE_HEAD, _ALIKE_DEPENDENT, _GUIDES, _BETWEEN, _SIBLING = range(6)
_DISTANCE_BINS = np.array([0, 1, 2, 3, 4, 5, 6, 6, 7, 7, 7, *[8] * 5, *[9] * 10, 10], np.int32)
_MOST_TAGS_BETWEEN = 12


class Shares(NamedTuple):
    """For a run of sentences, `values[1 + token]` has each template's hash with the token as h,
    then as d, then as s. Row 0 is the root, or a missing sibling.

    The templates of kind k are those from `bounds[k]` to `bounds[k + 1]`.
    """

    values: Codes
    bounds: Ints
    tags: Keys
    guides: Ints

    def sites(self, start: int, parts: tuple[Codes, Ints, Ints, Ints, Ints], size: int) -> Sites:
        """The features of the sentence that starts at a token, in a table of `size` weights."""
        _, firsts, _, dependents, siblings = parts
        return Sites(1, 0, *part_cells(self, start, firsts, dependents, siblings, size), ALL_ONES)


class ArcFeatures:
    """Templates compiled against a corpus. `guides[guide, token]` is a head."""

    def __init__(
        self, templates: Sequence[str], table: Table, roles: Mapping[str, str], guides: Ints
    ) -> None:
        distinct, self._bounds, self._sources, self._seeds = _compile_arcs(tuple(templates))
        self._features = forest_features(distinct, ("w", "w2"), table, roles)
        self._guides = guides

    def shares(self, offsets: Ints) -> Shares:
        """The shares of the consecutive sentences in `offsets`. Tokens count from the first."""
        first, stop = offsets[0], offsets[-1]
        guides, room = np.ascontiguousarray(self._guides[:, first:stop]), self._features.room
        values = _hash_shares(self._features, room, self._sources, self._seeds, offsets, guides)
        tags = self._features.values[first : stop + 1, 0].copy()
        tags[0] = 0  # The root has no tag, and must not get that of the token before the run.
        return Shares(values, self._bounds, tags, guides)


@lru_cache(16)
def _compile_arcs(given: tuple[str, ...]) -> tuple[list[str], Ints, Ints, Keys]:
    """The distinct shares, the bounds of the kinds, and each share's source and seed."""
    templates = sorted(given, key=_kind)
    bounds = np.searchsorted(list(map(_kind, templates)), range(_SIBLING + 2))
    pairs = [(t, place) for place in "hds" for t in templates]
    pairs = [(t, place) for t, place in pairs if place != "s" or _kind(t) == _SIBLING]
    shares = [_share(template, place) for template, place in pairs]
    distinct = list(dict.fromkeys(shares))
    sources = np.array(list(map(distinct.index, shares)), np.int64)
    return distinct, bounds, sources, hash_text(f"{t} as {place}" for t, place in pairs)


def _kind(template: str) -> int:
    kinds = [1 + PAIR_ATOMS.index(word) for word in template.split() if word in PAIR_ATOMS]
    places = {atom.place.partition(".")[0] for atom in atoms_of(template)}
    kinds += [_SIBLING] * ("s" in places)
    if len(kinds) > 1 or not places <= set("hds"):
        raise PartwiseError(f"cannot use the template {template!r} on the parts of a tree")
    return kinds[0] if kinds else _PLAIN


def _share(template: str, place: str) -> str:
    """The atoms of a template that start from one place."""
    atoms = [
        f"{name}[w{path[1:]}]"
        for name, path in atoms_of(template)
        if path[0] == place and f"{name}[{path}]" not in PAIR_ATOMS
    ]
    return " ".join(sorted(atoms)) or BIAS


@allocating_kernel
def _hash_shares(
    features: ForestFeatures, room: int, sources: Ints, seeds: Keys, offsets: Ints, guides: Ints
) -> Codes:
    values = np.empty((offsets[-1] - offsets[0] + 1, len(seeds)), np.int32)
    keys = np.empty(room, np.uint64)
    for sentence in range(len(offsets) - 1):
        offset, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        start, forest = offset - offsets[0], np.zeros((length + 1) * FIELDS, np.int64)
        heads = guides[0, start : start + length] if len(guides) else forest[:length].copy()
        grow(forest, heads, features.values[offset:, 0])
        for word in range(int(sentence > 0), length + 1):
            extract(features, offset, forest, word, 0, keys)
            row = values[start + word if word else 0]
            for column in range(len(seeds)):
                row[column] = np.int32(mix(seeds[column], keys[np.uint64(sources[column])]))
    return values


@allocating_kernel
def part_cells(
    shares: Shares, start: int, firsts: Ints, dependents: Ints, siblings: Ints, size: int
) -> tuple[Ints, Codes]:
    """Where each part's features start, and their cells in a table of `size` weights."""
    arcs, between, triple = len(dependents), shares.bounds[_BETWEEN], shares.bounds[_SIBLING]
    triples = siblings[-1] - arcs if len(siblings) else 0
    of_arc = 2 * between + _MOST_TAGS_BETWEEN * (triple - between)
    starts = np.empty(arcs + triples + 1, np.int64)
    cells = np.empty(arcs * of_arc + triples * 2 * (shares.bounds[-1] - triple), np.int32)
    room = np.empty(2 * len(firsts), np.uint64)
    _arc_cells(shares, start, firsts, dependents, size - 1, starts, cells, room)
    if triples:
        _sibling_cells(shares, start, firsts, dependents, siblings, size - 1, starts, cells)
    return starts, cells


@subroutine
def _arc_cells(
    shares: Shares,
    start: int,
    firsts: Ints,
    dependents: Ints,
    mask: int,
    starts: Ints,
    cells: Codes,
    room: Keys,
) -> None:
    values, bounds, tags, guides = shares
    # The distinct tags met on the way out from a head, and how often.
    seen, times, count, used = room, room[len(firsts) :], bounds[-1], 0
    starts[0] = 0
    for group in range(len(firsts) - 1):
        head, side = group // 2, group % 2
        row, word, distinct, alike, at = start + head if head else 0, head, 0, 0, 0
        left, plain = values[row], _salt(side, 0)
        for arc in range(firsts[group], firsts[group + 1]):
            while word != dependents[arc]:
                if word != head:
                    earlier = np.int64(times[at]) if at < distinct else 0
                    seen[at], times[at] = tags[start + word], earlier + 1
                    distinct, alike = max(distinct, at + 1), alike + (seen[at] == tags[row])
                word += 2 * side - 1
                at = _position(seen, distinct, tags[start + word])
            right, distance = values[start + word, count:], _binned(word - head)
            for kind in range(_BETWEEN):
                if bounds[kind] == bounds[kind + 1]:
                    continue
                if kind == _PLAIN:
                    salt = plain
                elif kind == _GUIDES:
                    salt = _salt(side, _guide_relation(guides, start, head, word))
                else:
                    same = alike if kind == _ALIKE_HEAD else (at < distinct) * np.int64(times[at])
                    salt = _salt(side, int(min(same, 3)))
                for template in range(np.uint64(bounds[kind]), np.uint64(bounds[kind + 1])):
                    cell = (left[template] ^ right[template] ^ salt) & mask
                    cells[np.uint64(used)], cells[np.uint64(used + 1)] = cell, cell ^ distance
                    used += 2
            for between in range(bounds[_BETWEEN], bounds[_SIBLING]):
                key = left[between] ^ right[between]
                for tag in seen[: min(distinct, _MOST_TAGS_BETWEEN)]:
                    cells[np.uint64(used)] = (key ^ _salt(side, tag)) & mask
                    used += 1
            starts[arc + 1] = used


@subroutine
def _sibling_cells(
    shares: Shares,
    start: int,
    firsts: Ints,
    dependents: Ints,
    siblings: Ints,
    mask: int,
    starts: Ints,
    cells: Codes,
) -> None:
    values, bounds = shares.values, shares.bounds
    count, used = bounds[-1], starts[len(dependents)]
    for group in range(len(firsts) - 1):
        head = group // 2
        left, salt = values[start + head if head else 0, bounds[_SIBLING] :], _salt(group % 2, 0)
        for arc in range(firsts[group], firsts[group + 1]):
            right = values[start + dependents[arc], count + bounds[_SIBLING] :]
            for nearer in range(siblings[arc + 1] - siblings[arc]):
                inner = dependents[firsts[group] + nearer - 1] if nearer else head
                middle = values[start + inner if nearer else 0, 2 * count :]
                distance = _binned(dependents[arc] - inner)
                for template in range(np.uint64(count - bounds[_SIBLING])):
                    cell = (left[template] ^ middle[template] ^ right[template] ^ salt) & mask
                    cells[np.uint64(used)], cells[np.uint64(used + 1)] = cell, cell ^ distance
                    used += 2
                starts[siblings[arc] + nearer + 1] = used


@subroutine
def _position(seen: Keys, count: int, tag: np.uint64) -> int:
    at = 0
    while at < count and seen[at] != tag:
        at += 1
    return at


@subroutine
def _binned(distance: int) -> np.int32:
    return np.int32(_DISTANCE_BINS[min(abs(distance), len(_DISTANCE_BINS) - 1)])


@subroutine
def _salt(side: int, fact: int | np.uint64) -> np.int32:
    return np.int32(mix(mix(1, 2 + side), fact))


@subroutine
def _guide_relation(guides: Ints, start: int, head: int, word: int) -> int:
    """For each guide, whether h is d's head, child, grandparent or sibling there, or none."""
    code = 0
    for guide in range(len(guides)):
        parent = guides[guide, start + word - 1]
        above = guides[guide, start + head - 1] if head else -1
        grandparent = guides[guide, start + parent - 1] if parent else -1
        if head == parent or above == word:
            code = 5 * code + 1 + (above == word)
        else:
            code = 5 * code + (3 if head == grandparent else 4 if above == parent else 0)
    return code
