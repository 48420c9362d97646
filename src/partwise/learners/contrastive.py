"""Contrastive estimation (Smith and Eisner 2005): learning without labels from damaged inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from partwise.learners.em import expected_counts
from partwise.learners.learner import Checkpoint, Learner, Result
from partwise.learners.problem import Example, Problem
from partwise.linear.lbfgs import dot, minimise
from partwise.runtime.arrays import Floats


@dataclass(frozen=True)
class Contrastive(Learner):
    """L-BFGS on Σ log Z(an input's neighbourhood) − log Z(the input) + l2 × ‖w‖².

    `neighbourhoods` hold, for every input, the structures over it and over its damaged forms.
    """

    name = "contrastive"
    patience = 10

    iterations: int = 60
    l2: float = 10.0
    tolerance: float = 1e-4
    neighbourhoods: Sequence[Example] = field(kw_only=True)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("marginals",)

    def objective(self, observed: Sequence[Example], weights: Floats) -> tuple[float, Floats]:
        everything, expected = expected_counts(self.neighbourhoods, weights)
        own, wanted = expected_counts(observed, weights)
        slope = expected - wanted + np.float32(2 * self.l2) * weights
        return everything - own + self.l2 * dot(weights, weights), slope

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator
    ) -> Iterator[Checkpoint]:
        steps = minimise(partial(self.objective, problem.joined()), weights, self.tolerance, 3)
        start = next(steps)
        yield partial(Result, *next(steps, start))
        yield from (partial(Result, *step) for step in steps)
