"""The dependency model with valence (Klein and Manning 2004)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import Column
from partwise.features.valence import valence_sites, weight_shape
from partwise.runtime.arrays import Array, Floats, Ints
from partwise.structures.tree.parts import TreeParts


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

    def export(self) -> tuple[list[str], dict[str, Array]]:
        return self.tags, {"valence": self.weights}

    @staticmethod
    def restore(fitted: Any, arrays: Mapping[str, Array]) -> "Valence":
        tags, weights = require_strings(fitted, "tags"), arrays["valence"].astype(np.float32)
        size = np.prod(weight_shape(len(tags) + 1))
        require(weights.shape == (size,) and np.isfinite(weights).all(), "weights")
        return Valence(tags, weights)
