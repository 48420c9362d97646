"""The learners on small problems, against enumeration, finite differences and SciPy."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from partwise import PartwiseError
from partwise.data.labels import TokenLabels
from partwise.learners.constraints import solve
from partwise.learners.crf import BatchCrf, OnlineCrf, loss_and_gradient
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.learners.problem import Example, Problem
from partwise.linear.lbfgs import minimise
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.checkpoints import Memory
from partwise.stages.tagging.inputs import ARRAYS, Sequences, TokenFeatures
from partwise.structures.space import Space, total
from partwise.training.tagging.problem import TrainingData
from partwise.training.tagging.supervision import Supervision


def chains(seed, sentences=6, partial=False):
    """A problem of random real-valued features, and weights of zero for it."""
    random = np.random.default_rng(seed)
    X = [random.normal(size=(3, 2)) for _ in range(sentences)]
    y = random.integers(0, 3, (sentences, 3)).tolist()
    if partial:
        y[0][:2] = None, {0, 2}
    labels, weights = TokenLabels.of_lists(y, "y")[0], random.uniform(0.5, 2, sentences)
    reading = TokenFeatures(ARRAYS, width=2)
    given = Supervision.of([Sequences.of(X, "X")], labels, weights)
    data = TrainingData.of(given, reading, [0, 1, 2])
    return data.problem(data.informative()), np.zeros((3 + len(data.keys)) * data.width, "f4")


def every_structure(example):
    return [example.space.parts(np.array(path)) for path in product(range(3), repeat=3)]


@settings(max_examples=12)
@given(st.integers(0, 1000), st.booleans(), st.sampled_from([0.0, 1.5]))
def test_the_crf_gradient_matches_finite_differences(seed, partial, cost):
    problem, gradient = chains(seed, 1, partial)
    (example,) = problem.examples
    weights = np.random.default_rng(seed).normal(size=len(gradient)).astype(np.float32)
    example.sites.add(gradient, loss_and_gradient(example, weights, cost)[1], 1.0)
    slopes = [
        loss_and_gradient(example, weights + step, cost)[0]
        - loss_and_gradient(example, weights - step, cost)[0]
        for step in np.eye(len(weights), dtype=np.float32) * np.float32(0.01)
    ]
    np.testing.assert_allclose(np.array(slopes) / 0.02, gradient, atol=2e-3)


@given(st.integers(1, 5), st.integers(1, 4), st.sampled_from([0.1, 1, 100]), st.integers(0, 1000))
def test_the_small_programme_meets_the_conditions_for_an_optimum(size, rank, budget, seed):
    random = np.random.default_rng(seed)
    vectors, gains = random.normal(size=(size, rank)), random.normal(size=size)
    products, alphas = vectors @ vectors.T, np.zeros(size)
    solve(products, gains.copy(), alphas, budget)
    slopes = gains - products @ alphas
    assert alphas.min() >= 0
    assert alphas.sum() <= budget + 1e-9
    # A concave function rises no more than its tangent does, which is highest at a corner.
    assert budget * max(slopes.max(), 0) - slopes @ alphas <= 1e-5 * budget


def test_the_svm_and_m3n_reach_the_optimum_of_the_whole_programme():
    problem, zeros = chains(0)
    rows, losses, owners = [], [], []
    for number, example in enumerate(problem.examples):
        for parts in every_structure(example):
            amounts, row = np.zeros(example.sites.size, "f4"), zeros.copy()
            np.add.at(amounts, example.labels.gold, 1)
            np.add.at(amounts, parts, -1)
            example.sites.add(row, amounts, 1.0)
            rows.append(row), losses.append(example.labels.loss(parts)), owners.append(number)
    matrix, size = np.hstack([rows, np.eye(len(problem.examples))[owners]]), len(zeros)
    prices = 0.5 * np.array([example.weight for example in problem.examples])
    optimum = minimize(
        lambda x: (x[:size] @ x[:size] / 2 + prices @ x[size:], np.append(x[:size], prices)),
        np.append(zeros, np.full(len(prices), 3.0)),
        jac=True,
        constraints={"type": "ineq", "fun": lambda x: matrix @ x - losses, "jac": lambda x: matrix},
    ).fun
    for kind in (CuttingPlane, M3N):
        result, _ = kind(5000, c=0.5, tolerance=2e-3).train(problem, zeros.copy(), 0)
        assert result.objective == pytest.approx(optimum, rel=2.5e-3)
        assert result.objective - result.duality_gap <= optimum + 1e-4 <= result.objective + 2e-4


def test_one_mira_step_separates_all_k_rivals_and_no_further():
    problem, weights = chains(3, 1)
    (example,) = problem.examples
    next(Mira(k=27, c=1e6).passes(problem, weights, np.random.default_rng(0), Memory()))
    scores, gold = example.score(weights), example.labels.gold
    spare = [
        total(scores, gold) - total(scores, parts) - example.labels.loss(parts)
        for parts in every_structure(example)
        if (parts != gold).any()
    ]
    assert min(spare) == pytest.approx(0, abs=1e-3)


class TwoOfFour(Space):
    name = "a pair"

    def best(self, scores):
        return np.sort(np.argsort(-scores[:4], kind="stable")[:2])


class AllOrNothing:
    """A loss that is no sum over parts."""

    gold = np.array([2, 3])

    def penalised(self, scores, scale):
        return scores.copy()

    def loss(self, parts):
        return 0.0 if (parts == self.gold).all() else 5.0


PAIR = Example(TwoOfFour(), Sites(8, 0, np.arange(2), np.zeros(1, "i4"), ALL_ONES), AllOrNothing())


@pytest.mark.parametrize("learner", [Perceptron(), Mira(), CuttingPlane(), M3N()], ids=repr)
def test_a_structure_that_only_knows_best_trains_under_any_loss(learner):
    result, _ = learner.train(Problem([PAIR]), np.zeros(8, "f4"), 0)
    assert PAIR.space.best(PAIR.score(result.weights)).tolist() == [2, 3]


@pytest.mark.parametrize("learner", [OnlineCrf(), BatchCrf(), Mira(k=2)], ids=repr)
def test_a_learner_that_needs_more_is_refused_by_name(learner):
    with pytest.raises(PartwiseError, match=f"the learner {learner.name} needs .* a pair cannot"):
        learner.train(Problem([PAIR]), np.zeros(8, "f4"), 0)


def test_lbfgs_with_l1_finds_the_soft_threshold():
    centre = np.linspace(-3, 3, 13)
    *_, (point, _) = minimise(
        lambda x: ((x - centre) @ (x - centre) / 2, x - centre), np.ones(13), 1e-12, l1=1.2
    )
    np.testing.assert_allclose(point, np.sign(centre) * np.maximum(abs(centre) - 1.2, 0), atol=1e-6)
    assert (point == 0).sum() == 5
