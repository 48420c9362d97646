"""Weights as one flat float32 array, with a row of `width` values (whole vectors) a feature."""

from partwise.runtime.arrays import Codes, Floats
from partwise.runtime.jit import subroutine
from partwise.runtime.vectors import LANES, add, load, multiply, prefetch, splat, store


@subroutine
def sum_rows(weights: Floats, width: int, rows: Codes, scores: Floats) -> None:
    """scores[:width] = the sum of the given rows. A negative row is an unseen feature."""
    for row in rows:
        prefetch(weights, max(row, 0) * width)
    for lane in range(0, width, LANES):
        total = splat(0.0)
        for row in rows:
            present = splat(row >= 0)  # Multiplying is cheaper than a branch that mispredicts.
            total = add(total, multiply(present, load(weights, max(row, 0) * width + lane)))
        store(scores, lane, total)


@subroutine
def add_to_row(weights: Floats, width: int, row: int, scale: float, change: Floats) -> None:
    """The row += scale * change[:width]."""
    for lane in range(0, width, LANES):
        at = row * width + lane
        store(weights, at, add(load(weights, at), multiply(splat(scale), load(change, lane))))
