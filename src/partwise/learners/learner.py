"""What all learners share, and the loop that runs any of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import ClassVar

import numpy as np

from partwise.learners.mixing import mixed_passes
from partwise.learners.problem import Problem
from partwise.learners.result import Checkpoint, Result
from partwise.runtime import progress, shards
from partwise.runtime.arrays import Floats
from partwise.runtime.checkpoints import Memory, checkpointed
from partwise.runtime.stopping import Patience


@dataclass(frozen=True)
class Learner:
    name: ClassVar[str]
    patience: ClassVar[int] = 3
    is_online: ClassVar[bool] = False

    iterations: int = 10

    @property
    def needs(self) -> tuple[str, ...]:
        """The methods of a `Space`, beyond `best`, that this learner calls."""
        return ()

    def unshared(self) -> "Learner":
        """A version of this learner that shares no array with its caller, to run on a shard."""
        return self

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        """Train from `weights`, which may be overwritten, and yield after each pass.

        All else that one pass leaves for the next is kept in `memory`.
        """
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
        return checkpointed(partial(self._loop, problem, weights, seed, dev_score))

    def _loop(
        self,
        problem: Problem,
        weights: Floats,
        seed: int,
        dev_score: Callable[[Floats], float] | None,
        memory: Memory,
    ) -> tuple[Result, int]:
        weights, random = memory.setdefault("weights", weights), memory.generator(seed)
        patience = memory.kept("patience", lambda: Patience(self.patience))
        count = shards.current().mixing
        if self.is_online and (count > 1 or problem.is_sample):
            passes = mixed_passes(self.unshared().passes, problem, count, random, memory)
        else:
            passes = self.passes(problem, weights, random, memory)
        with progress.bar("Training", self.iterations) as advance:
            advance(done := memory.get("done", 0))
            for checkpoint in islice(passes, self.iterations - done):
                memory["done"] = done = done + 1
                advance(1)
                if dev_score:
                    result = checkpoint()
                    if patience.is_best(dev_score(result.weights)):
                        memory["best"] = result._replace(weights=result.weights.copy())
                    elif patience.is_over:
                        break
        return (memory["best"], patience.best_iteration) if dev_score else (checkpoint(), done)


def descent(steps: Iterator[tuple[Floats, float]]) -> Iterator[tuple[Floats, float]]:
    """L-BFGS's steps as passes. The starting point is yielded only if no step follows it."""
    start = next(steps)
    yield next(steps, start)
    yield from steps
