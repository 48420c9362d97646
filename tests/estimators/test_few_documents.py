"""A classifier whose labels are on whole documents: few of them, sets, and several columns."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from support import toy_topics

import partwise as pw
from partwise.features.latent import right_singular_vectors
from partwise.stages.classifying.sets import LabelTree
from partwise.training.classifying.logistic import AllOf, OneOf, Regression
from partwise.training.classifying.sets import objective_of, tree_of
from partwise.training.classifying.validation import splits_of

ROWS = toy_topics(400, 0)
TEXTS, TOPICS, MOODS = ([row[key] for row in ROWS] for key in ("text", "topic", "mood"))
SETS = [[topic] + ["happy"] * (mood == "glad") for topic, mood in zip(TOPICS, MOODS, strict=True)]


def check_gradient(objective, point, random):
    step = random.normal(size=len(point))
    up, down = (objective(point + size * step)[0] for size in (0.01, -0.01))
    assert objective(point)[1] @ step == pytest.approx((up - down) / 0.02, rel=0.01, abs=1e-3)


@pytest.mark.parametrize("kind", [OneOf, AllOf])
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_the_regressions_gradient(kind, classes):
    random = np.random.default_rng(classes)
    allowed = np.eye(classes, dtype=bool)[random.integers(classes, size=12)]
    allowed |= random.random(allowed.shape) < 0.3
    regression = Regression(sparse.csr_array(random.random((12, 5))), kind(allowed))
    objective = regression.objective(2.0, random.random(5), random.random((5, 1)))
    check_gradient(objective, random.normal(size=regression._weights.size), random)


def test_the_regression_finds_scikit_learns_optimum():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 4)).astype(np.float32), random.choice(3, 60, p=[0.6, 0.3, 0.1])
    regression = Regression(sparse.csr_array(X), OneOf(np.eye(3, dtype=bool)[y]))
    peer = LogisticRegression(C=2, class_weight="balanced", fit_intercept=False).fit(X, y)
    weights, _ = regression.fit(2.0, np.ones(4, np.float32), 100)
    np.testing.assert_allclose(weights, peer.coef_.T, atol=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_the_tree_of_labels_against_enumeration_and_differences(seed):
    random = np.random.default_rng(seed)
    gold, scores = random.random((6, 4)) < 0.5, random.normal(size=(6, 4))
    order, parents, _ = tree_of(gold)
    tree = LabelTree(order, parents, couplings := random.normal(size=4))
    every = np.array(list(product([0, 1], repeat=4)))
    links = (every[:, order[1:]] * every[:, order[parents[1:]]]) @ couplings[1:]
    expected = softmax(scores @ every.T + links, axis=1) @ every
    np.testing.assert_allclose(tree.marginals(scores), expected, atol=1e-6)
    check_gradient(objective_of(tree, scores, gold), random.normal(size=9), random)


def test_a_feature_that_all_rows_have_does_not_end_the_search_early():
    random = np.random.default_rng(0)
    words, y = random.integers(2000, size=20_000), np.zeros((20_000, 2), bool)
    y[np.arange(20_000), words % 2] = True
    rare = sparse.csr_array((np.full(20_000, 0.3), (np.arange(20_000), words)))
    X = sparse.hstack([random.normal(2, 1, (20_000, 10)), rare], "csr", np.float32)
    weights, _ = Regression(X, OneOf(y)).fit(10.0, np.ones(2010, np.float32), 150)
    assert np.mean((X @ weights).argmax(axis=1) == words % 2) > 0.99


def test_the_randomized_svd_finds_the_singular_vectors():
    random = np.random.default_rng(0)
    matrix = (random.normal(size=(50, 30)) * 0.7 ** np.arange(30)).astype(np.float32)
    found = right_singular_vectors(sparse.csr_array(matrix), 5, 0)
    np.testing.assert_allclose(abs(np.linalg.svd(matrix)[2][:5] @ found), np.eye(5), atol=1e-3)


def test_copies_of_a_text_stay_in_one_fold():
    texts = [str(at % 30) for at in range(90)]
    splits = splits_of(texts, 10, 0)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(90))
    for train, test in splits:
        assert not {texts[at] for at in train} & {texts[at] for at in test}


def test_unlabelled_texts_help_however_they_come():
    alone = pw.DocumentClassifier().fit(TEXTS[:9], TOPICS[:9])
    helped = pw.DocumentClassifier().fit(TEXTS[:9], TOPICS[:9], unlabeled=TEXTS[9:])
    blank = pw.DocumentClassifier().fit(TEXTS, TOPICS[:9] + [None] * 391)
    assert helped.score(TEXTS[9:], TOPICS[9:]) > alone.score(TEXTS[9:], TOPICS[9:]) + 0.15
    np.testing.assert_array_equal(helped.predict_proba(TEXTS), blank.predict_proba(TEXTS))


@pytest.mark.parametrize("are_sets", [False, True])
def test_the_estimate_and_the_confidences_tell_the_accuracy(are_sets):
    noisy = [TOPICS[at - 1] if at % 4 == 0 else topic for at, topic in enumerate(TOPICS)]
    y = (
        [[topic, *more] for topic, (_, *more) in zip(noisy, SETS, strict=True)]
        if are_sets
        else noisy
    )
    model = pw.DocumentClassifier(multi_label=are_sets).fit(TEXTS[:200], y[:200])
    accuracy = model.score(TEXTS[200:], y[200:])
    assert 0.5 < accuracy < 0.8
    confidences = [each for _, each in model.predict(TEXTS[200:], confidence=True)]
    assert np.mean(confidences) == pytest.approx(accuracy, abs=0.08)
    if not are_sets:
        assert model.validation_["document"]["score"] == pytest.approx(accuracy, abs=0.08)


def test_labels_that_the_texts_do_not_tell_get_a_warning_even_if_rows_repeat():
    y = np.random.default_rng(0).choice(["a", "b"], 60, p=[0.7, 0.3]).tolist()
    with pytest.warns(pw.PartwiseWarning, match="no better than the commonest label"):
        model = pw.DocumentClassifier().fit(TEXTS[:60] * 3, y * 3)
    assert model.validation_["document"]["baseline"] == pytest.approx(y.count("a") / 60)


def test_a_class_with_one_example_and_a_sheet_with_one_class():
    model = pw.DocumentClassifier().fit([*TEXTS[:60], "Zebras graze."], [*TOPICS[:60], "zoo"])
    assert model.predict(["Zebras graze."]).tolist() == ["zoo"]
    assert model.score(TEXTS[60:], TOPICS[60:]) > 0.8
    with pytest.warns(pw.PartwiseWarning, match="the only label is 'a'"):
        model = pw.DocumentClassifier().fit(TEXTS[:30], ["a"] * 30)
    assert model.predict(["Anything."]).tolist() == ["a"]


def test_a_dev_label_that_training_lacks_counts_as_wrong():
    dev = TEXTS[100:140], TOPICS[100:120] + ["new"] * 20
    with pytest.warns(pw.PartwiseWarning, match="no better"):
        model = pw.DocumentClassifier().fit(TEXTS[:100], TOPICS[:100], dev=dev)
    assert 0.4 < model.validation_["document"]["score"] <= 0.5


@pytest.mark.parametrize("written", ["#".join, ", ".join, "|".join, str, set, tuple])
def test_sets_are_the_same_however_they_are_written(written):
    models = [
        pw.DocumentClassifier(multi_label=True).fit(TEXTS[:100], y)
        for y in (SETS[:100], [written(each[::-1]) for each in SETS[:100]])
    ]
    assert models[0].predict(TEXTS[100:]) == models[1].predict(TEXTS[100:])
    assert models[0].score(TEXTS[100:], SETS[100:]) > 0.8


def test_each_column_gets_the_model_that_it_would_get_alone(tmp_path):
    pw.DocumentClassifier(label_columns=["topic", "mood"]).fit(ROWS[:80]).save(tmp_path / "m.pw")
    both = pw.load(tmp_path / "m.pw")
    for found, y in zip(both.predict_proba(TEXTS), (TOPICS, MOODS), strict=True):
        alone = pw.DocumentClassifier().fit(TEXTS[:80], y[:80])
        np.testing.assert_allclose(found, alone.predict_proba(TEXTS), atol=1e-6)
    (row,) = both.predict([{"text": TEXTS[99], "mood": "mine"}], keep=True)
    assert (row["topic"], row["mood"]) == (TOPICS[99], "mine")


def test_html_in_a_text_changes_nothing():
    marked = [f'<p class="{topic}">{text}</p>' for text, topic in zip(TEXTS, TOPICS, strict=True)]
    for kind in (pw.DocumentClassifier, lambda: pw.Clusterer(n_clusters=3)):
        plain, found = (kind().fit(X[:60], TOPICS[:60]).predict_proba(X) for X in (TEXTS, marked))
        np.testing.assert_array_equal(found, plain)


def test_the_number_of_threads_changes_nothing():
    one, two = (pw.DocumentClassifier(n_jobs=n).fit(TEXTS, TOPICS) for n in (1, 2))
    np.testing.assert_array_equal(one.predict_proba(TEXTS), two.predict_proba(TEXTS))


def test_a_comma_within_a_label_splits_it_on_neither_side():
    gold = [{"text": "a", "label": "Food, drink#Travel"}, {"text": "b", "label": "Travel"}]
    guess = [{"text": "a", "label": "Food, drink"}, {"text": "b", "label": "Travel"}]
    scores = pw.evaluate(gold, guess)
    assert (scores["precision"], scores["recall"]) == (1, pytest.approx(2 / 3))


def test_sets_of_labels_say_that_they_ignore_the_labels_of_sentences():
    rows = [{"label": [x], "children": [{"text": f"{x} {x}", "label": x}]} for x in "ababab"]
    with pytest.warns(pw.PartwiseWarning, match="not their sentences"):
        pw.DocumentClassifier(multi_label=True).fit(rows)
