"""Making a large model small: fewer weights, each of which fits a byte."""

import math
from collections.abc import Mapping

import numpy as np

from partwise.runtime.arrays import Array, Floats

# AdaGrad moves every label's weight a little. Most of those weights never change a prediction.
NEGLIGIBLE_WEIGHT = 0.02
# A model with fewer weights than this is small already, and keeps them as they are.
_FEWEST_TO_ROUND = 30_000
_LARGEST_CODE = 127


def saliences(sizes: Array, squares: Floats) -> Floats:
    """How much weights of these sizes matter, given AdaGrad's sums of their squared gradients.

    A large weight of a rare feature changes fewer predictions than a small one of a common feature.
    """
    return np.asarray(sizes * np.sqrt(np.sqrt(squares)), np.float32)


def are_largest(values: Array, count: int) -> Array:
    """Marks the `count` largest values, and any that tie with the last of them."""
    if len(values) <= count:
        return np.ones(len(values), np.bool_)
    return np.asarray(values >= np.partition(values, -count)[-count])


def rounded(weights: Floats) -> Floats:
    """Quantise to 255 multiples of a step. That changes accuracy by hundredths of a point."""
    if np.count_nonzero(weights) < _FEWEST_TO_ROUND:
        return weights
    step = _step(weights)
    return np.asarray(np.rint(weights / step) * step)


def values_to_arrays(values: Floats, prefix: str) -> dict[str, Array]:
    """Store the values as one byte each if that is exact, as it is after `rounded`."""
    if values.any() and np.isfinite(values).all():
        codes = (values / (step := _step(values))).astype(np.int8)
        if (codes * step == values).all():
            return {f"{prefix}.values": codes, f"{prefix}.step": np.array([step])}
    return {f"{prefix}.values": values}


def values_from_arrays(arrays: Mapping[str, Array], prefix: str) -> Floats:
    values = arrays[f"{prefix}.values"]
    if values.dtype == np.int8:
        (step,) = arrays[f"{prefix}.step"].tolist()
        if not 0 < step < 1e30:
            raise ValueError(f"invalid weights in {prefix}")
        values = values * np.float32(step)
    if values.dtype != np.float32 or not np.isfinite(values).all():
        raise ValueError(f"invalid weights in {prefix}")
    return values


def _step(weights: Floats) -> np.float32:
    """A power of two, so that its multiples are exact."""
    largest = max(float(weights.max()), -float(weights.min()), 1e-30)
    return np.float32(2.0 ** math.ceil(math.log2(largest / _LARGEST_CODE)))
