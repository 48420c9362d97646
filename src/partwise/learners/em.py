"""Expectation maximisation, for generative models whose weights are log probabilities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from partwise.learners.learner import Checkpoint, Learner, Result
from partwise.learners.problem import CostLabels, Example, Problem
from partwise.runtime.arrays import Floats
from partwise.runtime.errors import warn

# Sums in float32 can lower the objective by this share of it with nothing wrong.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Em(Learner):
    """Counts each weight's parts, as expected where labels are missing, and estimates anew.

    `estimate` turns counts into weights, and `log_prior` gives the prior that its smoothing stands
    for. The objective is minus the log likelihood and log prior of the weights that a pass started
    from. With all labels, one pass is exact. `viterbi` counts the best structure alone.
    """

    name = "em"

    iterations: int = 50
    tolerance: float = 1e-6
    viterbi: bool = False
    estimate: Callable[[Floats], Floats] = field(kw_only=True)
    log_prior: Callable[[Floats], float] = field(kw_only=True)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("marginals",)

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator
    ) -> Iterator[Checkpoint]:
        examples, previous = problem.examples if self.viterbi else problem.joined(), np.inf
        if all(example.labels.gold is not None for example in examples):
            weights = self.estimate(expected_counts(examples, weights)[1])
        while True:
            likelihood, counts = expected_counts(examples, weights, self.viterbi)
            objective = -likelihood - self.log_prior(weights)
            if objective - previous > _ROUNDING * abs(objective):
                warn(f"EM lowered the log likelihood from {-previous:.8g} to {-objective:.8g}")
            weights = self.estimate(counts)
            yield partial(Result, weights, objective)
            if previous - objective <= self.tolerance * abs(objective):
                return
            previous = objective


def expected_counts(
    examples: Sequence[Example], weights: Floats, viterbi: bool = False
) -> tuple[float, Floats]:
    """The log likelihood, and how often each weight is expected to be used."""
    likelihood, counts = 0.0, np.zeros(len(weights), np.float32)
    for example in examples:
        scores = example.score(weights)
        if viterbi:
            example = example._replace(labels=CostLabels(example.target(scores), scores[:0]))
        log_z, marginals = example.expected_target(scores)
        example.sites.add(counts, marginals, example.weight)
        likelihood += example.weight * log_z
    return likelihood, counts
