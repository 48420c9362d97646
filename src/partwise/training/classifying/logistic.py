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

_TOLERANCE, _PERIOD = 2e-3, 4
# With many classes, only the commonest features get weights; but always this many.
_MOST_WEIGHTS, _FEATURES = 2_000_000, 20_000
# The rough variance of a label, from which the curvature of the loss is estimated.
_VARIANCE, _LEAST_CURVATURE = 0.2, 5.0
_MIRROR = np.array([-1, 1], np.float32) / np.float32(2**0.5)


class OneOf(NamedTuple):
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
        """The centred log frequencies of the classes, which balancing removes from the scores."""
        counts = (self.allowed / self.allowed.sum(axis=1, keepdims=True)).sum(axis=0)
        return np.asarray(np.log(counts + 0.5) - np.log(counts + 0.5).mean())


class AllOf(NamedTuple):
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


Targets = OneOf | AllOf


class WarmStart(NamedTuple):
    """A regression's features and current weights, without its data."""

    used: Array
    weights: Floats


class Regression:
    """It has weights only for the features that some row has, and keeps them as the next start."""

    def __init__(self, matrix: sparse.csr_array, targets: Targets) -> None:
        counts, classes = np.zeros(matrix.shape[1], np.int64), targets.allowed.shape[1]
        np.add.at(counts, matrix.indices, 1)  # `bincount` would copy all the indices.
        # Of two classes, one's weights are the other's negated, so half the work will do.
        self._is_mirrored = classes == 2 and isinstance(targets, OneOf)
        width = classes - self._is_mirrored
        commonest = np.argsort(-counts, kind="stable")[: max(_MOST_WEIGHTS // width, _FEATURES)]
        self.used = np.sort(commonest[counts[commonest] > 0])
        self._matrix, self._loss = matrix[:, self.used], targets.balanced()
        squares = (np.square(self._matrix.data), self._matrix.indices, self._matrix.indptr)
        self._squares = sparse.csr_array(squares, self._matrix.shape).sum(axis=0)
        self._weights = np.zeros((len(self.used), width), np.float32)

    @property
    def solution(self) -> WarmStart:
        return WarmStart(self.used, self._weights)

    def start_from(self, other: WarmStart) -> None:
        _, here, there = np.intersect1d(self.used, other.used, True, return_indices=True)
        self._weights[here] = other.weights[there]

    def objective(self, C: float, scales: Floats, units: Floats) -> Objective:
        """The loss plus ‖w‖² / 2C, with each feature multiplied by its scale. A point has each
        weight as a multiple of its feature's unit.
        """
        own, l2 = scales[self.used, None] * units, np.square(units) / np.float32(C)

        def of_point(point: Floats) -> tuple[float, Floats]:
            rows = point.reshape(len(own), -1)
            loss, gradient = self._loss(self._for_each_class(self._matrix @ (own * rows)))
            gradient = (gradient * _MIRROR).sum(1, keepdims=True) if self._is_mirrored else gradient
            slope = own * (self._matrix.T @ gradient.astype(point.dtype, copy=False))
            decay = (l2 * rows).reshape(-1)
            return loss + 0.5 * dot(point, decay), slope.reshape(-1) + decay

        return of_point

    def fit(self, C: float, scales: Floats, most_steps: int) -> tuple[Floats, int]:
        """The weights of the `used` features, unscaled, and the steps that it took.

        The loss is far more curved along common features than along rare ones, and L-BFGS would
        crawl and stop early. So each feature's unit undoes its curvature.
        """
        curvatures = _VARIANCE * self._squares * np.square(scales[self.used]) + 1 / C
        units = (np.maximum(curvatures, _LEAST_CURVATURE) ** -0.5).astype(np.float32)[:, None]
        start = (self._weights / units).reshape(-1)
        steps = minimise(self.objective(C, scales, units), start, _TOLERANCE, _PERIOD)
        taken, (point, _) = deque(enumerate(islice(steps, most_steps + 1)), maxlen=1)[0]
        self._weights = units * point.reshape(self._weights.shape)
        return self._for_each_class(scales[self.used, None] * self._weights), taken

    def _for_each_class(self, values: Array) -> Array:
        return values * _MIRROR if self._is_mirrored else values


def _normalised(scores: Array) -> tuple[Array, Array]:
    """log Z and the softmax of each row. SciPy would take the exponentials twice."""
    highest = scores.max(axis=1, keepdims=True)
    totals = (powers := np.exp(scores - highest)).sum(axis=1, keepdims=True)
    return (highest + np.log(totals))[:, 0], powers / totals
