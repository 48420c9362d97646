"""The hash functions behind feature keys and random draws.

Saved models hold keys made by `hash_text` and `mix`, so neither may ever change.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Bools, Ints, Keys, offsets_of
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
        texts = texts if isinstance(texts, list) else list(texts)
        encoded = ("\0".join(texts) + "\0").encode("utf-32-le", "surrogatepass")
        points = np.frombuffer(encoded, "<u4").copy()
        # Finding the separators is quicker than asking for each length, unless a text holds one.
        if len(stops := (points == 0).nonzero()[0]) != len(texts):
            stops = offsets_of([len(text) + 1 for text in texts])[1:] - 1
        return Texts(points, np.concatenate(([0], stops + 1))[:-1], stops)

    def hashes(self) -> Keys:
        keys = np.empty(len(self.starts), np.uint64)
        _hash_spans(*self, keys)
        return keys


def hash_text(texts: Iterable[str]) -> Keys:
    return Texts.of(texts).hashes()


def hash_joined(firsts: list[str], joiner: str, seconds: list[str], has_second: Bools) -> Keys:
    """`hash_text` of each first string, or of `first + joiner + second` where `has_second` is set.

    The `seconds` are used in order, and `joiner` is one character. The joined strings are never
    built, since that would take longer than hashing them.
    """
    keys = np.empty(len(firsts), np.uint64)
    later = Texts.of(seconds)
    _hash_joined(Texts.of(firsts), ord(joiner), later, has_second, keys)
    return keys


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


@kernel
def _hash_joined(firsts: Texts, joiner: int, seconds: Texts, has_second: Bools, keys: Keys) -> None:
    second = 0
    for at in range(len(keys)):
        start, stop = firsts.starts[at], firsts.stops[at]
        if not has_second[at]:
            keys[at] = hash_points(firsts.points, start, stop)
            continue
        first, last = seconds.starts[second], seconds.stops[second]
        key = _folded(mix(_MULTIPLIER, stop - start + 1 + last - first), firsts.points, start, stop)
        keys[at] = mix(_folded(mix(key, joiner), seconds.points, first, last), 0)
        second += 1


@subroutine
def hash_points(points: Array, start: int, stop: int) -> np.uint64:
    return mix(_folded(mix(_MULTIPLIER, stop - start), points, start, stop), 0)


@subroutine
def _folded(key: np.uint64, points: Array, start: int, stop: int) -> np.uint64:
    for position in range(start, stop):
        key = mix(key, points[np.uint64(position)])
    return key
