"""Cost-sensitive logistic regression, fitted to convergence on each iteration's examples alone."""

import math
from collections import deque
from itertools import islice

import numpy as np

from partwise.linear.index import FeatureIndex, look_up, slots_for
from partwise.linear.lbfgs import Objective, dot, minimise
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Codes, Doubles, Ints, Keys
from partwise.runtime.hashing import hash_text
from partwise.runtime.jit import kernel
from partwise.search.classifier import BatchClassifier, Examples

_MOST_STEPS = 200


class LogisticRegression(BatchClassifier):
    """Minimises the summed cross-entropy with the examples' `targets`, plus ½ × l2 × ‖w‖²."""

    def __init__(self, l2: float = 1.0, temperature: float = 1.0) -> None:
        super().__init__()
        self.l2, self.temperature = l2, temperature
        self._last: LinearModel | None = None

    def fit(self, examples: Examples) -> LinearModel:
        (keys, objective), actions = self.objective(examples), examples.costs.shape[1]
        start = np.zeros((len(keys), actions))
        if self._last is not None and len(self._last.keys):  # A warm start needs few steps.
            rows = look_up(slots_for(self._last.keys), keys)
            start[rows >= 0] = self._last.weights[rows[rows >= 0], :actions]
        steps = minimise(objective, start.reshape(-1), tolerance=1e-5)
        weights, _ = deque(islice(steps, _MOST_STEPS), maxlen=1)[0]
        self._last = LinearModel.of(keys, weights.reshape(-1, actions))
        return self._last

    def objective(self, examples: Examples) -> tuple[Keys, Objective]:
        """The features seen, and the loss and gradient as a function of their weights."""
        targets, actions = examples.targets(self.temperature), examples.costs.shape[1]

        # Unlexicalised states repeat a lot, and equal ones can share one row of summed targets.
        _, first, group = np.unique(_fingerprints(examples), return_index=True, return_inverse=True)
        summed = np.zeros((len(first), actions))
        np.add.at(summed, group, targets)
        distinct, index = examples.take(first), FeatureIndex()
        summed[np.isinf(distinct.costs)] = -1
        rows, scores = index.add(distinct.keys), np.empty(actions)

        def loss_and_gradient(flat: Doubles) -> tuple[float, Doubles]:
            weights = flat.reshape(-1, actions)
            gradient = self.l2 * weights
            loss = _cross_entropy(weights, distinct.starts, rows, summed, scores, gradient)
            return loss + 0.5 * self.l2 * dot(flat, flat), gradient.reshape(-1)

        return index.keys, loss_and_gradient


def _fingerprints(examples: Examples) -> Keys:
    """A hash of each example's features and legal actions."""
    totals = np.cumsum(np.append(np.uint64(0), examples.keys))[examples.starts]
    actions = hash_text(map(str, range(examples.costs.shape[1])))
    return np.asarray(np.diff(totals) + np.isinf(examples.costs).astype(np.uint64) @ actions)


@kernel
def _cross_entropy(
    weights: Doubles,
    starts: Ints,
    rows: Codes,
    targets: Doubles,
    scores: Doubles,
    gradient: Doubles,
) -> float:
    """Σ target × (log Z − score), where −1 marks an illegal action. Adds to `gradient`."""
    loss, actions = 0.0, len(scores)
    for example in range(len(targets)):
        features, target = rows[starts[example] : starts[example + 1]], targets[example]
        highest, mass, total = -np.inf, 0.0, 0.0
        for action in range(actions):
            score = -np.inf
            if target[action] >= 0:
                score = 0.0
                for row in features:
                    score += weights[np.uint32(row), action]
                loss -= target[action] * score
                mass += target[action]
            scores[action], highest = score, max(highest, score)
        for action in range(actions):
            scores[action] = math.exp(scores[action] - highest) if target[action] >= 0 else 0.0
            total += scores[action]
        loss += mass * (math.log(total) + highest)
        for action in range(actions):
            if target[action] >= 0:
                error = mass * scores[action] / total - target[action]
                for row in features:
                    gradient[np.uint32(row), action] += error
    return loss
