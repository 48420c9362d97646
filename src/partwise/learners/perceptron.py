"""The averaged structured perceptron (Collins 2002)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from partwise.learners.learner import Learner
from partwise.learners.problem import Problem
from partwise.learners.result import Checkpoint, Result
from partwise.linear.average import Averaged
from partwise.linear.sparse import Sparse
from partwise.runtime.arrays import Floats
from partwise.runtime.checkpoints import Memory


@dataclass(frozen=True)
class Perceptron(Learner):
    """After a mistake, add the target's features and subtract those of the guess."""

    name = "perceptron"
    is_online = True

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        average = memory.kept("average", lambda: Averaged(weights))
        for _ in memory.passes():
            for example in problem.shuffled(random):
                scores = example.score(weights)
                target, guess = example.target(scores), example.space.best(scores)
                if target.tobytes() != guess.tobytes():
                    change = example.sites.features(Sparse.difference(target, guess))
                    average.add(change, example.weight)
                average.time += 1
            yield lambda: Result(average.mean())
