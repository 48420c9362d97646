"""What the Searn engine needs of a base classifier."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Doubles, Floats, Ints, Keys, offsets_of, spans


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

    @staticmethod
    def concatenate(batches: Sequence["Examples"]) -> "Examples":
        starts, keys, costs, weights = zip(*batches, strict=True)
        sizes = np.concatenate([np.diff(batch) for batch in starts])
        return Examples(offsets_of(sizes), *map(np.concatenate, (keys, costs, weights)))


class Classifier(Protocol):
    def observe(self, examples: Examples) -> None:
        """Take a batch of this iteration's examples."""

    def finish(self, actions: int) -> LinearModel:
        """End the iteration, and return the classifier that it produced."""
