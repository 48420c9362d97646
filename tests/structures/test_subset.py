from itertools import combinations, product

import numpy as np
import pytest
from contract import Contract, scores_of
from hypothesis import given
from hypothesis import strategies as st

from partwise import PartwiseError
from partwise.structures import Subset
from partwise.structures.space import total
from partwise.structures.subset.layout import SubsetLayout
from partwise.structures.subset.subset import METHODS, SubsetSpace

LENGTHS, BUDGET = [2, 3, 0, 1, 4], 5


class TestExactSubset(Contract):
    offers = ()

    def make(self, relevance, pairs):
        return Subset(relevance, np.triu(pairs), LENGTHS[: len(relevance)], BUDGET)

    def shapes(self, size):
        return [(size,), (size, size)]

    def structures(self, size):
        marks = product((0, 1), repeat=size)
        fitting = [m for m in marks if any(m) and np.dot(m, LENGTHS[:size]) <= BUDGET]
        return {m: (own := np.flatnonzero(m), list(combinations(own, 2))) for m in fitting}

    def count(self, size):
        ways = np.ones(1)  # The coefficients of Π (1 + x ** length).
        for length in LENGTHS[:size]:
            ways = np.pad(ways, (0, length)) + np.pad(ways, (length, 0))
        return ways[: BUDGET + 1].sum() - 1


@given(st.sampled_from(["plain", "masked", "tied"]), st.integers(0, 1000))
def test_heuristics_give_allowed_subsets_and_the_knapsack_is_exact_without_pairs(kind, seed):
    enumeration = TestExactSubset()
    relevance, pairs = scores_of(enumeration.shapes(5), kind, seed)
    relevance[0] = max(relevance[0], -1)
    for method, shared in product(("greedy", "knapsack"), (pairs, np.zeros((5, 5)))):
        totals = enumeration.totals(5, [relevance, shared])
        subset = Subset(relevance, shared, LENGTHS, BUDGET, inference=method)
        assert subset.solve().score == pytest.approx(totals[tuple(subset.best())])
        assert subset.solve().gap == np.inf
        if method == "knapsack" and shared is not pairs:
            assert subset.solve().score == pytest.approx(max(totals.values()))


@given(st.integers(0, 1000))
def test_larger_groups_count_each_member_after_the_first(seed):
    random = np.random.default_rng(seed)
    members, scores = random.random((5, 4)) < 0.6, random.normal(size=9)
    layout = SubsetLayout.of(np.array(LENGTHS), *np.nonzero(members), 4)
    totals = {
        marks: scores[:5] @ marks + scores[5:] @ np.maximum(np.array(marks) @ members - 1, 0)
        for marks in TestExactSubset().structures(5)
    }
    for method in METHODS:
        parts = SubsetSpace(layout, BUDGET, method, 10).best(scores)
        marks = tuple(np.bincount(layout.chosen(parts), minlength=5))
        assert total(scores, parts) == pytest.approx(totals[marks])
    assert totals[marks] == pytest.approx(max(totals.values()))


def test_the_time_limit_gives_a_good_subset_and_its_gap():
    random = np.random.default_rng(0)
    problem = random.random(150), -random.random((150, 150)) / 20, random.integers(1, 9, 150), 90
    stopped = Subset(*problem, time_limit=0.05).solve()
    assert stopped.gap > 0
    assert stopped.score >= Subset(*problem, inference="greedy").solve().score
    assert Subset([1, 2], np.zeros((2, 2)), [1, 1], 1).solve()[1:] == (2, 0)


def test_pairs_on_the_wrong_side_of_the_diagonal():
    with pytest.raises(PartwiseError, match="transpose"):
        Subset([1, 2], [[0, 0], [-5, 0]], [1, 1], 2)


def test_a_budget_below_the_shortest_item():
    with pytest.raises(PartwiseError, match="the budget"):
        Subset([1, 2], np.zeros((2, 2)), [3, 4], 2).best()
