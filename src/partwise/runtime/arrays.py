"""Names for array types, and helpers for ragged data stored flat with offsets."""

from collections.abc import Iterator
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
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def spans(starts: Array, lengths: Array) -> Ints:
    """The ranges `start .. start + length`, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def batches(items: Ints, lengths: Ints, size: int) -> Iterator[Ints]:
    """Cut `items` into runs whose `lengths[item]` sum to about `size`."""
    if len(items):
        batch = offsets_of(lengths[items])[:-1] // size
        yield from np.split(items, np.flatnonzero(np.diff(batch)) + 1)
