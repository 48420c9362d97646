from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from contract import Contract

from partwise import PartwiseError
from partwise.structures import Hierarchy


class TestTwoLevels(Contract):
    labels, sizes = (2, 3), (2, 3, 4, 5)

    def parents(self, size):
        return [-1, *[0] * (size - 1)]

    def levels(self, size):
        levels = []
        for parent in self.parents(size):
            levels.append(0 if parent < 0 else levels[parent] + 1)
        return levels

    def make(self, *scores):
        depth = (len(scores) + 2) // 3
        parents = self.parents(sum(map(len, scores[:depth])))
        return Hierarchy(
            parents, scores[:depth], scores[depth : 2 * depth - 1], scores[2 * depth - 1 :]
        )

    def shapes(self, size):
        nodes = np.bincount(self.levels(size))
        pairs = list(pairwise(self.labels[: len(nodes)]))
        own = list(zip(nodes, self.labels, strict=False))
        return [*own, *pairs, *[(above, below, below) for above, below in pairs]]

    def structures(self, size):
        parents, levels = self.parents(size), self.levels(size)
        depth, found = max(levels) + 1, {}
        for labels in product(*(range(self.labels[level]) for level in levels)):
            parts = found[labels] = [[] for _ in range(3 * depth - 2)]
            for node, level in enumerate(levels):
                parts[level].append((levels[:node].count(level), labels[node]))
                children = [labels[child] for child in range(size) if parents[child] == node]
                for child in children:
                    parts[depth + level].append((labels[node], child))
                for pair in pairwise(children):
                    parts[2 * depth - 1 + level].append((labels[node], *pair))
        return found

    def count(self, size):
        return prod(self.labels[level] for level in self.levels(size))


class TestFourLevelsInAnyOrder(TestTwoLevels):
    labels, sizes = (3, 2, 2, 1), (1, 2, 3, 5, 7)

    def parents(self, size):
        return [-1, 0, 1, 0, 1, 3, 2][:size]


class TestTwoRoots(TestTwoLevels):
    def parents(self, size):
        return [-1, -1, 1, 0, 1][:size]


def test_a_hundred_thousand_sentences():
    scores = np.random.default_rng(0).normal(size=(100_000, 3))
    flat = [np.zeros((2, 3))], [np.zeros((2, 3, 3))]
    hierarchy = Hierarchy([-1, *[0] * len(scores)], [[[0, 1]], scores], *flat)
    assert hierarchy.best().tolist() == [1, *scores.argmax(axis=1)]
    assert hierarchy.marginals().labels[0][0, 1] == pytest.approx(np.e / (1 + np.e))
    (first, _), (second, _) = hierarchy.k_best(2)
    assert (first != second).sum() == 1


@pytest.mark.parametrize(
    ("parents", "link", "message"),
    [
        ([-1, 1], (2, 3), r"parents\[1\] is 1"),
        ([-1, 0.5], (2, 3), "whole numbers"),
        ([-1, 0, 1], (2, 3), "3 levels needs 3 arrays"),
        ([-1, 0, 0], (2, 3), r"labels\[1\] must have the shape \(2, 3\)"),
        ([-1, 0], (3, 2), r"links\[0\] must have the shape \(2, 3\)"),
    ],
)
def test_what_does_not_fit_is_refused(parents, link, message):
    with pytest.raises(PartwiseError, match=message):
        Hierarchy(parents, [[[0, 0]], [[0, 0, 0]]], [np.zeros(link)], [np.zeros((2, 3, 3))])
