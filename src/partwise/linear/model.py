"""A trained sparse linear model, and its form in a model file."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from partwise.linear.index import look_up, slots_for
from partwise.linear.sites import Sites
from partwise.runtime.arrays import Array, Floats, Ints, Keys, offsets_of
from partwise.runtime.jit import kernel
from partwise.runtime.vectors import padded

SMALLEST_TABLE = 16


class LinearModel(NamedTuple):
    """`weights[row, output]` is what the feature `keys[row]` adds to an output's score."""

    keys: Keys
    weights: Floats

    @staticmethod
    def of(keys: Keys, weights: Array, threshold: float = 0.0) -> "LinearModel":
        """Pad rows to whole vectors, and drop the weights that are at most `threshold` in size."""
        rows = np.zeros((len(keys), padded(weights.shape[1])), np.float32)
        rows[:, : weights.shape[1]] = weights
        return LinearModel(keys.copy(), rows).pruned(threshold)

    def pruned(self, threshold: float) -> "LinearModel":
        """Without the weights that are at most `threshold` in size. It overwrites this model."""
        count = _prune(self.keys, self.weights, threshold)
        return LinearModel(self.keys[:count], self.weights[:count])

    def scores(self, starts: Ints, keys: Keys, values: Floats) -> Floats:
        """`scores[item, output]`, where item i has the features from `starts[i]` to the next."""
        return self.item_scorer()(starts, keys, values)

    def item_scorer(self) -> Callable[[Ints, Keys, Floats], Floats]:
        """A function like `scores` that builds its look-up table once, for many calls."""
        slots, width = slots_for(self.keys), self.weights.shape[1]
        # An unseen feature reads the first row, so there must be one.
        flat = self.weights.reshape(-1) if len(self.keys) else np.zeros(width, np.float32)
        return lambda starts, keys, values: (
            Sites(width, 0, starts, look_up(slots, keys), values).score(flat).reshape(-1, width)
        )

    def scorer(self) -> Callable[[Keys], Array]:
        """A function from features to the outputs' scores, for callers in Python."""
        slots = slots_for(self.keys)
        return lambda keys: self.weights[(rows := look_up(slots, keys))[rows >= 0]].sum(axis=0)

    def widened(self, places: Sequence[int], outputs: int) -> "LinearModel":
        """With output i moved to `places[i]`, and zeros for the other outputs."""
        weights = np.zeros((len(self.keys), padded(outputs)), np.float32)
        weights[:, places] = self.weights[:, : len(places)]
        return LinearModel(self.keys, weights)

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


def rows_to_arrays(weights: Floats, width: int, prefix: str) -> dict[str, Array]:
    """Export an array of weights as a `LinearModel` whose keys are the row numbers."""
    rows = weights.reshape(-1, width)
    return LinearModel.of(np.arange(len(rows), dtype=np.uint64), rows).to_arrays(prefix)


def rows_from_arrays(arrays: Mapping[str, Array], prefix: str, rows: int, width: int) -> Floats:
    model = LinearModel.from_arrays(arrays, prefix, width)
    if (model.keys >= rows).any():
        raise ValueError(f"invalid weights in {prefix}")
    weights = np.zeros((rows, width), np.float32)
    weights[model.keys] = model.weights[:, :width]
    return weights.reshape(-1)


def enlarged_table(weights: Floats, size: int) -> Floats:
    """A copy with at least `size` weights. Each hashed feature finds its old weight there."""
    return np.tile(weights, max(size // len(weights), 1))


def table_to_arrays(weights: Floats, prefix: str) -> dict[str, Array]:
    """A table into which features are hashed: which weights are not zero, and those."""
    return {f"{prefix}.used": np.packbits(weights != 0), f"{prefix}.values": weights[weights != 0]}


def table_from_arrays(arrays: Mapping[str, Array], prefix: str) -> Floats:
    used = np.unpackbits(arrays[f"{prefix}.used"]).view(np.bool_)
    values, size = arrays[f"{prefix}.values"], len(used)
    fits = values.shape == (used.sum(),) and np.isfinite(values).all()
    if not (fits and size.bit_count() == 1 and SMALLEST_TABLE <= size < 2**31):
        raise ValueError(f"invalid weights in {prefix}")
    weights = np.zeros(size, np.float32)
    weights[used] = values
    return weights


@kernel
def _prune(keys: Keys, weights: Floats, threshold: float) -> int:
    count = 0
    for row in range(len(keys)):
        source, target, kept = weights[row], weights[count], 0
        for output in range(len(source)):
            large = abs(source[output]) > threshold
            target[output] = source[output] if large else 0
            kept += large
        keys[count] = keys[row]
        count += kept > 0
    return count
