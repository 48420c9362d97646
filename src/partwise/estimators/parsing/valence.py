"""The dependency model with valence: its weights, and its examples for the learners."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import Column
from partwise.features.valence import DECISIONS, valence_sites, weight_shape
from partwise.learners.em import Em
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.structures.tree.parts import TreeParts

# Training considers arcs up to this long, beside those from the root.
REACH = 20
_SMOOTHING = 0.1
# Enough parts at once to hide Python's cost, and few enough to stay in the cache.
_PARTS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Valence:
    """A tag's code is its position in `tags`, and any other tag has the next one."""

    tags: list[str]
    weights: Floats

    @staticmethod
    def untrained(tags: Column) -> "Valence":
        names = list(tags.compact().values)
        return Valence(names, np.zeros(weight_shape(len(names) + 1), np.float32).reshape(-1))

    @property
    def count(self) -> int:
        return len(self.tags) + 1

    def codes(self, tags: Column) -> Ints:
        return tags.indices_in(self.tags) % self.count

    def scores(self, codes: Ints, parts: TreeParts) -> Floats:
        if not len(parts.siblings):  # Pins that cross leave arcs alone, and so no decisions.
            table, tags = self.weights.reshape(weight_shape(self.count)), np.append(-1, codes)
            sides = (parts.dependents > parts.heads).astype(np.int64)
            return np.asarray(table[tags[parts.heads], sides, tags[parts.dependents]])
        return valence_sites(codes[None], parts, self.count).score(self.weights)

    def estimate(self, counts: Floats) -> Floats:
        """Log probabilities of each child, and of stopping, from smoothed counts."""
        table = np.maximum(counts.reshape(-1, self.count + DECISIONS), 0) + np.float32(_SMOOTHING)
        for choice in np.split(table, [self.count, self.count + 2], axis=1):
            choice /= choice.sum(axis=1, keepdims=True)
        return np.log(table).reshape(-1)

    def em(self, iterations: int, viterbi: bool = False) -> Em:
        return Em(
            iterations,
            tolerance=1e-5,
            viterbi=viterbi,
            estimate=self.estimate,
            log_prior=lambda weights: _SMOOTHING * float(weights.sum(dtype=np.float64)),
        )

    def export(self) -> tuple[list[str], dict[str, Array]]:
        return self.tags, {"valence": self.weights}

    @staticmethod
    def restore(fitted: Any, arrays: Mapping[str, Array]) -> "Valence":
        tags, weights = require_strings(fitted, "tags"), arrays["valence"].astype(np.float32)
        size = np.prod(weight_shape(len(tags) + 1))
        require(weights.shape == (size,) and np.isfinite(weights).all(), "weights")
        return Valence(tags, weights)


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
