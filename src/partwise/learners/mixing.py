"""Iterative parameter mixing (McDonald, Hall and Mann 2010): an online learner over shards."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from partwise.learners.problem import Problem, Shard
from partwise.learners.result import Checkpoint, Result
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.checkpoints import Memory

# A learner's method `passes`.
Passes = Callable[[Problem, Floats, np.random.Generator, Memory], Iterator[Checkpoint]]


def mixed_passes(
    passes: Passes, problem: Problem, count: int, random: np.random.Generator, memory: Memory
) -> Iterator[Checkpoint]:
    """Each shard takes one pass from the same weights, and their changes are merged.

    A weight moves by the mean over the shards that moved it. A mean over all of them would shrink
    every rare feature's step by the number of shards.
    """
    shards, weights = problem.shards(count), memory["weights"]
    total = memory.kept("total", lambda: np.zeros_like(weights))
    for number in memory.passes():
        seed, squares = int(random.integers(2**62)), memory.get("squares")
        last, mean, shard_counts = np.zeros((3, len(weights)), np.float32)
        for cells, to_last, to_mean, added_squares in shards.map(
            _one_pass, passes, weights, squares, seed
        ):
            last[cells] += to_last
            mean[cells] += to_mean
            shard_counts[cells] += 1
            if added_squares is not None:
                memory["squares"] = memory.get("squares", 0) + added_squares
        np.maximum(shard_counts, 1, out=shard_counts)
        total += weights + mean / shard_counts
        weights += last / shard_counts
        yield partial(_mean, total, number + 1)


def _mean(total: Floats, passes: int) -> Result:
    return Result(total / np.float32(passes))


def _one_pass(
    shard: Shard, passes: Passes, start: Floats, squares: Floats | None, seed: int
) -> tuple[Ints, Floats, Floats, Any]:
    """Which weights changed, their final and averaged changes, and the growth of `squares`."""
    weights, memory = start.copy(), Memory({} if squares is None else {"squares": squares.copy()})
    random = np.random.default_rng([seed, shard.number])
    mean = next(passes(Problem(shard.examples), weights, random, memory))().weights
    cells = np.flatnonzero((weights != start) | (mean != start))
    added_squares = (
        memory["squares"] - (0 if squares is None else squares) if "squares" in memory else None
    )
    return cells, weights[cells] - start[cells], mean[cells] - start[cells], added_squares
