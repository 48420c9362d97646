"""Cost-sensitive logistic regression for large data: one pass an iteration, storing no examples."""

import math
from typing import NamedTuple

import numpy as np

from partwise.linear.adagrad import AdaGrad, descend
from partwise.linear.index import FeatureIndex, find, insert, look_up
from partwise.linear.model import LinearModel
from partwise.linear.rows import sum_rows
from partwise.linear.shrinking import are_largest, rounded, saliences
from partwise.runtime.arrays import Codes, Floats, Keys
from partwise.runtime.jit import kernel
from partwise.runtime.vectors import padded
from partwise.search.classifier import Examples

_ROWS_AT_ONCE = 20_000


class FeatureLimit(NamedTuple):
    iteration: int
    features: int


class OnlineLogisticRegression:
    """Averaged AdaGrad on `margin_loss`. It keeps its weights from one iteration to the next.

    An example whose loss is below `tolerance` is skipped and its features get no rows, and weights
    below `threshold` are dropped from the result. Both keep the model small. An `earlier`
    model with the same number of actions gives a warm start.

    After the iteration `limit.iteration`, only the `limit.features` most salient features stay, and
    no others are added. The later iterations recover nearly all the accuracy that this loses.
    """

    def __init__(
        self,
        rate: float = 0.1,
        margin: float = 2.0,
        tolerance: float = 0.05,
        threshold: float = 0.02,
        earlier: LinearModel | None = None,
        limit: FeatureLimit | None = None,
    ) -> None:
        self.margin, self.tolerance, self.threshold = margin, tolerance, threshold
        self._limit, self._iterations, self._is_closed = limit, 0, False
        self._index, self._optimiser, self._time = FeatureIndex(), AdaGrad.empty(0, rate), 0
        if earlier:
            self._start_from(earlier)

    def observe(self, examples: Examples) -> None:
        index, width = self._index, padded(examples.costs.shape[1])
        index.reserve(0 if self._is_closed else len(examples.keys))
        self._optimiser = self._optimiser._replace(width=width).grown(len(index.storage))
        index.size = _learn(
            examples,
            index.slots,
            index.storage,
            index.size,
            self._is_closed,
            self._optimiser,
            self._time,
            self.margin,
            self.tolerance,
            np.empty(np.diff(examples.starts).max(), np.int32),
            np.zeros(width, np.float32),
        )
        self._time += len(examples.costs)

    def finish(self, actions: int) -> LinearModel:
        keys = self._index.keys
        parts = [LinearModel.empty(actions)]
        for start in range(0, len(keys), _ROWS_AT_ONCE):
            stop = min(start + _ROWS_AT_ONCE, len(keys))
            weights = self._optimiser.average(start, stop, self._time)
            parts.append(LinearModel.of(keys[start:stop], weights, self.threshold))
        model = LinearModel(*map(np.concatenate, zip(*parts, strict=True)))
        self._iterations += 1
        if (limit := self._limit) and self._iterations == limit.iteration:
            return self._limited(model, limit.features)
        return LinearModel(model.keys, rounded(model.weights)) if self._is_closed else model

    def _start_from(self, model: LinearModel) -> None:
        self._index, self._time = FeatureIndex(), 0
        rows, width = self._index.add(model.keys), model.weights.shape[1]
        self._optimiser = AdaGrad.empty(width, self._optimiser.rate).grown(len(self._index.storage))
        self._optimiser.weights.reshape(-1, width)[rows] = model.weights

    def _limited(self, model: LinearModel, most: int) -> LinearModel:
        if len(model.keys) <= most:
            return model
        squares = self._optimiser.squares[look_up(self._index.slots, model.keys)]
        kept = are_largest(saliences(np.linalg.norm(model.weights, axis=1), squares), most)
        model, self._is_closed = LinearModel(model.keys[kept], model.weights[kept]), True
        self._start_from(model)
        self._optimiser.squares[look_up(self._index.slots, model.keys)] = squares[kept]
        return model


@kernel
def margin_loss(scores: Floats, costs: Floats, margin: float) -> float:
    """log Σ exp(score + margin × cost) over the legal actions − log Σ exp(score) over the best.

    The second sum lets the classifier prefer any one of several equally good actions, which is
    what partial labels need. `scores` is overwritten with the gradient.
    """
    highest, highest_best = -np.inf, -np.inf
    for action in range(len(costs)):
        legal = costs[action] < np.inf
        scores[action] = scores[action] + margin * costs[action] if legal else -np.inf
        highest = max(highest, scores[action])
        if costs[action] == 0:
            highest_best = max(highest_best, scores[action])
    total, total_best = 0.0, 0.0
    for action in range(len(costs)):
        total += math.exp(scores[action] - highest)
        if costs[action] == 0:
            total_best += math.exp(scores[action] - highest_best)
    for action in range(len(costs)):
        wanted = math.exp(scores[action] - highest_best) / total_best if costs[action] == 0 else 0.0
        scores[action] = math.exp(scores[action] - highest) / total - wanted
    return math.log(total / total_best) + highest - highest_best


@kernel
def _learn(
    examples: Examples,
    slots: Keys,
    storage: Keys,
    size: int,
    is_closed: bool,
    optimiser: AdaGrad,
    time: int,
    margin: float,
    tolerance: float,
    buffer: Codes,
    scores: Floats,
) -> int:
    for example in range(len(examples.costs)):
        keys = examples.keys[examples.starts[example] : examples.starts[example + 1]]
        rows = buffer[: len(keys)]
        find(slots, keys, rows)
        sum_rows(optimiser.weights, optimiser.width, rows, scores[:0], scores)
        if margin_loss(scores, examples.costs[example], margin) > tolerance:
            if is_closed:
                known = 0
                for row in rows:
                    rows[known] = row
                    known += row >= 0
                rows = rows[:known]
            else:
                size = insert(slots, storage, size, keys, rows)
            for action in range(len(scores)):
                scores[action] *= examples.weights[example]
            descend(optimiser, rows, scores[:0], scores, time + example)
    return size
