from itertools import product
from math import prod

import numpy as np
import pytest
from contract import Contract, scores_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

import partwise as pw
from partwise.structures import FactorGraph

STATES = [2, 3, 2, 1, 3, 2]


class TestJunctionTree(Contract):
    inference, sizes = "junction-tree", (1, 2, 3, 5, 6)
    scopes = ((0,), (1, 0), (1, 2), (2, 0), (1,), (3, 4, 1), (4, 2), (5, 0, 4, 2))

    def own(self, size):
        return [scope for scope in self.scopes if max(scope) < size]

    def make(self, *scores):
        size = next(n for n in self.sizes if len(self.own(n)) == len(scores))
        factors = zip(self.own(size), scores, strict=True)
        return FactorGraph(STATES[:size], factors, inference=self.inference)

    def shapes(self, size):
        return [tuple(STATES[v] for v in scope) for scope in self.own(size)]

    def structures(self, size):
        return {
            labels: [[tuple(labels[v] for v in scope)] for scope in self.own(size)]
            for labels in product(*map(range, STATES[:size]))
        }

    def count(self, size):
        return prod(STATES[:size])


class TestBeliefPropagation(TestJunctionTree):
    inference, scopes = "belief-propagation", ((0,), (1, 0), (2,), (4, 1, 3), (1,), (5, 4))


def enumerated(states, factors):
    labellings = np.array(list(product(*map(range, states))))
    totals = sum(table[tuple(labellings[:, scope].T)] for scope, table in factors)
    chances = np.exp(totals - (log_z := logsumexp(totals)))
    variables = [np.bincount(own, chances, max(states)) for own in labellings.T]
    return dict(zip(map(tuple, labellings), totals, strict=True)), log_z, np.array(variables)


def problem(kind, seed, scale=1.0, scores="plain"):
    tables = scores_of(kind.shapes(6), scores, seed)
    return STATES, [(list(s), t * scale) for s, t in zip(kind.own(6), tables, strict=True)]


def grid(side, states, seed=0):
    edges, random = pw.grid_graph(np.zeros((side, side)))[1], np.random.default_rng(seed)
    own = (np.arange(side**2)[:, None], random.normal(size=(side**2, states)))
    return [states] * side**2, [own, (edges, random.normal(size=(len(edges), states, states)))]


@given(st.integers(0, 10**6))
def test_any_graph_against_enumeration(seed):
    random = np.random.default_rng(seed)
    states = random.integers(1, 4, 8)
    scopes = [random.choice(8, random.integers(1, 4), False) for _ in range(random.integers(1, 16))]
    factors = [(scope, random.normal(size=states[scope])) for scope in scopes]
    totals, log_z, variables = enumerated(states, factors)
    graph = FactorGraph(states, factors)
    assert graph.marginals().log_z == pytest.approx(log_z)
    np.testing.assert_allclose(graph.marginals().variables, variables, atol=1e-9)
    assert [s for _, s in graph.k_best(5)] == pytest.approx(sorted(totals.values())[::-1][:5])


def test_it_agrees_with_pyagrum():
    import pyagrum

    states, (own, (edges, tables)) = grid(5, 3)
    field = pyagrum.MarkovRandomField()
    for variable, count in enumerate(states):
        field.add(str(variable), count)
    for scope, table in [*zip(*own, strict=True), *zip(edges, tables, strict=True)]:
        factor = field.addFactor(names := list(map(str, scope)))
        for cell in np.ndindex(table.shape):
            factor[dict(zip(names, cell, strict=True))] = np.exp(table[cell])
    engine = pyagrum.ShaferShenoyMRFInference(field)
    theirs = [engine.posterior(str(variable)).toarray() for variable in range(len(states))]
    ours = FactorGraph(states, [own, (edges, tables)]).marginals().variables
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@given(st.sampled_from(["plain", "tied", "masked"]), st.integers(0, 10**6))
def test_loopy_is_exact_without_loops(kind, seed):
    states, factors = problem(TestBeliefPropagation(), seed, scores=kind)
    exact = FactorGraph(states, factors)
    graph = FactorGraph(states, factors, inference="loopy", tolerance=1e-12, damping=0)
    try:
        right, ((_, best),) = exact.marginals(), exact.k_best(1)
    except pw.PartwiseError:
        with pytest.raises(pw.PartwiseError, match="leaves no structure"):
            graph.best()
        return
    found = graph.marginals()
    assert found.log_z == pytest.approx(right.log_z)
    for ours, theirs in zip(found.factors, right.factors, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-8)
    labels = graph.best()
    assert sum(table[tuple(labels[scope])] for scope, table in factors) == pytest.approx(best)
    assert graph.converged


@pytest.mark.parametrize("inference", ["loopy", "mean-field", "gibbs"])
@pytest.mark.parametrize("seed", range(3))
def test_approximations_come_close_when_links_are_weak(inference, seed):
    states, factors = problem(TestJunctionTree(), seed, 0.15)
    totals, log_z, variables = enumerated(states, factors)
    graph = FactorGraph(states, factors, inference=inference)
    assert graph.converged is None
    found = graph.marginals()
    assert graph.converged
    np.testing.assert_allclose(found.variables, variables, atol=0.05)
    if inference == "gibbs":
        drawn = graph.sample(500, 0)
        np.testing.assert_allclose((drawn == 0).mean(axis=0), variables[:, 0], atol=0.09)
    else:
        assert found.log_z == pytest.approx(log_z, abs=0.2)
        assert inference == "loopy" or found.log_z < log_z
    assert totals[tuple(graph.best())] >= np.quantile(list(totals.values()), 0.9)
    with pytest.raises(pw.PartwiseError, match="cannot give"):
        graph.k_best(2)


@pytest.mark.parametrize("inference", ["loopy", "mean-field", "gibbs"])
def test_approximations_say_when_they_have_not_converged_and_obey_masks(inference):
    states, (own, links) = grid(6, 3)
    own[1][::2, 0] = -np.inf
    graph = FactorGraph(states, [own, links], inference=inference, sweeps=2)
    assert not graph.marginals().variables[::2, 0].any()
    assert graph.converged is False
    assert graph.best()[::2].all()


def test_auto_says_what_it_chose():
    star = [2] * 50_000, [(np.arange(1, 50_000)[:, None] * [0, 1], np.eye(2))]
    chosen = [FactorGraph(*each).inference for each in (star, grid(10, 3), grid(40, 3))]
    assert chosen == ["belief-propagation", "junction-tree", "loopy"]
    assert FactorGraph(*star).marginals().factors[0].sum() == pytest.approx(49_999)


@pytest.mark.parametrize(
    ("arguments", "inference", "message"),
    [
        (grid(40, 3), "junction-tree", '100,000,000 cells.*"loopy"'),
        (grid(2, 2), "belief-propagation", "has loops"),
        (([2, 0], []), "auto", "states must"),
        (([2], [([1], [0, 0])]), "auto", r"factors\[0\]: there is no variable 1"),
        (([2], [([0, 0], np.eye(2))]), "auto", "one variable twice"),
        (([2, 3], [([0, 1], np.eye(2))]), "auto", r"have \[2, 3\] states.*\(2, 2\)"),
        (([2, 2], [([0, 1], [0, 0])]), "auto", "the shape"),
        (([2], [3]), "auto", "must be a pair"),
    ],
)
def test_bad_input(arguments, inference, message):
    with pytest.raises(pw.PartwiseError, match=message):
        FactorGraph(*arguments, inference=inference)
