from itertools import pairwise, product

import numpy as np
import pytest
from contract import Contract
from hypothesis import given
from hypothesis import strategies as st

from partwise import PartwiseError
from partwise.structures import Chain
from partwise.structures.chain.chain import ChainSpace
from partwise.structures.space import total


class TestChain(Contract):
    labels = 3

    def make(self, *scores):
        return Chain(*scores)

    def shapes(self, size):
        return [(size, self.labels), (self.labels, self.labels)]

    def structures(self, size):
        paths = product(range(self.labels), repeat=size)
        return {path: (list(enumerate(path)), list(pairwise(path))) for path in paths}

    def count(self, size):
        return self.labels**size


class TestChainWiderThanOneVector(TestChain):
    labels, sizes = 9, (1, 2, 3)


class TestChainOfOneLabel(TestChain):
    labels = 1


@given(st.integers(1, 20), st.sampled_from([0.5, 3, 40]), st.integers(0, 1000))
def test_the_quick_float32_path_agrees_with_the_exact_one(labels, scale, seed):
    space = ChainSpace(labels, np.array([0, 1, 1, 8, 50]))
    random = np.random.default_rng(seed)
    scores = random.normal(0, scale, (labels + 50) * space.width).astype(np.float32)
    exact = scores.astype(np.float64)
    (log_z, quick), (right_log_z, right) = space.marginals(scores), space.marginals(exact)
    assert log_z == pytest.approx(right_log_z, rel=1e-5, abs=1e-4)
    np.testing.assert_allclose(quick, right, atol=2e-4)
    assert total(exact, space.best(scores)) == pytest.approx(total(exact, space.best(exact)))


def test_a_hundred_thousand_tokens():
    unary = np.random.default_rng(0).normal(1000, 1, (100_000, 4))
    chain = Chain(unary, np.zeros((4, 4)))  # Without transitions, each position stands alone.
    shares = np.exp(unary - 1000)
    assert (chain.best() == unary.argmax(axis=1)).all()
    np.testing.assert_allclose(chain.marginals().labels, shares / shares.sum(1, keepdims=True))
    (first, _), (second, _) = chain.k_best(2)
    assert (first != second).sum() == 1
    assert chain.sample().shape == (1, 100_000)


def test_shapes_that_do_not_fit_are_refused():
    with pytest.raises(PartwiseError, match=r"got \(4, 2\) and \(3, 3\)"):
        Chain(np.zeros((4, 2)), np.zeros((3, 3)))
