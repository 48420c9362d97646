"""The hash functions behind feature keys and random draws.

Saved models hold keys made by `hash_text` and `mix`, so neither may ever change.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np

from partwise.runtime.arrays import Keys
from partwise.runtime.jit import kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def hash_text(texts: Iterable[str]) -> Keys:
    digests = b"".join(
        [blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest() for text in texts]
    )
    return np.frombuffer(digests, "<u8").astype(np.uint64)


@kernel
def mix(key: Any, value: Any) -> np.uint64:
    """Fold an integer into a key."""
    product = (np.uint64(key) ^ np.uint64(value)) * _MULTIPLIER
    return product ^ (product >> _HALF)


@kernel
def uniform(stream: np.uint64, position: int) -> float:
    """The draw from [0, 1) at a position of a random stream. Any order of calls gives the same."""
    return float(mix(mix(mix(stream, 1), position), 2) >> _HALF) / 2.0**32
