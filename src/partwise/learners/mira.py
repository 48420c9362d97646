"""k-best MIRA (Crammer and Singer 2003; McDonald, Crammer and Pereira 2005), averaged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from partwise.learners.constraints import Constraint, enforce
from partwise.learners.learner import Learner
from partwise.learners.problem import Problem
from partwise.learners.result import Checkpoint, Result
from partwise.linear.average import Averaged
from partwise.runtime.arrays import Floats
from partwise.runtime.checkpoints import Memory


@dataclass(frozen=True)
class Mira(Learner):
    """The smallest update that makes the target beat `k` competitors, each by its loss.

    The competitors come from cost-augmented decoding. `c` caps the size of a step.
    """

    name = "mira"
    is_online = True

    k: int = 1
    c: float = 1.0

    @property
    def needs(self) -> tuple[str, ...]:
        return ("k_best",) if self.k > 1 else ()

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        average = memory.kept("average", lambda: Averaged(weights))
        for _ in memory.passes():
            for example in problem.shuffled(random):
                scores, space = example.score(weights), example.space
                target, costly = example.target(scores), example.labels.penalised(scores, 1.0)
                competitors = space.k_best(costly, self.k) if self.k > 1 else [space.best(costly)]
                constraints = [
                    Constraint.against(example, target, competitor)
                    for competitor in competitors
                    if competitor.tobytes() != target.tobytes()
                ]
                if constraints:
                    enforce(example, constraints, np.zeros(len(constraints)), self.c, average)
                average.time += 1
            yield lambda: Result(average.mean())
