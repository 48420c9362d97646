"""The lattice and the factored chain, held against enumeration and finite differences."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from partwise.runtime.arrays import offsets_of
from partwise.structures.chain.factored import Beam, FactoredSpace, Known, LabelFactors
from partwise.structures.chain.lattice import Lattice

WIDTH = 8


def random_lattice(random):
    counts = random.integers(1, 4, random.integers(1, 6))
    is_linked = (random.random(len(counts)) < 0.7) & (np.arange(len(counts)) > 0)
    starts = offsets_of(counts)
    links = starts[-1] + offsets_of(counts * np.roll(counts, 1) * is_linked)
    paths = {}
    for path in itertools.product(*map(range, counts)):
        linked = np.flatnonzero(is_linked)
        pairs = [links[t] + path[t - 1] * counts[t] + path[t] for t in linked]
        paths[tuple(starts[:-1] + path)] = [*(starts[:-1] + path), *pairs]
    return Lattice(starts, links), random.normal(0, 2, links[-1]), paths


@pytest.mark.parametrize("seed", range(40))
def test_marginals_best_and_k_best_of_a_lattice(seed):
    lattice, scores, paths = random_lattice(np.random.default_rng(seed))
    totals = {path: scores[parts].sum() for path, parts in paths.items()}
    log_z, expected = logsumexp(list(totals.values())), np.zeros(len(scores))
    for path, parts in paths.items():
        expected[parts] += np.exp(totals[path] - log_z)
    found = lattice.marginals(scores)
    assert found[0] == pytest.approx(log_z)
    assert found[1] == pytest.approx(expected)
    ranked = sorted(totals, key=totals.get, reverse=True)[:5]
    assert tuple(lattice.best_path(scores)) == ranked[0]
    best = lattice.k_best_paths(scores, 5, 0, len(lattice.starts) - 1)
    assert [tuple(path) for path, _ in best] == ranked
    assert [p for _, p in best] == pytest.approx([np.exp(totals[each] - log_z) for each in ranked])


def random_chain(random, cost, beam):
    listed = [sorted(random.choice(6, random.integers(1, 4), replace=False)) for _ in range(5)]
    lanes = np.concatenate(listed).astype(np.int32)
    factors = LabelFactors(offsets_of(list(map(len, listed))), lanes, 4, WIDTH)
    known = Known(random.integers(0, 3, 4), np.array([0, 0, 1, 3]), np.array([2, 0, 4]), 5)
    scores = random.normal(0, 1, (factors.tied + 4) * WIDTH).astype(np.float32)
    return FactoredSpace(factors, beam, np.array([0, 3, 4]), known, cost), scores, listed, known


@pytest.mark.parametrize("cost", [0.0, 2.0, -np.inf])
@pytest.mark.parametrize("seed", range(8))
def test_marginals_of_a_factored_chain_that_prunes_nothing(seed, cost):
    space, scores, listed, known = random_chain(np.random.default_rng(seed), cost, Beam(5, 99.0))
    rows, totals = scores.reshape(-1, WIDTH).astype(float), []
    for path in itertools.product(range(5), repeat=4):
        total = sum(rows[4, y] + rows[5 + t, listed[y]].sum() for t, y in enumerate(path))
        for left, right in itertools.pairwise(path[:3]):
            total += sum(rows[a, b] for a in listed[left] for b in listed[right] if max(a, b) < 4)
        allowed = [[range(5), [2], [0, 4]][code] for code in known.codes]
        totals.append(total + sum(cost for y, a in zip(path, allowed, strict=True) if y not in a))
    log_z, marginals = space.marginals(scores)
    assert log_z == pytest.approx(logsumexp(totals), abs=1e-3)
    steps = 0.02 * np.eye(len(scores), dtype=np.float32)
    slopes = [
        (space.marginals(scores + h)[0] - space.marginals(scores - h)[0]) / 0.04 for h in steps
    ]
    assert marginals == pytest.approx(slopes, abs=3e-3)


@pytest.mark.parametrize("seed", range(8))
def test_the_beam_keeps_the_best_labels_within_its_margin(seed):
    space, scores, listed, _ = random_chain(np.random.default_rng(seed), 0.0, Beam(3, 1.5))
    (lattice, _, labels), rows = space.lattice(scores), scores.reshape(-1, WIDTH)
    for token, (start, stop) in enumerate(itertools.pairwise(lattice.starts)):
        local = np.array([rows[4, y] + rows[5 + token, listed[y]].sum() for y in range(5)])
        best = [y for y in np.argsort(-local)[:3] if local[y] >= local.max() - 1.5]
        assert list(labels[start:stop]) == best
