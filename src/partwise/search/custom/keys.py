"""Naming features, in compiled and interpreted tasks alike."""

from collections.abc import Callable
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from partwise.runtime.arrays import Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import compiled_for_each_name, guarded
from partwise.search.classifier import BIAS
from partwise.search.custom.task import MOST_FEATURES

_TOO_MANY = f"a task may give at most {MOST_FEATURES} features at a step"


@lru_cache(1 << 16)
def _hashed(text: str) -> int:
    return int(hash_text([text]).view(np.int64)[0])


def _for_name(name: str) -> Callable[..., Any]:
    seed = _hashed(name)

    def named(name, a=0, b=0, c=0, d=0):  # type: ignore[no-untyped-def]
        return np.int64(mix(mix(mix(mix(seed, a), b), c), d))

    return named


@compiled_for_each_name(_for_name)
def key(name: str, a: int | str = 0, b: int | str = 0, c: int | str = 0, d: int | str = 0) -> int:
    """The feature that a name and up to four values identify, as in `key("pair", word, tag)`.

    A task compiles only if the name is written out and the values are integers.
    """
    folded = _hashed(name)
    for value in (a, b, c, d):
        if not isinstance(value, str | Integral | np.bool_):
            raise PartwiseError(
                f"a feature is made of integers and strings; got {value!r:.60}. Use key(name, a, "
                "b) for several values, and round a real number into a bin"
            )
        number = _hashed(value) if isinstance(value, str) else _signed(int(value))
        folded = _signed(int(mix(np.int64(folded), np.int64(number))))
    return folded


@guarded
def write_keys(features: Any, keys: Keys) -> int:
    """Write a bias and then the features, and return how many that makes."""
    if len(features) > MOST_FEATURES:
        raise PartwiseError(_TOO_MANY)
    keys[0], signed, count = BIAS, keys.view(np.int64), 1
    for feature in features:
        signed[count] = key("", feature)
        count += 1
    return count


def _signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63
