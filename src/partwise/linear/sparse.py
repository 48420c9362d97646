"""Sparse vectors, over parts or over weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Doubles, Floats, Ints, offsets_of
from partwise.runtime.hashing import mix
from partwise.runtime.jit import allocating_kernel, kernel


class Sparse(NamedTuple):
    """The sum of `values[i]` at `cells[i]`. A cell may occur more than once."""

    cells: Ints
    values: Floats

    @staticmethod
    def difference(plus: Ints, minus: Ints) -> "Sparse":
        """How much more often each index occurs in one list than in the other."""
        return Sparse(*_difference(plus, minus))

    def plus(self, other: "Sparse", scale: float) -> "Sparse":
        """self + scale × other, with each cell once."""
        cells = np.concatenate((self.cells, other.cells))
        values = np.concatenate((self.values, np.float32(scale) * other.values))
        return Sparse(*_merge(cells, values))

    def dot(self, dense: Array) -> float:
        return _dot(*self, dense)

    def add_to(self, dense: Floats, scale: float) -> None:
        _add_to(*self, dense, scale)


def inner_products(vectors: Sequence[Sparse]) -> Doubles:
    if len(vectors) == 1:
        return _inner_products(*vectors[0], np.array((0, len(vectors[0].cells))))
    cells, values = map(np.concatenate, zip(*vectors, strict=True))
    return _inner_products(cells, values, offsets_of([len(vector.cells) for vector in vectors]))


@kernel
def _dot(cells: Ints, values: Floats, dense: Array) -> float:
    result = 0.0
    for entry in range(len(cells)):
        result += np.float64(values[entry]) * dense[cells[entry]]
    return result


@kernel
def _add_to(cells: Ints, values: Floats, dense: Floats, scale: float) -> None:
    for entry in range(len(cells)):
        dense[cells[entry]] += scale * values[entry]


@allocating_kernel
def _first_occurrences(cells: Ints) -> Ints:
    """For each entry, the first one with the same cell, by a hash table that fits the cache."""
    size = 8
    while size < 2 * len(cells):
        size *= 2
    table, firsts = np.zeros(size, np.int32), np.empty(len(cells), np.int64)
    for entry in range(len(cells)):
        slot = int(np.int64(mix(0, cells[entry]))) & (size - 1)
        while table[slot] and cells[table[slot] - 1] != cells[entry]:
            slot = (slot + 1) & (size - 1)
        if not table[slot]:
            table[slot] = entry + 1
        firsts[entry] = table[slot] - 1
    return firsts


@allocating_kernel
def _merge(cells: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Each cell once, without zeros. It overwrites its arguments."""
    firsts, count = _first_occurrences(cells), 0
    for entry in range(len(cells)):
        if firsts[entry] != entry:
            values[firsts[entry]] += values[entry]
    for entry in range(len(cells)):
        if firsts[entry] == entry and values[entry] != 0:
            cells[count], values[count] = cells[entry], values[entry]
            count += 1
    return cells[:count], values[:count]


@allocating_kernel
def _difference(plus: Ints, minus: Ints) -> tuple[Ints, Floats]:
    cells = np.empty(len(plus) + len(minus), np.int64)
    values, count = np.empty(len(cells), np.float32), 0
    for entry in range(max(len(plus), len(minus))):
        if entry < min(len(plus), len(minus)) and plus[entry] == minus[entry]:
            continue
        if entry < len(plus):
            cells[count], values[count] = plus[entry], 1
            count += 1
        if entry < len(minus):
            cells[count], values[count] = minus[entry], -1
            count += 1
    return _merge(cells[:count], values[:count])


@allocating_kernel
def _inner_products(cells: Ints, values: Floats, starts: Ints) -> Doubles:
    count, firsts = len(starts) - 1, _first_occurrences(cells)
    products, dense = np.zeros((count, count)), np.zeros(len(cells))
    for one in range(count):
        for entry in range(starts[one], starts[one + 1]):
            dense[firsts[entry]] += values[entry]
        for other in range(one + 1):
            product = 0.0
            for entry in range(starts[other], starts[other + 1]):
                product += dense[firsts[entry]] * values[entry]
            products[one, other] = products[other, one] = product
        for entry in range(starts[one], starts[one + 1]):
            dense[firsts[entry]] = 0
    return products
