"""Contrastive estimation (Smith and Eisner 2005): unsupervised learning from corrupted inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from partwise.learners.em import summed_counts
from partwise.learners.learner import Learner, descent
from partwise.learners.problem import Example, Problem
from partwise.learners.result import Checkpoint, Result
from partwise.linear.lbfgs import dot, minimise
from partwise.runtime.arrays import Floats
from partwise.runtime.checkpoints import Memory
from partwise.runtime.shards import Shards


@dataclass(frozen=True)
class Contrastive(Learner):
    """L-BFGS on Σ log Z(an input's neighbourhood) − log Z(the input) + l2 × ‖w‖².

    `neighbourhoods` hold, for every input, the structures over it and over its corrupted forms.
    """

    name = "contrastive"
    patience = 10

    iterations: int = 60
    l2: float = 1.0
    tolerance: float = 1e-4
    neighbourhoods: Sequence[Example] = field(kw_only=True)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("marginals",)

    def objective(self, observed: Shards, around: Shards, weights: Floats) -> tuple[float, Floats]:
        log_z_around, expected = summed_counts(around, weights)
        log_z, wanted = summed_counts(observed, weights)
        slope = expected - wanted + np.float32(2 * self.l2) * weights
        return log_z_around - log_z + self.l2 * dot(weights, weights), slope

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        objective = partial(self.objective, problem.shards(), Problem(self.neighbourhoods).shards())
        steps = minimise(objective, weights, self.tolerance, 3, memory=memory)
        yield from (partial(Result, *step) for step in descent(steps))
