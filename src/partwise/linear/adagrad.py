"""AdaGrad with one accumulator a row, and an average of the weights over time."""

import math
from typing import NamedTuple

import numpy as np

from partwise.linear.rows import add_to_row
from partwise.runtime.arrays import Codes, Floats
from partwise.runtime.jit import subroutine


class AdaGrad(NamedTuple):
    """`delays` sums each change times the time at which it was made, so that the mean of the
    weights up to time t is `weights - delays / t`.
    """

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
        mean = self.weights[cells] - self.delays[cells] / np.float32(max(time, 1))
        return mean.reshape(-1, self.width)


@subroutine
def descend(optimiser: AdaGrad, rows: Codes, gradient: Floats, time: float) -> None:
    """Step each of the rows against the same gradient."""
    square = 0.0
    for lane in range(optimiser.width):
        square += gradient[lane] * gradient[lane]
    for row in rows:
        optimiser.squares[row] += square
        step = -optimiser.rate / math.sqrt(1.0 + optimiser.squares[row])
        add_to_row(optimiser.weights, optimiser.width, row, step, gradient)
        add_to_row(optimiser.delays, optimiser.width, row, step * time, gradient)
