"""Logistic regression on a sparse matrix, in which each class weighs the same."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from partwise.linear.lbfgs import Objective, dot, minimise
from partwise.runtime.arrays import Array, Bools, Doubles, Floats

_TOLERANCE, _PERIOD = 2e-3, 3


class Choices(NamedTuple):
    """Each row has one of the classes in `allowed[row]`."""

    allowed: Bools

    def losses(self, scores: Array) -> tuple[Array, Array]:
        """Each row's negative log likelihood, and the gradient over the scores."""
        log_z, probabilities = _normalised(scores)
        log_target, wanted = _normalised(np.where(self.allowed, scores, -np.inf))
        return log_z - log_target, probabilities - wanted

    def balanced(self) -> Callable[[Array], tuple[float, Array]]:
        shares = self.allowed / self.allowed.sum(axis=1, keepdims=True)
        weights = shares @ (1 / np.maximum(shares.sum(axis=0), 1))
        weights = (weights / weights.mean()).astype(np.float32)

        def loss(scores: Array) -> tuple[float, Array]:
            losses, gradient = self.losses(scores)
            return float(np.sum(weights * losses, dtype=np.float64)), weights[:, None] * gradient

        return loss

    def log_prior(self) -> Doubles:
        """The scores that balancing takes from the common classes."""
        counts = (self.allowed / self.allowed.sum(axis=1, keepdims=True)).sum(axis=0)
        return np.asarray(np.log(counts + 0.5) - np.log(counts + 0.5).mean())


class Marks(NamedTuple):
    """Each row has all the classes in `allowed[row]`, and each is a yes or a no of its own."""

    allowed: Bools

    def losses(self, scores: Array) -> tuple[Array, Array]:
        return self._cells(scores).sum(axis=1), expit(scores) - self.allowed

    def balanced(self) -> Callable[[Array], tuple[float, Array]]:
        shares = (self.allowed.sum(axis=0) + 0.5) / (len(self.allowed) + 1)
        weights = (0.5 / np.where(self.allowed, shares, 1 - shares)).astype(np.float32)
        return lambda scores: (
            float(np.sum(weights * self._cells(scores), dtype=np.float64)),
            weights * (expit(scores) - self.allowed),
        )

    def log_prior(self) -> Doubles:
        counts = self.allowed.sum(axis=0)
        return np.asarray(np.log((counts + 0.5) / (len(self.allowed) - counts + 0.5)))

    def _cells(self, scores: Array) -> Array:
        return np.asarray(np.logaddexp(0, np.where(self.allowed, -scores, scores)))


Targets = Choices | Marks


class Regression:
    """It has weights only for the features that some row has, and keeps them as the next start."""

    def __init__(self, matrix: sparse.csr_array, targets: Targets) -> None:
        self.used = np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]))
        self._matrix, self._loss = matrix[:, self.used], targets.balanced()
        self._point = np.zeros((len(self.used), targets.allowed.shape[1]), np.float32)

    def objective(self, C: float, scales: Floats) -> Objective:
        """The loss plus ‖w‖² / 2C, with each feature multiplied by its scale."""
        own, l2 = scales[self.used, None], np.float32(1 / C)

        def of_point(point: Floats) -> tuple[float, Floats]:
            loss, gradient = self._loss(self._matrix @ (own * point.reshape(len(own), -1)))
            slope = (own * (self._matrix.T @ gradient.astype(point.dtype, copy=False))).reshape(-1)
            return loss + 0.5 / C * dot(point, point), slope + l2 * point

        return of_point

    def fit(self, C: float, scales: Floats, most_steps: int) -> tuple[Floats, int]:
        """The weights of the `used` features, unscaled, and the steps that it took."""
        steps = minimise(self.objective(C, scales), self._point.reshape(-1), _TOLERANCE, _PERIOD)
        taken, (point, _) = deque(enumerate(islice(steps, most_steps + 1)), maxlen=1)[0]
        self._point = point.reshape(self._point.shape)
        return scales[self.used, None] * self._point, taken


def _normalised(scores: Array) -> tuple[Array, Array]:
    """log Z and the softmax of each row. SciPy would take the exponentials twice."""
    highest = scores.max(axis=1, keepdims=True)
    totals = (powers := np.exp(scores - highest)).sum(axis=1, keepdims=True)
    return (highest + np.log(totals))[:, 0], powers / totals
