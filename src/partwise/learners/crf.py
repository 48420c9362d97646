"""Conditional random fields (Lafferty, McCallum and Pereira 2001), online and in batch.

The loss of an example is log Z − log Z(the structures that agree with its labels). With all its
labels that is the usual negative log likelihood, and with some the marginal one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from partwise.learners.learner import Learner, descent
from partwise.learners.problem import Example, Problem, Shard, agreeing
from partwise.learners.result import Checkpoint, Result
from partwise.linear.adagrad import AdaGrad
from partwise.linear.average import mean_over_time
from partwise.linear.lbfgs import HISTORY, dot, minimise
from partwise.linear.sites import ALL_ONES
from partwise.linear.sparse import Sparse
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.checkpoints import Memory
from partwise.runtime.jit import kernel
from partwise.structures.labels import Labels
from partwise.structures.space import Space


def crf_loss(
    space: Space,
    labels: Labels,
    scores: Floats,
    cost: float = 0.0,
    target: tuple[float, Floats] | None = None,
) -> tuple[float, Floats]:
    """The loss, and its gradient over the parts, whichever model made the scores.

    `cost` > 0 gives softmax-margin (Gimpel and Smith 2010). `target` replaces `agreeing`.
    """
    log_z, gradient = space.marginals(labels.penalised(scores, cost) if cost else scores)
    log_target, wanted = target or agreeing(space, labels, scores)
    gradient -= wanted
    return log_z - log_target, gradient


def loss_and_gradient(example: Example, weights: Floats, cost: float = 0.0) -> tuple[float, Floats]:
    scores = example.score(weights)
    target = example.expected_target(scores)
    loss, gradient = crf_loss(example.space, example.labels, scores, cost, target)
    if example.weight != 1:
        gradient *= example.weight
    return example.weight * loss, gradient


@dataclass(frozen=True)
class _Crf(Learner):
    name = "crf"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("marginals",)


@dataclass(frozen=True)
class OnlineCrf(_Crf):
    """AdaGrad, one example a step. Averaging the weights takes the place of regularization.

    `squares` are an earlier run's accumulators, for a warm start; they are updated in place.
    """

    is_online = True

    rate: float = 0.2
    cost: float = 0.0
    squares: Floats | None = None

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        width = problem.examples[0].sites.width
        squares = np.zeros(len(weights) // width, np.float32)
        squares = memory.setdefault("squares", squares if self.squares is None else self.squares)
        delays = memory.kept("delays", lambda: np.zeros(len(weights), np.float32))
        optimiser = AdaGrad(width, self.rate, weights, delays, squares)
        for number in memory.passes():
            time = float(number * len(problem.examples))
            for example in problem.shuffled(random):
                _, gradient = loss_and_gradient(example, weights, self.cost)
                example.sites.descend(optimiser, gradient, time)
                time += 1
            yield partial(_averaged, optimiser, time)

    def unshared(self) -> "OnlineCrf":
        return replace(self, squares=None)


def _averaged(optimiser: AdaGrad, time: float) -> Result:
    return Result(mean_over_time(optimiser.weights, optimiser.delays, time))


@dataclass(frozen=True)
class BatchCrf(_Crf):
    """L-BFGS on Σ loss + l1 × ‖w‖₁ + l2 × ‖w‖², which is CRFsuite's objective.

    Only the weights that `free` lists change. By default they are those of the parts that the
    labels allow somewhere. `minimise` explains the rules for stopping.
    """

    patience = 10

    iterations: int = 100
    l1: float = 0.0
    l2: float = 1.0
    tolerance: float = 1e-5
    period: int = 10
    epsilon: float = 0.0
    history_size: int = HISTORY
    free: Ints | None = None

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator, memory: Memory
    ) -> Iterator[Checkpoint]:
        shards = problem.shards()
        observed = partial(shards.map, _observed, len(weights))
        free = reduce(np.union1d, observed()) if self.free is None else self.free
        # Shards are sent only the free weights, and the fixed ones that are not 0.
        fixed = np.setdiff1d(np.flatnonzero(weights), free, assume_unique=True)
        fixed_weights = Sparse(fixed, weights[fixed])

        def result(point: Floats, value: float) -> Result:
            weights[free] = point
            return Result(weights, value)

        def objective(point: Floats) -> tuple[float, Floats]:
            loss, slope = self.l2 * dot(point, point), np.float32(2 * self.l2) * point
            for shard_loss, shard_slope in shards.map(
                _gradient, len(weights), fixed_weights, free, point
            ):
                loss += shard_loss
                slope += shard_slope
            return loss, slope

        settings = (self.tolerance, self.period, self.l1, memory, self.history_size, self.epsilon)
        steps = minimise(objective, weights[free], *settings)
        yield from (partial(result, *step) for step in descent(steps))


def _gradient(
    shard: Shard, size: int, fixed_weights: Sparse, free: Ints, point: Floats
) -> tuple[float, Floats]:
    try:
        weights, gradient = shard.spare.pop()
    except IndexError:
        weights, gradient = np.zeros((2, size), np.float32)
        fixed_weights.add_to(weights, 1.0)
    loss = 0.0
    _set_cells(weights, gradient, free, point)
    for example in shard.examples:
        part_loss, over_parts = loss_and_gradient(example, weights)
        example.sites.add(gradient, over_parts, 1.0)
        loss += part_loss
    slope = gradient.take(free)
    shard.spare.append((weights, gradient))
    return loss, slope


def _observed(shard: Shard, size: int) -> Ints:
    counts = np.zeros(size, np.float32)
    for example in shard.examples:
        sites = example.sites._replace(values=ALL_ONES)
        _, allowed = example.expected_target(np.zeros(sites.size, np.float32))
        allowed[: sites.tied * sites.width] = 1
        sites.add(counts, allowed, 1.0)
    return np.flatnonzero(counts)


@kernel
def _set_cells(weights: Floats, gradient: Floats, cells: Ints, values: Floats) -> None:
    for entry in range(len(cells)):
        weights[np.uint64(cells[entry])], gradient[np.uint64(cells[entry])] = values[entry], 0
