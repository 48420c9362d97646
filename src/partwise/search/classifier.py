"""What the Searn engine needs of a base classifier."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Doubles, Floats, Ints, Keys, offsets_of, spans

# A feature of every example, for classifiers that need a place for their prior or intercept.
BIAS = np.uint64(0x5BE0CD19137E2179)


class Examples(NamedTuple):
    """Cost-sensitive examples. Number i has the features `keys[starts[i] : starts[i + 1]]`, the
    weight `weights[i]` and a cost for each action: 0 for the best, infinite for an illegal one.
    """

    starts: Ints
    keys: Keys
    costs: Floats
    weights: Doubles

    def take(self, chosen: Ints) -> "Examples":
        sizes = np.diff(self.starts)[chosen]
        keys = self.keys[spans(self.starts[chosen], sizes)]
        return Examples(offsets_of(sizes), keys, self.costs[chosen], self.weights[chosen])

    def targets(self, temperature: float, log_prior: Doubles | float = 0.0) -> Doubles:
        """Each example's weight, shared out by softmax(log prior − cost / temperature). At
        temperature 0 it goes to the cheapest actions alone.
        """
        costs = self.costs.astype(float)
        odds = np.exp(log_prior - costs / temperature) if temperature else costs == 0
        return np.asarray(odds * (self.weights / odds.sum(axis=1))[:, None])

    @staticmethod
    def concatenate(batches: Sequence["Examples"]) -> "Examples":
        starts, keys, costs, weights = zip(*batches, strict=True)
        sizes = np.concatenate([np.diff(batch) for batch in starts])
        return Examples(offsets_of(sizes), *map(np.concatenate, (keys, costs, weights)))


class ActionModel(Protocol):
    """A trained classifier. Kernels can run a `LinearModel`, and no other."""

    @property
    def keys(self) -> Keys: ...

    def scorer(self) -> Callable[[Keys], Array]:
        """A function from a state's features to the scores of its actions."""


class Classifier(Protocol):
    def observe(self, examples: Examples) -> None:
        """Take a batch of this iteration's examples."""

    def finish(self, actions: int) -> ActionModel:
        """End the iteration, and return the classifier that it produced."""


class BatchClassifier:
    """A classifier that is fitted to each iteration's examples alone."""

    def __init__(self) -> None:
        self._batches: list[Examples] = []

    def observe(self, examples: Examples) -> None:
        self._batches.append(examples._replace(keys=examples.keys.copy()))

    def finish(self, actions: int) -> ActionModel:
        batches, self._batches = self._batches, []
        return self.fit(Examples.concatenate(batches)) if batches else LinearModel.empty(actions)

    def fit(self, examples: Examples) -> ActionModel:
        raise NotImplementedError
