from functools import cache
from itertools import product
from math import comb

import numpy as np
import pytest
from contract import Contract, scores_of
from support import is_projective, is_tree

from partwise import PartwiseError
from partwise.structures import Tree


@cache
def trees(size, projective, single_root):
    def is_forest(heads):
        return is_tree([*(head or size + 1 for head in heads), 0])

    return [
        heads
        for heads in product(range(size + 1), repeat=size)
        if (is_tree if single_root else is_forest)(heads)
        and (is_projective(heads) or not projective)
    ]


def sibling_triples(heads):
    for word, head in enumerate(heads, 1):
        between = range(word, head, 1 if head > word else -1)[1:]
        yield head, next((other for other in between if heads[other - 1] == head), head), word


class TestNonProjective(Contract):
    order, projective, single_root = 1, False, True

    def make(self, *scores):
        return Tree(*scores, projective=self.projective, single_root=self.single_root)

    def shapes(self, size):
        return [(size + 1,) * 2, (size + 1,) * 3][: self.order]

    def structures(self, size):
        return {
            heads: ([(h, d) for d, h in enumerate(heads, 1)], list(sibling_triples(heads)))[
                : self.order
            ]
            for heads in trees(size, self.projective, self.single_root)
        }

    def count(self, n):
        if self.projective:
            return (
                comb(3 * n - 2, n - 1) // n if self.single_root else comb(3 * n, n) // (2 * n + 1)
            )
        return (n if self.single_root else n + 1) ** (n - 1)

    def test_min_risk_expects_the_most_right_heads(self):
        for seed in range(20):
            tree = self.make(*(array / 3 for array in scores_of(self.shapes(4), "plain", seed)))
            arcs = tree.marginals().arcs
            expected = {heads: arcs[heads, range(1, 5)].sum() for heads in self.structures(4)}
            assert expected[tuple(tree.min_risk())] == pytest.approx(max(expected.values()))


class TestNonProjectiveWithSeveralRoots(TestNonProjective):
    single_root, sizes = False, (1, 2, 3, 4)


class TestProjective(TestNonProjective):
    projective = True


class TestProjectiveWithSeveralRoots(TestProjective):
    single_root = False


class TestProjectiveSiblings(TestProjective):
    order = 2


class TestProjectiveSiblingsWithSeveralRoots(TestProjectiveSiblings):
    single_root = False


class TestNonProjectiveSiblings(TestNonProjective):
    order, offers = 2, ()

    def test_best(self):
        """It is approximate: at least the best projective tree, and no one change improves it."""
        crossing = 0
        for seed in range(40):
            scores = scores_of(self.shapes(5), "plain", seed)
            totals, found = self.totals(5, scores), self.make(*scores).best()
            rivals = [t for t in totals if is_projective(t) or (found != t).sum() <= 1]
            assert totals[tuple(found)] >= max(map(totals.get, rivals)) - 1e-6
            crossing += not is_projective(found)
        assert crossing > 10

    def test_min_risk_expects_the_most_right_heads(self):
        with pytest.raises(PartwiseError, match="second-order non-projective tree cannot give"):
            self.make(*scores_of(self.shapes(2), "plain", 0)).min_risk()


@pytest.mark.parametrize("projective", [False, True])
@pytest.mark.parametrize("scale", [1, 100, 1e6])
def test_marginals_of_a_long_sentence_sum_to_one(projective, scale):
    tree = Tree(np.random.default_rng(0).normal(0, scale, (81, 81)), projective=projective)
    log_z, arcs, _ = tree.marginals()
    ((best, score),) = tree.k_best(1)
    assert is_tree(best)
    assert score - 1e-5 <= log_z <= score + 80 * np.log(80)
    np.testing.assert_allclose([*arcs.sum(axis=0)[1:], arcs[0].sum()], 1, atol=1e-5)


def test_shapes_that_do_not_fit_are_refused():
    with pytest.raises(PartwiseError, match=r"got \(3, 4\)"):
        Tree(np.zeros((3, 4)))
    with pytest.raises(PartwiseError, match=r"must have shape \(3, 3, 3\)"):
        Tree(np.zeros((3, 3)), np.zeros((2, 2, 2)))
