"""The hash functions behind feature keys and random draws.

Saved models hold keys made by `hash_text` and `mix`, so neither may ever change.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Ints, Keys
from partwise.runtime.jit import kernel, subroutine

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Texts(NamedTuple):
    """Many strings as one array of code points: number i is `points[starts[i] : stops[i]]`."""

    points: Array
    starts: Ints
    stops: Ints

    @staticmethod
    def of(texts: Iterable[str]) -> "Texts":
        texts = list(texts)
        offsets = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
        encoded = "".join(texts).encode("utf-32-le", "surrogatepass")
        return Texts(np.frombuffer(encoded, "<u4").copy(), offsets[:-1], offsets[1:])

    def hashes(self) -> Keys:
        keys = np.empty(len(self.starts), np.uint64)
        _hash_spans(*self, keys)
        return keys


def hash_text(texts: Iterable[str]) -> Keys:
    return Texts.of(texts).hashes()


@kernel
def mix(key: Any, value: Any) -> np.uint64:
    """Fold an integer into a key."""
    product = (np.uint64(key) ^ np.uint64(value)) * _MULTIPLIER
    return product ^ (product >> _HALF)


@kernel
def uniform(stream: np.uint64, position: int) -> float:
    """The draw from [0, 1) at a position of a random stream. Any order of calls gives the same."""
    return float(mix(mix(mix(stream, 1), position), 2) >> _HALF) / 2.0**32


@kernel
def _hash_spans(points: Array, starts: Ints, stops: Ints, keys: Keys) -> None:
    for text in range(len(keys)):
        keys[text] = hash_points(points, starts[text], stops[text])


@subroutine
def hash_points(points: Array, start: int, stop: int) -> np.uint64:
    key = mix(_MULTIPLIER, stop - start)
    for position in range(start, stop):
        key = mix(key, points[position])
    return mix(key, 0)
