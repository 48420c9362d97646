import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import v_measure_score
from support import toy_topics

import partwise as pw
from partwise.experiments.equivalence import differences

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(3, size=90)
COUNTS = RANDOM.multinomial(40, RANDOM.dirichlet(np.full(30, 0.3), 3)[TRUTH])
TEXTS = [" ".join(f"W{word}," for word in np.repeat(np.arange(30), row)) for row in COUNTS]


@pytest.mark.parametrize("seed", range(3))
def test_searns_iterates_are_ems(seed):
    steps, gaps = np.array(differences(seed)).T
    assert gaps.max() < 1e-3 < steps[:3].min()
    assert gaps[0] < 1e-5


@pytest.mark.parametrize("learner", ["em", "searn"])
@pytest.mark.parametrize("X", [TEXTS, COUNTS, sparse.csr_array(COUNTS)], ids=type)
def test_it_finds_the_clusters(X, learner):
    clusterer = pw.Clusterer(n_clusters=3, learner=learner).fit(X)
    assert v_measure_score(TRUTH, clusterer.labels_) == pytest.approx(1)
    assert (clusterer.predict(X) == clusterer.labels_).all()


def test_probabilities_are_those_of_the_counts():
    clusterer = pw.Clusterer(n_clusters=3).fit(COUNTS)
    members = np.eye(3)[clusterer.labels_]
    prior, words = members.sum(axis=0) + 0.1, (members.T @ COUNTS + 0.1)[:, COUNTS.any(axis=0)]
    joint = prior * words[:, 0] / words.sum(axis=1)
    one_word = np.eye(30)[COUNTS.any(axis=0)][:1]
    assert clusterer.predict_proba(one_word)[0] == pytest.approx(joint / joint.sum(), abs=1e-3)


def test_short_texts_are_grouped_and_named_by_their_topics():
    rows = toy_topics(300, 0)
    texts = [row["text"].rpartition(" is ")[0] for row in rows]
    clusterer = pw.Clusterer(n_clusters=3).fit(texts)
    assert v_measure_score([row["topic"] for row in rows], clusterer.labels_) > 0.95
    names = [{word[3:] for word in words} for words in clusterer.top_words_]
    assert sorted(map(sorted, names)) == [["food"], ["sport"], ["travel"]]


def test_clusters_are_only_as_sure_as_they_are_stable():
    noise = np.random.default_rng(0).multinomial(200, np.full(30, 1 / 30), 90)
    real, made_up = (
        pw.Clusterer(n_clusters=3).fit(X).predict_proba(X).max(axis=1).mean()
        for X in (COUNTS, noise)
    )
    assert made_up < 0.75 < 0.95 < real


def test_fractions_count_as_words():
    clusters = pw.Clusterer(n_clusters=3).fit_predict(0.9 * (COUNTS > 0))
    assert v_measure_score(TRUTH, clusters) > 0.9


def test_copies_predict_alike(tmp_path):
    clusterer, new = pw.Clusterer(n_clusters=3).fit([*TEXTS, ""]), [*TEXTS[:5], "", "unseen"]
    clusterer.save(tmp_path / "model.pw")
    copies = pw.load(tmp_path / "model.pw"), pickle.loads(pickle.dumps(clusterer))
    for copy in (*copies, clone(clusterer).fit(TEXTS)):
        assert (copy.predict_proba(new) == clusterer.predict_proba(new)).all()
        assert copy.top_words_ == clusterer.top_words_
    assert len(clusterer.predict([])) == 0


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", "a list of documents"),
        (["a", "..."], "in 1 documents with words"),
        (["a", 3], r"X\[1\] must be a text"),
        ([{"children": [{"txt": "a"}]}], 'a string as "text"'),
        (-COUNTS, "negative"),
        (COUNTS * np.nan, r"X\[0\]: a feature is nan"),
    ],
)
def test_bad_input_is_explained(X, message):
    with pytest.raises(pw.PartwiseError, match=message):
        pw.Clusterer(n_clusters=2).fit(X)
