"""A trained sparse linear model, and its form in a model file."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from partwise.linear.index import look_up, slots_for
from partwise.linear.rows import value_at
from partwise.linear.shrinking import values_from_arrays, values_to_arrays
from partwise.linear.sites import Sites
from partwise.runtime.arrays import Array, Bools, Codes, Floats, Ints, Keys, offsets_of, owners_of
from partwise.runtime.jit import allocating_kernel, kernel
from partwise.runtime.vectors import padded, prefetch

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
        return SparseModel.of(self).to_arrays(prefix)

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array], prefix: str, size: int) -> "LinearModel":
        """Read and validate a model with `size` outputs."""
        sparse = SparseModel.from_arrays(arrays, prefix, size)
        return LinearModel(sparse.keys, sparse.weights)


class SparseModel(NamedTuple):
    """A `LinearModel` without its zeros, for model files and for models with hundreds of outputs.

    The weights of `keys[row]` are `values[starts[row] : starts[row + 1]]`, for those `outputs`.
    """

    keys: Keys
    starts: Ints
    outputs: Array
    values: Floats
    width: int

    @staticmethod
    def of(model: LinearModel) -> "SparseModel":
        (rows, outputs), width = np.nonzero(model.weights), model.weights.shape[1]
        starts, values = (
            rows.searchsorted(np.arange(len(model.keys) + 1)),
            model.weights[rows, outputs],
        )
        return SparseModel(model.keys.copy(), starts, outputs.astype(np.uint32), values, width)

    @property
    def rows(self) -> Ints:
        """The row of each value."""
        return owners_of(np.diff(self.starts))

    @property
    def weights(self) -> Floats:
        weights = np.zeros((len(self.keys), self.width), np.float32)
        weights[self.rows, self.outputs] = self.values
        return weights

    def only(self, kept: Bools) -> "SparseModel":
        """Keep the values that `kept` marks, and drop the features that are left with none."""
        starts = offsets_of(kept)[self.starts]
        keys, starts = self.keys[np.diff(starts) > 0], np.unique(starts)
        return SparseModel(keys, starts, self.outputs[kept], self.values[kept], self.width)

    def item_scorer(self) -> Callable[[Ints, Keys, Floats], Floats]:
        slots = slots_for(self.keys)
        return lambda starts, keys, values: _sparse_scores(
            *self[1:], starts, look_up(slots, keys), values
        )

    def widened(self, places: Sequence[int], outputs: int) -> "SparseModel":
        moved = np.array(places, np.uint32)[self.outputs]
        return self._replace(outputs=moved, width=padded(outputs))

    def to_arrays(self, prefix: str) -> dict[str, Array]:
        small = np.min_scalar_type(self.width)
        return values_to_arrays(self.values, prefix) | {
            f"{prefix}.keys": self.keys,
            f"{prefix}.counts": np.diff(self.starts).astype(small),
            f"{prefix}.outputs": self.outputs.astype(small),
        }

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array], prefix: str, size: int) -> "SparseModel":
        keys, counts, outputs = (arrays[f"{prefix}.{n}"] for n in ("keys", "counts", "outputs"))
        values, starts = values_from_arrays(arrays, prefix), offsets_of(counts)
        if not (
            keys.dtype == np.uint64
            and counts.dtype.kind == outputs.dtype.kind == "u"
            and keys.ndim == 1
            and keys.shape == counts.shape
            and (counts <= size).all()
            and outputs.shape == values.shape == (starts[-1],)
            and (outputs < size).all()
        ):
            raise ValueError(f"invalid weights in {prefix}")
        outputs, values = outputs.astype(np.uint32), np.array(values)
        return SparseModel(np.array(keys), starts, outputs, values, padded(size))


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
    used = weights != 0
    return {f"{prefix}.used": np.packbits(used), **values_to_arrays(weights[used], prefix)}


def table_from_arrays(arrays: Mapping[str, Array], prefix: str) -> Floats:
    used = np.flatnonzero(np.unpackbits(bits := arrays[f"{prefix}.used"]).view(np.bool_))
    values, size = values_from_arrays(arrays, prefix), 8 * bits.size
    if not (
        values.shape == used.shape and size.bit_count() == 1 and SMALLEST_TABLE <= size < 2**31
    ):
        raise ValueError(f"invalid weights in {prefix}")
    weights = np.zeros(size, np.float32)
    weights[used] = values
    return weights


@allocating_kernel
def _sparse_scores(
    bounds: Ints,
    outputs: Array,
    weights: Floats,
    width: int,
    starts: Ints,
    rows: Codes,
    values: Floats,
) -> Floats:
    scores = np.zeros((len(starts) - 1, width), np.float32)
    for item in range(len(scores)):
        own = scores[item]
        for entry in range(starts[item], starts[item + 1]):
            prefetch(outputs, bounds[max(rows[entry], 0)])
            prefetch(weights, bounds[max(rows[entry], 0)])
        for entry in range(starts[item], starts[item + 1]):
            row, value = rows[entry], value_at(values, entry)
            if row >= 0:
                for at in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                    own[outputs[at]] += value * weights[at]
    return scores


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
