"""A mixture of multinomials, learned by Searn so that its iterates are EM's (Daumé 2009).

The structure is a document's cluster, and the document is then predicted from that cluster.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from partwise.linear.index import look_up, slots_for
from partwise.linear.model import LinearModel
from partwise.linear.sites import ALL_ONES
from partwise.runtime.arrays import Bools, Codes, Floats, Ints, Keys
from partwise.runtime.jit import compiled_methods
from partwise.search.classifier import BIAS, Examples
from partwise.search.engine import Engine
from partwise.search.naive_bayes import NaiveBayes
from partwise.search.task import FINISHED


@compiled_methods
class Mixture(NamedTuple):
    """Document i is `keys[starts[i] : starts[i + 1]]`: `BIAS`, then a key for each of its words.

    The word model gives those the log probabilities `words[rows[...], cluster]`. No later decision
    depends on the cluster, so the oracle has its cost, the document's log loss, in closed form.
    """

    starts: Ints
    keys: Keys
    rows: Codes
    words: Floats
    clusters: int

    def action_counts(self) -> tuple[int, ...]:
        return (self.clusters,)

    def lengths(self) -> Ints:
        return np.ones(len(self.starts) - 1, np.int64)

    def state_size(self, length: int) -> int:
        return 1

    def feature_room(self, length: int) -> int:
        return int(np.diff(self.starts).max())

    def start(self, example: int, state: Ints) -> None:
        state[0] = -1

    def decision(self, example: int, state: Ints) -> int:
        return 0 if state[0] < 0 else FINISHED

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        pass

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        document = self.keys[self.starts[example] : self.starts[example + 1]]
        for entry in range(len(document)):
            keys[entry] = document[entry]
        return len(document)

    def apply(self, example: int, state: Ints, action: int) -> None:
        state[0] = action

    def log_loss(self, example: int, cluster: int) -> float:
        loss = 0.0
        for row in self.rows[self.starts[example] + 1 : self.starts[example + 1]]:
            loss -= self.words[row, cluster]
        return loss

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        first = self.log_loss(example, 0)  # Differences keep their precision in float32.
        for cluster in range(len(costs)):
            costs[cluster] = self.log_loss(example, cluster) - first
        return True

    def loss(self, example: int, state: Ints) -> float:
        return self.log_loss(example, state[0])

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        labels[0] = state[0]


def searn_iterates(
    starts: Ints, keys: Keys, start: LinearModel, clusters: int, smoothing: float
) -> Iterator[LinearModel]:
    """The cluster classifier after each iteration. `start` has the class prior under `BIAS`.

    It equals EM's model because β is 1, its targets are softmax(−cost + log prior), and the word
    model learns from the expected roll-in, not from a sampled one.
    """
    chooser, words = start, start
    classifier = NaiveBayes(1.0, smoothing, tilted=True)
    classifier.log_prior = start.weights[start.keys == BIAS][0, :clusters].astype(np.float64)
    while True:
        task = Mixture(starts, keys, look_up(slots_for(words.keys), keys), words.weights, clusters)
        roll_in = log_softmax(chooser.scores(starts, keys, ALL_ONES)[:, :clusters], axis=1)
        (learned,) = Engine(1, beta=1.0, samples=None).train(task, [classifier]).policy.latest
        assert isinstance(learned, LinearModel)
        costs = np.asarray(-roll_in, np.float32)
        chooser = learned
        words = NaiveBayes(1.0, smoothing).fit(Examples(starts, keys, costs, np.ones(len(costs))))
        yield chooser
