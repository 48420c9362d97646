"""Names for array types, and helpers for ragged data stored flat with offsets."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Codes = NDArray[np.int32]
Ints = NDArray[np.int64]
Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each of several runs starts when they are laid end to end, and where the last ends."""
    sums = np.asarray(lengths).cumsum(dtype=np.int64)
    offsets = np.zeros(len(sums) + 1, np.int64)
    offsets[1:] = sums
    return offsets


def sizes_of(offsets: Ints) -> Ints:
    """The inverse of `offsets_of`. On a short array, `np.diff` takes five times as long."""
    return offsets[1:] - offsets[:-1]


def owners_of(lengths: ArrayLike) -> Ints:
    """For each item of several runs that are laid end to end, the number of its run."""
    counts = np.asarray(lengths, np.int64)
    return np.repeat(np.arange(len(counts)), counts)


def ranks_of(values: Array) -> Ints:
    """Where each value would stand after a stable sort."""
    return np.argsort(np.argsort(values, kind="stable"))


def rolled(values: Array, step: int) -> Array:
    """`np.roll` by one place. On a short array, `np.roll` itself takes ten times as long."""
    return np.concatenate((values[-step:], values[:-step]))


def sums_within(offsets: Ints, counts: Array) -> Ints:
    """The sum of the counts over each run."""
    return sizes_of(offsets_of(counts)[offsets])


def evenly_spaced(total: int, most: int) -> Ints:
    """Up to `most` evenly spaced integers from `range(total)`, starting at 0."""
    count = min(total, most)
    return np.arange(count, dtype=np.int64) * total // max(count, 1)


def spans(starts: Array, lengths: Array) -> Ints:
    """The ranges `start .. start + length`, end to end."""
    offsets = offsets_of(lengths)
    return np.asarray((starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1]))


def batches(items: Ints, lengths: Ints, size: int) -> Iterator[Ints]:
    """Cut `items` into runs whose `lengths[item]` sum to about `size`."""
    if len(items):
        batch = offsets_of(lengths[items])[:-1] // size
        yield from np.split(items, np.flatnonzero(np.diff(batch)) + 1)


def runs(offsets: Ints, size: int) -> Iterator[slice]:
    """Cut `offsets` into slices, each marking consecutive runs with about `size` items in all."""
    cuts = [0][: len(offsets) - 1]
    if offsets[-1] >= size:
        cuts = np.flatnonzero(np.diff(offsets[:-1] // size, prepend=-1)).tolist()
    return (slice(first, stop + 1) for first, stop in pairwise([*cuts, len(offsets) - 1]))


def first_items(offsets: Ints) -> Bools:
    """Marks the items that start a run."""
    marks = np.zeros(offsets[-1] + 1, np.bool_)
    marks[offsets] = True
    return marks[:-1]
