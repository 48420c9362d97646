"""Expectation maximisation, for generative models whose weights are log probabilities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from partwise.learners.learner import Learner
from partwise.learners.problem import Example, Problem, Shard
from partwise.learners.result import Checkpoint, Result
from partwise.runtime.arrays import Floats
from partwise.runtime.checkpoints import Memory
from partwise.runtime.errors import warn
from partwise.runtime.shards import Shards
from partwise.structures.labels import CostLabels

# Rounding in float32 sums can worsen the objective by this fraction, so that is not reported.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Em(Learner):
    """Computes counts, or expected counts where labels are missing, and re-estimates the weights.

    `estimate` turns counts into weights, and `log_prior` gives the prior that its smoothing
    implies. The objective is minus the log likelihood and log prior of the weights that a pass
    started from. With all labels, one pass is exact. `viterbi` counts the best structure alone.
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
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        shards = (Problem(problem.examples) if self.viterbi else problem).shards()
        if "estimate" not in memory and all(shards.map(_is_complete)):
            weights = self.estimate(summed_counts(shards, weights)[1])
        weights, previous = memory.setdefault("estimate", weights), memory.get("previous", np.inf)
        for _ in memory.passes():
            likelihood, counts = summed_counts(shards, weights, self.viterbi)
            objective = -likelihood - self.log_prior(weights)
            if objective - previous > _ROUNDING * abs(objective):
                warn(f"EM lowered the log likelihood from {-previous:.8g} to {-objective:.8g}")
            weights = memory["estimate"] = self.estimate(counts)
            yield partial(Result, weights, objective)
            if previous - objective <= self.tolerance * abs(objective):
                return
            previous = memory["previous"] = objective


def summed_counts(shards: Shards, weights: Floats, viterbi: bool = False) -> tuple[float, Floats]:
    each = shards.map(_counts_of, weights, viterbi)
    likelihood, counts = next(each)
    for shard_likelihood, shard_counts in each:
        likelihood, counts = likelihood + shard_likelihood, counts + shard_counts
    return likelihood, counts


def _counts_of(shard: Shard, weights: Floats, viterbi: bool) -> tuple[float, Floats]:
    return expected_counts(shard.examples, weights, viterbi)


def _is_complete(shard: Shard) -> bool:
    return all(example.labels.gold is not None for example in shard.examples)


def expected_counts(
    examples: Sequence[Example], weights: Floats, viterbi: bool = False
) -> tuple[float, Floats]:
    """The E step: the log likelihood, and each feature's expected count."""
    likelihood, counts = 0.0, np.zeros(len(weights), np.float32)
    for example in examples:
        scores = example.score(weights)
        if viterbi:
            example = example._replace(labels=CostLabels(example.target(scores), scores[:0]))
        log_z, marginals = example.expected_target(scores)
        example.sites.add(counts, marginals, example.weight)
        likelihood += example.weight * log_z
    return likelihood, counts
