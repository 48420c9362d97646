"""Weights as one flat float32 array, with a row of `width` values (1, or whole vectors) a feature.

A list of `rows` may come with `values`, one a row. If `values` is empty, they are all 1.
"""

from typing import Any

import numpy as np

from partwise.runtime.arrays import Codes, Floats
from partwise.runtime.jit import subroutine
from partwise.runtime.vectors import LANES, add, load, multiply, prefetch, splat, store


@subroutine
def sum_rows(weights: Floats, width: int, rows: Codes, values: Floats, scores: Floats) -> None:
    """scores[:width] = Σ value × row. A negative row is an unseen feature."""
    for row in rows:
        prefetch(weights, max(row, 0) * width)
    for lane in range(0, width, LANES):
        total = splat(0.0)
        for entry in range(len(rows)):
            # Multiplying is cheaper than a branch that mispredicts.
            value = np.float32(rows[entry] >= 0) * value_at(values, entry)
            row = load(weights, max(rows[entry], 0) * width + lane)
            total = add(total, multiply(splat(value), row))
        store(scores, lane, total)


@subroutine
def sum_cells(weights: Floats, cells: Codes, values: Floats) -> Any:
    """Like `sum_rows`, for rows of width 1, none of them negative."""
    even, odd = np.float32(0), np.float32(0)
    for entry in range(len(cells)):  # Two sums let the processor overlap additions.
        even, odd = odd, even + weights[np.uint32(cells[entry])] * value_at(values, entry)
    return even + odd


@subroutine
def add_to_row(weights: Floats, width: int, row: int, scale: float, change: Floats) -> None:
    """The row += scale * change[:width]."""
    if width == 1:
        weights[row] += scale * change[0]
        return
    for lane in range(0, width, LANES):
        at = row * width + lane
        store(weights, at, add(load(weights, at), multiply(splat(scale), load(change, lane))))


@subroutine
def value_at(values: Floats, entry: int) -> Any:
    return values[entry] if len(values) else np.float32(1)
