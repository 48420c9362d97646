"""A trained sparse linear model, and its form in a model file."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Floats, Keys, offsets_of
from partwise.runtime.vectors import padded


class LinearModel(NamedTuple):
    """`weights[row, output]` is what the feature `keys[row]` adds to an output's score."""

    keys: Keys
    weights: Floats

    @staticmethod
    def of(keys: Keys, weights: Array, threshold: float = 0.0) -> "LinearModel":
        """Pad rows to whole vectors, and drop the weights that are at most `threshold` in size."""
        large = np.abs(weights) > threshold
        kept = np.flatnonzero(large.any(axis=1))
        rows = np.zeros((len(kept), padded(weights.shape[1])), np.float32)
        rows[:, : weights.shape[1]] = np.where(large[kept], weights[kept], 0)
        return LinearModel(keys[kept], rows)

    @staticmethod
    def empty(outputs: int) -> "LinearModel":
        return LinearModel.of(np.zeros(0, np.uint64), np.zeros((0, outputs)))

    def to_arrays(self, prefix: str) -> dict[str, Array]:
        """Each key, how many of its weights are not zero, and those weights with their outputs."""
        rows, outputs = np.nonzero(self.weights)
        small = np.min_scalar_type(self.weights.shape[1])
        return {
            f"{prefix}.keys": self.keys,
            f"{prefix}.counts": np.bincount(rows, minlength=len(self.keys)).astype(small),
            f"{prefix}.outputs": outputs.astype(small),
            f"{prefix}.values": self.weights[rows, outputs],
        }

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array], prefix: str, size: int) -> "LinearModel":
        """Read and validate a model with `size` outputs."""
        keys, counts, outputs, values = (
            arrays[f"{prefix}.{name}"] for name in ("keys", "counts", "outputs", "values")
        )
        if not (
            keys.dtype == np.uint64
            and values.dtype == np.float32
            and counts.dtype.kind == outputs.dtype.kind == "u"
            and keys.ndim == 1
            and keys.shape == counts.shape
            and (counts <= size).all()
            and outputs.shape == values.shape == (offsets_of(counts)[-1],)
            and (outputs < size).all()
            and np.isfinite(values).all()
        ):
            raise ValueError(f"invalid weights in {prefix}")
        weights = np.zeros((len(keys), padded(size)), np.float32)
        weights[np.repeat(np.arange(len(keys)), counts.astype(np.int64)), outputs] = values
        return LinearModel(np.array(keys), weights)
