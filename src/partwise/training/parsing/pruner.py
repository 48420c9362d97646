"""Training the small model that shortlists each word's heads."""

import math

import numpy as np

from partwise.features.arcs import Shares
from partwise.learners.crf import OnlineCrf
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.linear.shrinking import rounded
from partwise.runtime.arrays import Array, Floats, Ints
from partwise.runtime.jit import allocating_kernel
from partwise.stages.parsing.pruner import FixedScores, all_arcs, arc_costs
from partwise.structures.labels import CostLabels
from partwise.structures.space import Space
from partwise.structures.tree.parts import TreeParts

_WEIGHTS = 1 << 18
_TOKENS_TO_SEE = 300_000


def train_pruner(
    shares: Shares, offsets: Ints, known: Ints, seed: int, fixed: FixedScores | None
) -> Floats:
    """Weights under which each word's head is likely, whatever the other words' heads."""

    def example(number: int) -> Example:
        start, stop = offsets[number : number + 2].tolist()
        parts = all_arcs(stop - start)
        heads = known[start:stop]
        heads = np.where(parts.numbers[heads, np.arange(1, len(heads) + 1)] >= 0, heads, -1)
        labels = CostLabels(None, arc_costs(parts, heads))
        sites = shares.sites(start, parts, _WEIGHTS)
        return Example(_HeadChoice(parts), sites, labels, offset=fixed and fixed(start, parts))

    learner = OnlineCrf(min(max(_TOKENS_TO_SEE // len(known), 1), 3), rate=0.1)
    problem = Problem(OnDemand(len(offsets) - 1, example))
    return rounded(learner.train(problem, np.zeros(_WEIGHTS, np.float32), seed)[0].weights)


class _HeadChoice(Space):
    offers = ("marginals",)

    def __init__(self, parts: TreeParts) -> None:
        self._parts = parts

    def marginals(self, scores: Array) -> tuple[float, Array]:
        return _softmax_by_word(self._parts.dependents, len(self._parts.numbers), scores)


@allocating_kernel
def _softmax_by_word(dependents: Ints, size: int, scores: Floats) -> tuple[float, Floats]:
    highest, mass, probabilities = np.full(size, -np.inf), np.zeros(size), np.zeros_like(scores)
    for arc in range(len(scores)):
        highest[dependents[arc]] = max(highest[dependents[arc]], scores[arc])
    for arc in range(len(scores)):
        if scores[arc] > highest[dependents[arc]] - 20:
            probabilities[arc] = math.exp(scores[arc] - highest[dependents[arc]])
            mass[dependents[arc]] += probabilities[arc]
    for arc in range(len(scores)):
        probabilities[arc] /= mass[dependents[arc]]
    log_z = 0.0
    for word in range(1, size):
        log_z += highest[word] + math.log(mass[word])
    return log_z, probabilities
