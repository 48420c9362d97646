import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from partwise.runtime.hashing import hash_joined, hash_text, mix, uniform


def test_draws_are_uniform_and_unrelated_along_and_across_streams():
    draws = np.array([[uniform(np.uint64(s), step) for step in range(60)] for s in range(60)])
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    for grid in (draws, draws.T):
        assert abs(np.corrcoef(grid[1:].ravel(), grid[:-1].ravel())[0, 1]) < 0.05


def test_mixing_keeps_small_pairs_apart():
    assert len({mix(np.uint64(mix(7, a)), b) for a in range(50) for b in range(50)}) == 2500


@given(st.lists(st.tuples(st.text("a\0é"), st.none() | st.text("b\0"))))
def test_joined_strings_hash_as_if_they_had_been_made(pairs):
    firsts, seconds = [a for a, _ in pairs], [b for _, b in pairs if b is not None]
    found = hash_joined(firsts, ":", seconds, np.array([b is not None for _, b in pairs], bool))
    whole = (a if b is None else f"{a}:{b}" for a, b in pairs)
    assert found.tolist() == [hash_text([each])[0] for each in whole]
