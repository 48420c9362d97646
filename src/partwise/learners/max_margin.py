"""The objective that the structured SVM and M3N share, and the loop around their dual steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from partwise.learners.constraints import Constraint
from partwise.learners.learner import Learner
from partwise.learners.mira import Mira
from partwise.learners.problem import Example, Problem, Shard
from partwise.learners.result import Checkpoint, Result
from partwise.linear.average import Averaged
from partwise.linear.lbfgs import dot
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.checkpoints import Memory
from partwise.runtime.shards import Shards


class Block(Protocol):
    """One example's dual variables. They stand for a mixture of its constraints."""

    @property
    def margin(self) -> float:
        """The margins of the constraints, weighted by the dual variables."""

    def improve(self, example: Example, worst: Constraint, c: float, on: Averaged) -> None:
        """Raise the dual objective, given the most violated constraint, and move the weights."""


@dataclass(frozen=True)
class MaxMargin(Learner):
    """Minimises ½‖w − start‖² + c × Σ max over structures of (loss + score − the target's score).

    It ends when the duality gap is below `tolerance` of the objective. The result is the mean of
    the last pass's weights, which is steadier than its final ones.
    """

    iterations: int = 20
    c: float = 0.1
    tolerance: float = 0.01

    def new_block(self) -> Block:
        raise NotImplementedError

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        start = memory.kept("start", lambda: weights.copy() if weights.any() else None)
        targets = memory.kept("targets", lambda: _complete(problem, weights, random))
        blocks = memory.kept("blocks", lambda: [self.new_block() for _ in targets])
        if all(example.labels.gold is not None for example in problem.examples):
            shards, filled_in = problem.shards(), None
        else:  # A joined example has no place for the targets that were filled in.
            shards, filled_in = problem.shards(1), targets
        for _ in memory.passes():
            average, slack = Averaged(weights), 0.0
            for number in random.permutation(len(targets)).tolist():
                example = problem.examples[number]
                worst, violation = _most_violated(example, targets[number], weights)
                blocks[number].improve(example, worst, self.c, average)
                slack += example.weight * violation
                average.time += 1
            penalty = _penalty(weights, start)
            dual = sum(block.margin for block in blocks) - penalty
            if start is not None:
                dual -= dot(start, weights - start)
            checkpoint = partial(self._result, shards, filled_in, average, start, dual)
            yield checkpoint
            # The slack summed during the pass is a free estimate; the exact check costs a pass.
            if self._is_close(penalty + self.c * slack, dual):
                objective = checkpoint().objective
                if objective is not None and self._is_close(objective, dual):
                    return

    def _is_close(self, objective: float, dual: float) -> bool:
        return objective - dual <= self.tolerance * objective

    def _result(
        self,
        shards: Shards,
        targets: list[Ints] | None,
        average: Averaged,
        start: Floats | None,
        dual: float,
    ) -> Result:
        weights = average.mean()
        slack = sum(shards.map(_slack, weights, targets))
        objective = _penalty(weights, start) + self.c * slack
        return Result(weights, objective, objective - dual)


def _slack(shard: Shard, weights: Floats, targets: list[Ints] | None) -> float:
    slack = 0.0
    for number, example in enumerate(shard.examples):
        target = targets[number] if targets else example.labels.gold
        assert target is not None
        slack += example.weight * _most_violated(example, target, weights)[1]
    return slack


def _penalty(weights: Floats, start: Floats | None) -> float:
    change = weights if start is None else weights - start
    return 0.5 * dot(change, change)


def _most_violated(example: Example, target: Ints, weights: Floats) -> tuple[Constraint, float]:
    scores = example.score(weights)
    competitor = example.space.best(example.labels.penalised(scores, 1.0))
    worst = Constraint.against(example, target, competitor)
    return worst, max(0.0, example.labels.loss(competitor) - worst.difference.dot(scores))


def _complete(problem: Problem, weights: Floats, random: np.random.Generator) -> list[Ints]:
    """The objective is convex only for fixed targets, so MIRA fills in partial labels first."""
    targets = [example.labels.gold for example in problem.examples]
    if any(target is None for target in targets):
        weights = Mira(5).train(problem, weights.copy(), int(random.integers(2**62)))[0].weights
        return [example.target(example.score(weights)) for example in problem.examples]
    return [target for target in targets if target is not None]
