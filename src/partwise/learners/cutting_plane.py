"""The structured SVM by cutting planes, a slack an example (Tsochantaridis et al. 2005)."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from partwise.learners.constraints import Constraint, enforce
from partwise.learners.max_margin import MaxMargin
from partwise.learners.problem import Example
from partwise.linear.average import Averaged


class _WorkingSet:
    """One example's active constraints, with their dual variables."""

    def __init__(self) -> None:
        self.constraints: list[Constraint] = []
        self.alphas: list[float] = []

    @property
    def margin(self) -> float:
        return sum(a * each.margin for a, each in zip(self.alphas, self.constraints, strict=True))

    def improve(self, example: Example, worst: Constraint, c: float, on: Averaged) -> None:
        if self.constraints or len(worst.difference.cells):
            constraints, alphas = [*self.constraints, worst], np.array([*self.alphas, 0.0])
            enforce(example, constraints, alphas, c, on)
            self.constraints = list(compress(constraints, alphas > 0))
            self.alphas = alphas[alphas > 0].tolist()


@dataclass(frozen=True)
class CuttingPlane(MaxMargin):
    """Adds each example's most violated constraint to its working set, and solves that set."""

    name = "ssvm"

    def new_block(self) -> _WorkingSet:
        return _WorkingSet()
