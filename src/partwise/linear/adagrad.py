"""AdaGrad with one accumulator a row, and an average of the weights over time."""

import math
from typing import NamedTuple

import numpy as np

from partwise.linear.average import mean_over_time
from partwise.linear.rows import add_to_row, value_at
from partwise.runtime.arrays import Codes, Floats
from partwise.runtime.jit import subroutine
from partwise.runtime.vectors import LANES, add, lane_sum, load, multiply, prefetch, splat

# Gradients with a smaller squared norm are skipped. Most of a trained model's are this small.
_NEGLIGIBLE = 1e-4


class AdaGrad(NamedTuple):
    """`squares` has each row's summed squared gradients; `Averaged` explains `delays`."""

    width: int
    rate: float
    weights: Floats
    delays: Floats
    squares: Floats

    @staticmethod
    def empty(width: int, rate: float) -> "AdaGrad":
        return AdaGrad(width, rate, *(np.zeros(0, np.float32) for _ in range(3)))

    def grown(self, rows: int) -> "AdaGrad":
        if rows <= len(self.squares):
            return self
        # np.zeros maps pages lazily, so rows that are never used take no memory.
        weights, delays = (np.zeros(rows * self.width, np.float32) for _ in range(2))
        squares = np.zeros(rows, np.float32)
        weights[: len(self.weights)], delays[: len(self.delays)] = self.weights, self.delays
        squares[: len(self.squares)] = self.squares
        return AdaGrad(self.width, self.rate, weights, delays, squares)

    def average(self, start: int, stop: int, time: float) -> Floats:
        cells = slice(start * self.width, stop * self.width)
        mean = mean_over_time(self.weights[cells], self.delays[cells], time)
        return mean.reshape(-1, self.width)


@subroutine
def descend(optimiser: AdaGrad, rows: Codes, values: Floats, gradient: Floats, time: float) -> None:
    """One AdaGrad step on each of `rows`, whose gradient is its value × `gradient`."""
    squares = splat(0.0)
    for lane in range(0, optimiser.width - 1, LANES):
        squares = add(squares, multiply(load(gradient, lane), load(gradient, lane)))
    square = lane_sum(squares) if optimiser.width > 1 else gradient[0] * gradient[0]
    if square < _NEGLIGIBLE:
        return
    for row in rows:
        prefetch(optimiser.delays, row * optimiser.width)
        prefetch(optimiser.squares, row)
    for entry in range(len(rows)):
        row, value = rows[entry], value_at(values, entry)
        optimiser.squares[row] += square * value * value
        step = -optimiser.rate * value / math.sqrt(np.float32(1) + optimiser.squares[row])
        add_to_row(optimiser.weights, optimiser.width, row, step, gradient)
        add_to_row(optimiser.delays, optimiser.width, row, step * time, gradient)
