"""Conditional random fields (Lafferty, McCallum and Pereira 2001), online and in batch.

The loss of an example is log Z − log Z(the structures that agree with its labels). With all its
labels that is the usual negative log likelihood, and with some the marginal one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from partwise.learners.learner import Checkpoint, Learner, Result
from partwise.learners.problem import Example, Problem
from partwise.linear.adagrad import AdaGrad
from partwise.linear.average import mean_over_time
from partwise.linear.lbfgs import dot, minimise
from partwise.linear.sites import ALL_ONES
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.jit import kernel


def loss_and_gradient(example: Example, weights: Floats, cost: float = 0.0) -> tuple[float, Floats]:
    """The gradient is over parts. `cost` asks for a margin in Z (Gimpel and Smith 2010)."""
    scores = example.score(weights)
    log_z, gradient = example.space.marginals(
        example.labels.penalised(scores, cost) if cost else scores
    )
    agreeing, wanted = example.expected_target(scores)
    gradient -= wanted
    if example.weight != 1:
        gradient *= example.weight
    return example.weight * (log_z - agreeing), gradient


@dataclass(frozen=True)
class _Crf(Learner):
    name = "crf"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("marginals",)


@dataclass(frozen=True)
class OnlineCrf(_Crf):
    """AdaGrad, one example a step. Averaging the weights takes the place of a penalty.

    `squares` are the accumulators of an earlier run to go on from; they are updated in place.
    """

    rate: float = 0.2
    cost: float = 0.0
    squares: Floats | None = None

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator
    ) -> Iterator[Checkpoint]:
        width, time = problem.examples[0].sites.width, 0.0
        squares = np.zeros(len(weights) // width, np.float32)
        delays = np.zeros(len(weights), np.float32)
        optimiser = AdaGrad(
            width, self.rate, weights, delays, squares if self.squares is None else self.squares
        )
        while True:
            for example in problem.shuffled(random):
                _, gradient = loss_and_gradient(example, weights, self.cost)
                example.sites.descend(optimiser, gradient, time)
                time += 1
            yield partial(_averaged, optimiser, time)


def _averaged(optimiser: AdaGrad, time: float) -> Result:
    return Result(mean_over_time(optimiser.weights, optimiser.delays, time))


@dataclass(frozen=True)
class BatchCrf(_Crf):
    """L-BFGS on Σ loss + l1 × ‖w‖₁ + l2 × ‖w‖², which is CRFsuite's objective.

    Only the weights of parts that the labels allow somewhere are free; others stay as they start.
    """

    patience = 10

    iterations: int = 100
    l1: float = 0.0
    l2: float = 1.0
    tolerance: float = 1e-5

    def passes(
        self, problem: Problem, weights: Floats, random: np.random.Generator
    ) -> Iterator[Checkpoint]:
        examples, gradient = problem.joined(), np.zeros(len(weights), np.float32)
        free = _observed(examples, gradient)

        def result(point: Floats, value: float) -> Result:
            weights[free] = point
            return Result(weights, value)

        def objective(point: Floats) -> tuple[float, Floats]:
            weights[free], loss, slope = point, 0.0, np.float32(2 * self.l2) * point
            gradient[:] = 0
            for example in examples:
                part_loss, over_parts = loss_and_gradient(example, weights)
                example.sites.add(gradient, over_parts, 1.0)
                loss += part_loss
            _add_cells(slope, gradient, free)
            return loss + self.l2 * dot(point, point), slope

        steps = minimise(objective, weights[free], self.tolerance, period=10, l1=self.l1)
        start = next(steps)
        yield partial(result, *next(steps, start))
        yield from (partial(result, *step) for step in steps)


def _observed(examples: Sequence[Example], counts: Floats) -> Ints:
    for example in examples:
        sites = example.sites._replace(values=ALL_ONES)
        _, allowed = example.expected_target(np.zeros(sites.size, np.float32))
        allowed[: sites.tied * sites.width] = 1
        sites.add(counts, allowed, 1.0)
    return np.flatnonzero(counts)


@kernel
def _add_cells(target: Floats, source: Floats, cells: Ints) -> None:
    for entry in range(len(cells)):
        target[entry] += source[np.uint64(cells[entry])]
