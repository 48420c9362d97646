"""The hidden Markov model: a chain whose weights are log probabilities.

A state emits all of a token's attributes from one multinomial, as naive Bayes does.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.learners.em import Em, expected_counts
from partwise.learners.result import Result
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.vectors import padded
from partwise.stages.tagging.chain_model import ChainModel
from partwise.training.tagging.problem import TrainingData


@dataclass(frozen=True)
class Multinomials:
    """The rows of weights are each state's transitions, the start, and then each attribute.

    `smoothing` is added to every count.
    """

    states: int
    smoothing: float = 0.01

    def estimate(self, counts: Floats) -> Floats:
        table = counts.reshape(-1, padded(self.states)) + np.float32(self.smoothing)
        links, emissions = table[: self.states + 1, : self.states], table[self.states + 1 :]
        links /= links.sum(axis=1, keepdims=True)
        emissions /= emissions.sum(axis=0, dtype=np.float64).astype(np.float32)
        np.log(table, out=table)
        return table.reshape(-1)

    def log_prior(self, weights: Floats) -> float:
        table = weights.reshape(-1, padded(self.states))[:, : self.states]
        return self.smoothing * float(table.sum(dtype=np.float64))


def train_hmm(
    data: TrainingData,
    iterations: int,
    start: Ints | None,
    seed: int,
    dev_score: Callable[[ChainModel], float] | None,
) -> tuple[ChainModel, Result, int]:
    """By counts where there are labels, and by EM from there.

    With none, the first counts are those of the states in `start`, or else random.
    """
    if (data.values < 0).any():
        raise PartwiseError("the learner em counts its features, so none may be negative; use crf")
    states, extended = len(data.classes), data.with_start()
    family = Multinomials(states)
    counts = np.zeros((states + 1 + len(data.keys)) * data.width, np.float32)
    first = extended
    if start is not None:
        first = replace(extended, labels=TokenLabels(start, [frozenset([c]) for c in data.classes]))
    if len(labelled := first.informative()):
        _, counts = expected_counts(first.problem(labelled).joined(), counts)
    else:
        counts = 1 + np.random.default_rng(seed).random(len(counts), np.float32)

    def model(weights: Floats) -> ChainModel:
        rows = weights.reshape(-1, data.width).copy()
        emissions = rows[states + 1 :]
        emissions[:, states:] = 0
        return ChainModel(rows[: states + 1, :states].copy(), LinearModel(data.keys, emissions))

    used = np.flatnonzero((np.diff(data.offsets) > 0) & (data.sample_weight > 0))
    result, done = Em(iterations, estimate=family.estimate, log_prior=family.log_prior).train(
        extended.problem(used),
        family.estimate(counts),
        seed,
        (lambda weights: dev_score(model(weights))) if dev_score else None,
    )
    return model(result.weights), result, done
