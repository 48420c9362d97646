import numpy as np
from scipy import stats

from partwise.runtime.hashing import mix, uniform


def test_draws_are_uniform_and_unrelated_along_and_across_streams():
    draws = np.array([[uniform(np.uint64(s), step) for step in range(60)] for s in range(60)])
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    for grid in (draws, draws.T):
        assert abs(np.corrcoef(grid[1:].ravel(), grid[:-1].ravel())[0, 1]) < 0.05


def test_mixing_keeps_small_pairs_apart():
    assert len({mix(np.uint64(mix(7, a)), b) for a in range(50) for b in range(50)}) == 2500
