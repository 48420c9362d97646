"""`SubsetSpace` for the learners, and the public class `Subset`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwise.runtime.arrays import Array, Doubles, Ints
from partwise.runtime.errors import PartwiseError, check_choice, check_count
from partwise.structures.space import NoStructureError, Space, total
from partwise.structures.structure import Structure, as_scores
from partwise.structures.subset.heuristics import greedy, knapsack
from partwise.structures.subset.layout import SubsetLayout

METHODS = ("greedy", "knapsack", "exact")

# Greedy ranks by gain ÷ length ** power. 0 favours long items and 1 tiny ones, so each is tried.
_POWERS = (1.0, 0.5, 0.0)
_MOST_KNAPSACK_BYTES = 1 << 30


class Solution(NamedTuple):
    """`gap` bounds how much higher a subset could score: 0 if this one is proved the best."""

    items: Ints
    score: float
    gap: float


class SubsetSpace(Space):
    name = "a subset"

    def __init__(self, layout: SubsetLayout, budget: int, method: str, time_limit: float) -> None:
        check_choice("inference", method, METHODS)
        if not (isinstance(time_limit, int | float | np.number) and time_limit > 0):
            raise PartwiseError(f"time_limit must be a number of seconds; got {time_limit!r}")
        self.layout, self.method = layout, method
        self.time_limit: float = float(time_limit)
        self.budget: int = min(int(budget), int(layout.lengths.sum()))

    def best(self, scores: Array) -> Ints:
        return self.layout.parts(self.solve(scores).items)

    def solve(self, scores: Array) -> Solution:
        exact, bound = np.asarray(scores, np.float64), np.inf
        found = [np.flatnonzero(greedy(*self.layout, exact, self.budget, p)) for p in _POWERS]
        if not len(found[0]):
            raise NoStructureError("the budget, or scores of -inf, leaves no item to choose")
        if self.method == "knapsack":
            found.append(self._by_knapsack(exact))
        if self.method == "exact":
            from partwise.structures.subset.programme import solve

            chosen, bound = solve(self.layout, exact, self.budget, self.time_limit)
            found += [chosen] if len(chosen) else []
        totals = [total(exact, self.layout.parts(items)) for items in found]
        return Solution(found[int(np.argmax(totals))], max(totals), max(bound - max(totals), 0.0))

    def _by_knapsack(self, scores: Doubles) -> Ints:
        lengths, rows = self.layout.lengths, self.budget + 2
        if rows * (len(scores) // 8 + 10) > _MOST_KNAPSACK_BYTES:
            raise PartwiseError(
                f"a knapsack over {len(lengths):,} items with a budget of {self.budget:,} needs "
                "more than 1 GB; use greedy"
            )
        sizes = (len(lengths), len(scores) - len(lengths))
        taken, used = (np.zeros((rows, size // 8 + 1), np.uint8) for size in sizes)
        values = np.append(np.full(rows - 1, -np.inf), 0.0)
        order = np.argsort(-scores[: len(lengths)] / np.maximum(lengths, 1), kind="stable")
        for items in np.array_split(order, len(order) * rows // 1_000_000 + 1):
            knapsack(
                lengths, self.layout.starts, self.layout.groups, scores, items, values, taken, used
            )
        return np.flatnonzero(np.unpackbits(taken[values[:-1].argmax()], bitorder="little"))


class Subset(Structure[None]):
    """Choices of at least one item, whose `lengths` sum to at most `budget`.

    A choice scores its items' `relevance[item]`, plus `pairs[earlier, later]` for any two of them.
    So redundancy is a negative pair score. Only the cells above the diagonal are read.

    `inference` is "greedy", "knapsack", or "exact", which stops after `time_limit` seconds. A
    structure is an array with 1 for each chosen item and 0 for the others.
    """

    _space: SubsetSpace

    def __init__(
        self,
        relevance: ArrayLike,
        pairs: ArrayLike,
        lengths: ArrayLike,
        budget: int,
        *,
        inference: str = "exact",
        time_limit: float = 10.0,
    ) -> None:
        unary, shared = as_scores("relevance", relevance, 1), as_scores("pairs", pairs, 2)
        sizes, count = np.asarray(lengths), len(unary)
        check_count("budget", budget, 0)
        if shared.shape != (count, count) or sizes.shape != (count,):
            raise PartwiseError(
                f"{count} items need pairs of shape {(count, count)} and {count} lengths; got "
                f"{shared.shape} and {sizes.shape}"
            )
        if count and (sizes.dtype.kind not in "iu" or not 0 <= sizes.min() <= sizes.max() < 2**31):
            raise PartwiseError("lengths must be whole numbers from 0 up, and below 2³¹")
        ends = np.nonzero(np.triu(shared, 1))
        if not len(ends[0]) and np.tril(shared, -1).any():
            raise PartwiseError(
                "pairs is read above the diagonal, but all its scores lie below it; transpose it"
            )
        groups = np.tile(np.arange(len(ends[0])), 2)
        layout = SubsetLayout.of(sizes, np.concatenate(ends), groups, len(ends[0]))
        self._space = SubsetSpace(layout, budget, inference, time_limit)
        self._scores = np.concatenate([unary, shared[ends]])

    def solve(self) -> Solution:
        """The chosen `items` by number, their `score`, and the `gap` to the best there may be.

        The gap is 0 if the choice is proved the best, and infinite if nothing is known.
        """
        return self._space.solve(self._scores)

    def _output(self, parts: Ints) -> Ints:
        layout = self._space.layout
        return np.bincount(layout.chosen(parts), minlength=len(layout.lengths))
