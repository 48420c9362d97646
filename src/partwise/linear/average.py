"""Weight averaging with lazy updates, as in the averaged perceptron."""

import numpy as np

from partwise.linear.sparse import Sparse
from partwise.runtime.arrays import Floats


class Averaged:
    """`delays` sums each change times the time at which it was made, so nothing is done for the
    weights that a step leaves alone. The caller advances `time` after each step.
    """

    def __init__(self, weights: Floats) -> None:
        self.weights, self.delays, self.time = weights, np.zeros(len(weights), np.float32), 0

    def add(self, change: Sparse, scale: float) -> None:
        change.add_to(self.weights, scale)
        change.add_to(self.delays, scale * self.time)

    def mean(self) -> Floats:
        return mean_over_time(self.weights, self.delays, self.time)


def mean_over_time(weights: Floats, delays: Floats, time: float) -> Floats:
    mean = delays * np.float32(-1 / max(time, 1))
    mean += weights
    return mean
