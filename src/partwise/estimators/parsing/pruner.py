"""A small model that shortlists each word's heads, so that the large one scores few arcs."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from partwise.features.arcs import Shares
from partwise.learners.crf import OnlineCrf
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.runtime.jit import allocating_kernel
from partwise.structures.labels import CostLabels
from partwise.structures.space import Space
from partwise.structures.tree.parts import TreeParts

# Saved models predict with this, so it may not change.
_LONGEST_ARC = 150

_WEIGHTS = 1 << 18
_TOKENS_TO_SEE = 300_000

# Scores that no learner changes, for the parts of the sentence that starts at a token.
FixedScores = Callable[[int, TreeParts], Floats]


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
    return learner.train(problem, np.zeros(_WEIGHTS, np.float32), seed)[0].weights


def shortlist(parts: TreeParts, scores: Floats, most: int, margin: float) -> Bools:
    """`allowed[head, dependent]`: each word's `most` best heads, within `margin` of its best.

    Each word may also take the word before it, so there is always a projective tree.
    """
    return _best_heads(parts.numbers, scores, most, margin)


def nearness(parts: TreeParts) -> Floats:
    """−log of its length for each arc between words, and 0 for all other parts."""
    scores = np.zeros(parts.size, np.float32)
    scores[: len(parts.heads)] = -np.log(abs(parts.heads - parts.dependents)) * (parts.heads > 0)
    return scores


def all_arcs(length: int) -> TreeParts:
    return _kept_arcs(length) if length < _LONGEST_ARC else _arcs(length)


def arc_costs(parts: TreeParts, known: Ints) -> Floats:
    """1 for each arc that goes against a known head, and 0 for all other parts."""
    costs, wanted = np.zeros(parts.size, np.float32), known[parts.dependents - 1]
    costs[: len(wanted)] = (wanted >= 0) & (wanted != parts.heads)
    return costs


def _arcs(length: int) -> TreeParts:
    allowed = np.tri(length + 1, k=_LONGEST_ARC, dtype=np.bool_)
    allowed = np.ascontiguousarray(allowed & allowed.T)
    allowed[0] = True
    return TreeParts.of(allowed, 1)


_kept_arcs = lru_cache(None)(_arcs)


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


@allocating_kernel
def _best_heads(index: Array, scores: Floats, most: int, margin: float) -> Bools:
    allowed = np.zeros(index.shape, np.bool_)
    best, heads = np.empty(most + 1, np.float32), np.empty(most + 1, np.int64)
    for word in range(1, len(index)):
        found = 0
        for head in range(len(index)):
            if index[head, word] >= 0:
                score, at = scores[index[head, word]], found
                if found and score < best[0] - margin:
                    continue
                while at and best[at - 1] < score:
                    best[at], heads[at], at = best[at - 1], heads[at - 1], at - 1
                best[at], heads[at], found = score, head, min(found + 1, most)
        for at in range(found):
            allowed[heads[at], word] = best[at] >= best[0] - margin
        allowed[word - 1, word] = True
    return allowed
