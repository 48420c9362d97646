import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from support import blanked, from_text, to_text

import partwise as pw

DISCRIMINATIVE = ["crf", "perceptron", "mira", "ssvm", "m3n", "searn"]


def lists(corpus):
    return [s.words for s in corpus], [s.column("upos") for s in corpus]


@pytest.fixture(scope="module")
def tagger(toy):
    return pw.Tagger().fit(*lists(toy))


@pytest.mark.parametrize(
    "options",
    [
        *({"learner": name} for name in [*DISCRIMINATIVE, "em"]),
        {"l2": 0.1},
        {"l1": 0.1},
        {"learner": "mira", "k": 3},
    ],
    ids=str,
)
def test_each_learner_tags_well_and_saves_the_same_file_twice(options, toy, toy_test, tmp_path):
    for name, jobs in (("a", 1), ("b", 2)):
        fitted = pw.Tagger(**options, n_jobs=jobs).fit(toy)
        fitted.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert fitted.score(toy_test) > 0.95
    assert pw.load(tmp_path / "a").predict(blanked(toy_test, "upos")) == fitted.predict(toy_test)


def test_a_corpus_and_its_lists_train_alike(tagger, toy, toy_test):
    assert lists(pw.Tagger().fit(toy).predict(toy_test))[1] == tagger.predict(lists(toy_test)[0])


def test_every_spelling_of_a_feature_is_the_same_feature():
    y = [["x", "y"], ["y", "x"]]
    spellings = [
        lambda word: {"w": word, "on": True, "off": False},
        lambda word: {"w": {word: 1.0}, "on": 1},
        lambda word: {"w": [word], "on": 1.0, "off": 0},
        lambda word: [f"w:{word}", "on"],
    ]
    inputs = [[[spell(word) for word in words] for words in ("ab", "ba")] for spell in spellings]
    fitted = pw.Tagger().fit(inputs[0], y)
    assert fitted.predict(inputs[0]) == y
    for other in inputs[1:]:
        assert fitted.predict_marginals(other) == fitted.predict_marginals(inputs[0])


def test_chains_of_length_one_are_multiclass_classification():
    from sklearn.datasets import load_iris

    X, y = load_iris(return_X_y=True)
    fitted = pw.Tagger(l2=0.1).fit(X[::2, None], y[::2, None])
    assert fitted.score(X[1::2, None], y[1::2, None]) > 0.93
    rows = [sparse.csr_array(row) for row in X[:, None]]
    assert fitted.predict(rows) == fitted.predict(X[:, None])


def test_k_best_probabilities_add_up_to_the_marginals(toy):
    fitted, words = pw.Tagger(iterations=1).fit(*lists(toy[:5])), [["the", "unheard"]]
    (found,) = fitted.predict_k_best(words, 10**6)
    ((_, (label, confidence)),) = fitted.predict(words, confidence=True)
    assert len(found) == len(fitted.classes_) ** 2
    assert [found[0][0]] == fitted.predict(words)
    assert sum(p for labels, p in found if labels[1] == label) == pytest.approx(confidence, 1e-4)
    assert fitted.predict_marginals(words)[0][1][label] == pytest.approx(confidence)


@pytest.mark.parametrize("learner", ["crf", "searn"])
def test_pins_are_kept_even_if_never_seen(learner, toy):
    fitted, words = pw.Tagger(learner=learner).fit(*lists(toy)), toy[0].words[:3]
    (labels,) = fitted.predict([words], keep=[["NEW", {"ADP", "ADV"}, None]])
    assert labels[0] == "NEW"
    assert labels[1] in ("ADP", "ADV")
    assert labels[2] in fitted.classes_


@pytest.mark.parametrize("learner", [*DISCRIMINATIVE, "em"])
def test_sets_of_labels_teach_what_they_share(learner):
    X, y = [["a", "b"], ["a", "c"]] * 10, [[{"P", "Q"}, "R"], [{"Q", "R"}, None]] * 10
    assert pw.Tagger(learner=learner).fit(X, y).predict([["a", "b"]]) == [["Q", "R"]]


@pytest.mark.parametrize("learner", ["crf", "ssvm", "m3n", "searn", "em"])
def test_the_heavier_sentence_wins(learner):
    for weights, winner in (([5, 1], "A"), ([1, 5], "B"), ([0, 1], "B")):
        fitted = pw.Tagger(learner=learner).fit([["x"]] * 2, [["A"], ["B"]], sample_weight=weights)
        assert fitted.predict([["x"]]) == [[winner]]


def test_a_weight_of_two_is_the_sentence_twice(toy):
    weighted = pw.Tagger(l2=1).fit(toy[:9], sample_weight=[2] * 3 + [1] * 6)
    assert weighted.objective_ == pytest.approx(
        pw.Tagger(l2=1).fit(toy[:9] + toy[:3]).objective_, 1e-4
    )


@pytest.mark.parametrize("learner", ["crf", "perceptron", "mira", "ssvm"])
def test_going_on_learns_new_labels_and_keeps_the_old(learner, toy, toy_test, tmp_path):
    pw.Tagger(learner=learner).fit(*lists(toy)).save(tmp_path / "model")
    X, y = [["wow", "!"]] * 20, [["INTJ", "BANG"]] * 20
    warm = pw.load(tmp_path / "model").set_params(warm_start=True).fit(X, y)
    for fitted in (warm, pw.load(tmp_path / "model").partial_fit(X, y)):
        assert fitted.predict(X[:1]) == y[:1]
        assert fitted.score(*lists(toy_test)) > 0.9


def test_dev_data_stops_training_and_keeps_the_best(toy, toy_test):
    X, y = lists(toy[:30])
    random = np.random.default_rng(0)
    noisy = [[tag if random.random() < 0.6 else "X" for tag in tags] for tags in y]
    stopped = pw.Tagger(iterations=40).fit(X, noisy, dev=lists(toy_test))
    assert stopped.n_iter_ < 40
    again = pw.Tagger(iterations=stopped.n_iter_).fit(X, noisy)
    assert stopped.predict(lists(toy_test)[0]) == again.predict(lists(toy_test)[0])


@pytest.mark.parametrize("learner", ["crf", "searn", "em"])
@pytest.mark.parametrize(
    ("scheme", "labels", "malformed"),
    [
        ("IOB2", "B-X I-X O B-X B-X", r"(\^|O) I"),
        ("IOB1", "I-X I-X O I-X B-X", r"(\^|O) B"),
        ("BIOES", "B-X I-X E-X O S-X", r"(\^|O|[ES]-X) [IE]|[BI]-X [BOS$]"),
    ],
)
def test_chunks_are_well_formed(learner, scheme, labels, malformed):
    import re

    fitted = pw.Tagger(learner=learner).fit([list("abcde")] * 9, [labels.split()] * 9)
    assert fitted.scheme_ == scheme
    for tags in fitted.predict(np.random.default_rng(0).choice(list("abcde"), (200, 3)).tolist()):
        assert not re.search(malformed, " ".join(["^", *tags, "$"]))


def test_own_templates_are_all_that_it_sees():
    X, y = [["a", "b", "c"], ["b", "a", "c"]] * 5, [["S", "A", "B"], ["S", "B", "A"]] * 5
    fitted = pw.Tagger(templates=["word[-1]"]).fit(X, y)
    assert fitted.predict([["b", "new"], ["a", "new"]]) == [["S", "B"], ["S", "A"]]


def test_a_column_file_gets_its_label_column_back():
    fitted = pw.Tagger().fit(from_text("a D B-NP\nb N I-NP\n\nc V O\n\n" * 5))
    for text in ("x D\ny N\n", "x D O\ny N _\n"):
        assert to_text(fitted.predict(from_text(text))) == "x D B-NP\ny N I-NP\n\n"


@pytest.mark.parametrize("learner", [*DISCRIMINATIVE, "em"])
def test_an_empty_sentence_and_a_single_label_work(learner):
    fitted = pw.Tagger(learner=learner).fit([[], ["a"], []], [[], ["X"], []])
    assert fitted.predict([["b", "c"], []]) == [["X", "X"], []]
    assert fitted.predict([]) == []


def test_a_hundred_thousand_tokens_in_one_sentence():
    X, y = [["a", "b"] * 50_000], [["A", "B"] * 50_000]
    assert pw.Tagger(iterations=3).fit(X, y).predict(X) == y


def test_scikit_learn_tools_work(tagger, toy):
    X, y = lists(toy)
    assert clone(tagger).get_params() == tagger.get_params()
    assert pickle.loads(pickle.dumps(tagger)).predict(X) == tagger.predict(X)
    assert cross_val_score(pw.Tagger(), X, y, cv=3).min() > 0.9
    assert cross_val_score(pw.Tagger(), toy, cv=3).min() > 0.9
    assert GridSearchCV(pw.Tagger(), {"l2": [1e4, 0.1]}, cv=2).fit(X, y).best_params_ == {"l2": 0.1}


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, [["a"], ["b"]], [["A"]], "X has 2 sentences and y has 1"),
        ({}, [["a"], ["b"]], [["A"], ["A", "B"]], r"X\[1\] has 1 tokens and y\[1\] has 2"),
        ({}, [[{"a": 1}, {"a": np.nan}]], [["A", "B"]], r"X\[0\]\[1\]: a feature is nan"),
        ({}, [np.array([[1], [np.inf]])], [["A", "B"]], r"X\[0\]\[1\]: a feature is inf"),
        ({}, [np.ones((1, 2)), np.ones((1, 3))], [["A"], ["B"]], r"X\[1\] must be .* \(1, 2\)"),
        ({}, [[{"a": None}]], [["A"]], r"X\[0\]\[0\]: a feature's value must be"),
        ({}, [["a", 3]], [["A", "B"]], r"X\[0\]\[1\]: expected a word"),
        ({}, ["a b"], [["A", "B"]], r"X\[0\] must be a sentence"),
        ({}, [["a"]], [[0.5]], r"y\[0\]\[0\]: a label is"),
        ({}, [], [], "no sentences to train on"),
        ({}, [["a"]], None, "there are no labels"),
        ({"learner": "svm"}, [["a"]], [["A"]], "learner must be one of"),
        ({"l2": -1}, [["a"]], [["A"]], "l2 must be at least 0"),
        ({"templates": ["wrd[0]"]}, [["a"]], [["A"]], "unknown property 'wrd'"),
    ],
)
def test_bad_input_says_where(options, X, y, message):
    with pytest.raises(pw.PartwiseError, match=message):
        pw.Tagger(**options).fit(X, y)


def test_an_option_of_another_learner_gets_a_warning(toy):
    with pytest.warns(pw.PartwiseWarning, match="l2 has no effect on the learner mira"):
        pw.Tagger(learner="mira", l2=1).fit(toy[:3])
