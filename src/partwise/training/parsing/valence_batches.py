"""The trees over which the model with valence is trained, in batches of one length."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from partwise.runtime.arrays import Bools, Ints
from partwise.structures.tree.parts import TreeParts

# Training considers arcs up to this long, beside those from the root.
REACH = 20
# Enough parts at once to hide Python's cost, and few enough to stay in the cache.
_PARTS_AT_ONCE = 100_000


def within_reach(length: int) -> Bools:
    words = np.arange(length + 1)
    return np.asarray((abs(words[:, None] - words) <= REACH) | (words[:, None] == 0))


@lru_cache(64)
def reachable_parts(length: int) -> TreeParts:
    return TreeParts.of(within_reach(length), 2)


def equally_long(lengths: Ints, copies: int = 1) -> Iterator[Ints]:
    """Batches of sentences, for work on this many `copies` of each."""
    for length in np.unique(lengths).tolist():
        sentences = np.flatnonzero(lengths == length)
        size = max(_PARTS_AT_ONCE // (reachable_parts(length).size * copies), 1)
        yield from np.split(sentences, range(size, len(sentences), size))
