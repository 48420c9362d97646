"""What all learners share, and the loop that runs any of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np

from partwise.learners.problem import Problem
from partwise.runtime import progress
from partwise.runtime.arrays import Floats
from partwise.runtime.stopping import Patience


class Result(NamedTuple):
    """The weights and, from learners that have them, their objective and its duality gap."""

    weights: Floats
    objective: float | None = None
    duality_gap: float | None = None


# Averaging and exact objectives cost a pass of their own, so they are made only when asked for.
Checkpoint = Callable[[], Result]


@dataclass(frozen=True)
class Learner:
    name: ClassVar[str]
    patience: ClassVar[int] = 3

    iterations: int = 10

    @property
    def needs(self) -> tuple[str, ...]:
        """The methods of a `Space`, beyond `best`, that this learner calls."""
        return ()

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator
    ) -> Iterator[Checkpoint]:
        """Train from `weights`, which may be overwritten, and yield after each pass."""
        raise NotImplementedError

    def train(
        self,
        problem: Problem,
        weights: Floats,
        seed: int,
        dev_score: Callable[[Floats], float] | None = None,
    ) -> tuple[Result, int]:
        """The result, and its iteration: the last, or the best by `dev_score`."""
        for method in self.needs:
            problem.examples[0].space.require(method, f"the learner {self.name}")
        patience, done = Patience(self.patience), 0
        passes = self.passes(problem, weights, np.random.default_rng(seed))
        with progress.bar("Training", self.iterations) as advance:
            for checkpoint in islice(passes, self.iterations):
                done += 1
                advance(1)
                if dev_score:
                    result = checkpoint()
                    if patience.is_best(dev_score(result.weights)):
                        best = result._replace(weights=result.weights.copy())
                    elif patience.is_over:
                        break
        return (best, patience.best_iteration) if dev_score else (checkpoint(), done)
