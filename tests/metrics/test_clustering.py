import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import v_measure_score
from sklearn.metrics.cluster import contingency_matrix

import partwise as pw


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 4)), min_size=1))
def test_it_agrees_with_scikit_learn(pairs):
    gold, predicted = map(list, zip(*pairs, strict=True))
    scores = pw.evaluate([gold], [predicted])
    assert scores["v_measure"] == pytest.approx(v_measure_score(gold, predicted), abs=1e-9)
    matched = np.sum(contingency_matrix(gold, predicted).max(axis=0))
    assert scores["many_to_one"] == pytest.approx(matched / len(gold))
