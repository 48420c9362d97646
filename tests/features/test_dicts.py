"""Vectors as values in feature dicts."""

import numpy as np
import pytest

import partwise as pw
from partwise.features.dicts import dict_attributes, distinct_names
from partwise.runtime.hashing import hash_text


def by_name(items):
    names = distinct_names(items)
    name_of = dict(zip(hash_text(names).tolist(), names, strict=True))
    starts, keys, values = dict_attributes(items)
    pairs = list(zip(map(name_of.get, keys.tolist()), values.tolist(), strict=True))
    return [dict(pairs[starts[at] : starts[at + 1]]) for at in range(len(items))]


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.float16, np.float32])
def test_a_vector_gives_a_feature_for_each_component(kind):
    items = [
        {"v": kind([0.5, -2]), "w": "a", "u": kind([3])},
        {},
        {"w": ["b"], "v": kind([]), "next": {"v": kind([1, 0, 4]), "on": True}},
        ["c"],
        {"v": kind([7, 8])},
    ]
    assert by_name(items) == [
        {"w:a": 1, "v:0": 0.5, "v:1": -2, "u:0": 3},
        {},
        {"w:b": 1, "next:on": 1, "next:v:0": 1, "next:v:1": 0, "next:v:2": 4},
        {"c": 1},
        {"v:0": 7, "v:1": 8},
    ]
    assert len(items[0]) == 3  # The caller's dicts keep their vectors.


@pytest.mark.parametrize("options", [{}, {"l2": 0.1}, {"learner": "perceptron"}])
def test_a_tagger_learns_from_vectors_as_from_their_components(options, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(80, 4, 3))
    y = np.where(vectors[..., 0] > vectors[..., 2], "A", "B").tolist()
    X = [[{"bias": 1, "v": v} for v in each] for each in vectors]
    spelled = [[{"bias": 1, "v:0": a, "v:1": b, "v:2": c} for a, b, c in each] for each in vectors]
    pw.Tagger(**options).fit(X[:60], y[:60]).save(tmp_path / "model")
    fitted = pw.load(tmp_path / "model")
    assert fitted.score(X[60:], y[60:]) > 0.9
    same = pw.Tagger(**options).fit(spelled[:60], y[:60])
    assert fitted.predict_marginals(X) == same.predict_marginals(spelled)


@pytest.mark.parametrize(
    ("vector", "message"),
    [
        (np.ones((2, 2)), "a vector must hold only numbers, in one dimension"),
        ([1.0, "a"], "a vector must"),
        ([1.0, [2.0]], "a vector must"),
        ([1.0, None], "a vector must"),
        (np.array([1j]), "a vector must"),
        (["a", 1.0], "the name of a feature must be a string"),
        ([1.0, np.nan], "a feature is nan"),
        (np.array([1e300]), r"a feature is 1e\+300"),
    ],
)
def test_a_faulty_vector_is_refused_with_its_place(vector, message):
    X = [[{"v": [1.0]}], [{"v": [2.0]}, {"w": "a", "v": vector}]]
    with pytest.raises(pw.PartwiseError, match=rf"X\[1\]\[1\]: {message}"):
        pw.Tagger().fit(X, [["A"], ["A", "B"]])
