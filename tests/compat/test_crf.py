"""`partwise.compat`, held against python-crfsuite and driven by scikit-learn."""

import pickle
import subprocess
import sys

import joblib
import numpy as np
import pycrfsuite
import pytest
import scipy.stats
from sklearn import metrics as scikit_metrics
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import (
    GridSearchCV,
    RandomizedSearchCV,
    cross_val_predict,
    cross_val_score,
)

import partwise as pw
from partwise.compat import CRF, metrics, scorers
from partwise.compat.utils import flatten

PEERS_NAMES = {
    "min_freq": "feature.minfreq",
    "all_possible_states": "feature.possible_states",
    "all_possible_transitions": "feature.possible_transitions",
}


@pytest.fixture(scope="module")
def data(toy):
    X = [[{"end": w[-2:], "size": len(w) / 4, "n": {"a": "a" in w}} for w in s.words] for s in toy]
    return X, [sentence.column("upos") for sentence in toy]


@pytest.fixture(scope="module")
def fitted(data):
    return CRF(c1=0.1, c2=0.1).fit(*data)


@pytest.fixture
def peer(tmp_path):
    def train(X, y, algorithm="lbfgs", **settings):
        settings = {PEERS_NAMES.get(name, name): value for name, value in settings.items()}
        trainer = pycrfsuite.Trainer(algorithm, settings, verbose=False)
        for pair in zip(X, y, strict=True):
            trainer.append(*pair)
        trainer.train(str(tmp_path / "peer"))
        (tagger := pycrfsuite.Tagger()).open(str(tmp_path / "peer"))
        return tagger

    return train


def assert_close(ours, theirs, tolerance=0.02):
    """A weight that one side lacks is zero there."""
    keys = [*ours, *theirs]
    values = ([each.get(key, 0) for key in keys] for each in (ours, theirs))
    np.testing.assert_allclose(*values, atol=tolerance)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"c1": 0.1, "c2": 0.1, "all_possible_transitions": True},
        {"all_possible_states": True},
        {"min_freq": 5},
        {"min_freq": 2, "all_possible_states": True, "all_possible_transitions": True},
        {"num_memories": 3, "period": 5, "delta": 1e-7, "epsilon": 1e-6},
    ],
    ids=str,
)
def test_weights_and_predictions_are_crfsuites(settings, data, peer):
    X, y = data
    ours, theirs = CRF(**settings).fit(X[:100], y[:100]), peer(X[:100], y[:100], **settings)
    info = theirs.info()
    assert_close(ours.state_features_, info.state_features)
    assert_close(ours.transition_features_, info.transitions)
    if "c1" not in settings:  # An L1 penalty leaves a few tiny weights on one side only.
        assert ours.state_features_.keys() == info.state_features.keys()
        assert ours.transition_features_.keys() == info.transitions.keys()
        assert ours.attributes_ == sorted(info.attributes, key=lambda a: int(info.attributes[a]))
    assert (ours.classes_, ours.num_attributes_) == (theirs.labels(), len(ours.attributes_))
    assert ours.predict(X[100:]).tolist() == list(map(theirs.tag, X[100:]))
    theirs.set(X[-1])
    for at, token in enumerate(ours.predict_marginals_single(X[-1])):
        assert list(token) == ours.classes_
        assert token == pytest.approx({k: theirs.marginal(k, at) for k in token}, abs=0.005)


def test_l2sgd_reaches_the_weights_that_crfsuites_approaches(data, peer):
    theirs = peer(*data, "l2sgd", c2=2.0).info().state_features
    assert_close(CRF("l2sgd", c2=2.0).fit(*data).state_features_, theirs, 0.1)


@pytest.mark.parametrize("algorithm", ["ap", "passive-aggressive"])
def test_online_algorithms_change_only_the_weights_that_crfsuite_has(algorithm, data, peer):
    ours = CRF(algorithm, max_iterations=10, min_freq=3).fit(*data)
    allowed = peer(*data, min_freq=3).info()
    assert ours.state_features_.keys() <= allowed.state_features.keys()
    assert ours.transition_features_.keys() <= allowed.transitions.keys()
    theirs = peer(*data, algorithm, max_iterations=10, min_freq=3)
    accuracy = metrics.flat_accuracy_score(data[1], list(map(theirs.tag, data[0])))
    assert ours.score(*data) > accuracy - 0.02
    everything = CRF(algorithm, max_iterations=10, all_possible_states=True).fit(*data)
    assert everything.state_features_.keys() - peer(*data).info().state_features.keys()


def test_c_caps_the_steps_of_pa_unless_its_type_is_0(data):
    def largest(**settings):
        return max(CRF("pa", max_iterations=1, **settings).fit(*data).state_features_.values())

    assert largest(c=1e-4) < 0.1 < largest(pa_type=0)


@pytest.mark.parametrize("settings", [{"epsilon": 1}, {"delta": 0.5}, {"max_iterations": 3}])
def test_each_rule_for_stopping_ends_lbfgs_sooner(settings, data):
    short, full = (CRF(**each).fit(*data).training_log_ for each in (settings, {}))
    assert len(short.iterations) < len(full.iterations)
    assert short.last_iteration["loss"] > full.last_iteration["loss"]


def test_negative_values_keep_the_weights_that_crfsuite_drops(peer):
    vectors = np.random.default_rng(0).normal(size=(40, 3, 2))
    y = np.where(vectors[..., 0] > 0, "up", "down").tolist()
    X = [[{"v": v} for v in each] for each in vectors]
    spelled = [[{"v": {"0": a, "1": b}} for a, b in each] for each in vectors]
    assert ("v:0", "down") not in peer(spelled, y).info().state_features
    ours = CRF().fit(X, y).state_features_
    assert ours["v:0", "down"] < -1
    assert_close(ours, peer(spelled, y, min_freq=-1e9).info().state_features)
    assert CRF(min_freq=10).fit(X, y).state_features_ == ours


def test_chunk_labels_are_neither_checked_nor_forced_into_a_scheme():
    X, y = [[["a"], ["b"], ["c"]]] * 3, [["B-X", "I-X", "O"]] * 3
    assert CRF(c2=0.01).fit(X, y).predict_single([["b"]]) == ["I-X"]
    assert CRF().fit(X, [["B-X", "I-X", "other"]] * 3).classes_ == ["B-X", "I-X", "other"]


def test_tokens_may_be_tuples_or_item_sequences_and_sentences_empty():
    X, y = [[["a", "b"], ["c"]], [], [["c"], []]], [["A", "B"], [], ["B", "A"]]
    right = CRF().fit(X, y).state_features_
    for convert in (pycrfsuite.ItemSequence, lambda tokens: tuple(map(tuple, tokens))):
        crf = CRF().fit(map(convert, X), iter(y))
        assert crf.state_features_ == right
        assert crf.predict(list(map(convert, X))).tolist() == y
    assert (crf.predict([]).shape, crf.predict_single([])) == ((0,), [])


@pytest.mark.parametrize("algorithm", ["lbfgs", "ap", "pa"])
def test_a_model_without_weights_still_predicts(algorithm):
    crf = CRF(algorithm, min_freq=9).fit([[["a"], ["b"]]], [["A", "B"]])
    assert (crf.state_features_, crf.transition_features_, crf.attributes_) == ({}, {}, [])
    assert crf.predict_marginals_single([["a"]]) == [pytest.approx({"A": 0.5, "B": 0.5})]


def test_dev_data_is_reported_and_changes_nothing(data, fitted, capsys):
    dev = data[0][:20], data[1][:20]
    crf = clone(fitted).set_params(verbose=True).fit(*data, X_dev=dev[0], y_dev=dev[1])
    assert crf.state_features_ == fitted.state_features_
    assert crf.training_log_.last_iteration["item_accuracy_float"] == crf.score(*dev)
    assert "iteration 2: loss" in capsys.readouterr().err
    with pytest.raises(pw.PartwiseError, match="pass both"):
        crf.fit(*data, X_dev=dev[0])


def test_pickle_and_joblib_keep_the_names(data, fitted, tmp_path):
    joblib.dump(fitted, tmp_path / "crf")
    for copy in (pickle.loads(pickle.dumps(fitted)), joblib.load(tmp_path / "crf")):
        assert copy.state_features_ == fitted.state_features_
        assert copy.predict(data[0]).tolist() == fitted.predict(data[0]).tolist()
        assert repr(copy) == "CRF(c1=0.1, c2=0.1)"


def test_a_second_fit_replaces_the_first(data):
    assert len((crf := CRF().fit(*data)).state_features_) > 2
    assert set(crf.fit([[["a"], ["b"]]], [["A", "B"]]).state_features_) == {("a", "A"), ("b", "B")}


def test_model_filename_is_written_and_read(data, tmp_path):
    crf = CRF(model_filename=(path := tmp_path / "model")).fit(*data)
    again, right = CRF(model_filename=str(path)), crf.predict(data[0]).tolist()
    assert again.predict(data[0]).tolist() == pw.load(path).predict(data[0]) == right
    assert again.transition_features_ == crf.transition_features_
    assert crf.size_ == again.size_ == path.stat().st_size
    with pytest.raises(pw.PartwiseError, match="pickle or joblib"):
        _ = again.state_features_
    pw.Tagger().fit([["a", "b"]], [["A", "B"]]).save(path)
    with pytest.raises(pw.PartwiseError, match=r"open it with partwise\.load"):
        CRF(model_filename=path).predict(data[0])


def test_a_file_of_crfsuite_is_neither_read_nor_replaced(data, peer, tmp_path):
    peer(*data)
    crf = CRF(model_filename=tmp_path / "peer")
    with pytest.raises(pw.PartwiseError, match="partwise cannot read; train again"):
        crf.predict(data[0])
    with pytest.raises(pw.PartwiseError, match="choose another model_filename"):
        crf.fit(*data)
    assert (tmp_path / "peer").read_bytes()[:4] == b"lCRF"


def test_before_fit_the_attributes_are_none(fitted):
    crf = clone(fitted)
    assert crf.get_params() == fitted.get_params()
    assert {getattr(crf, name) for name in dir(crf) if name[0] != "_" == name[-1]} == {None}
    with pytest.raises(NotFittedError, match="call fit first"):
        crf.predict([[{}]])
    with pytest.raises(pw.PartwiseError, match="a parameter of CRF must be one of"):
        crf.set_params(l1=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"linesearch": "Backtracking"}, "linesearch has no effect"),
        ({"max_linesearch": 5}, "max_linesearch has no effect"),
        ({"keep_tempfiles": True}, "keep_tempfiles has no effect"),
        ({"algorithm": "l2sgd", "calibration_eta": 0.2}, "calibration_eta has no effect"),
        ({"algorithm": "l2sgd", "max_iterations": 2}, "has not converged"),
        ({"algorithm": "ap", "epsilon": 0.1}, "epsilon has no effect"),
        ({"algorithm": "pa", "pa_type": 2}, "pa_type=2 has no effect"),
        ({"algorithm": "pa", "pa_type": 0, "c": 2}, "c has no effect"),
        ({"algorithm": "pa", "averaging": False}, "averaging=False has no effect"),
        ({"algorithm": "pa", "error_sensitive": False}, "error_sensitive=False has no effect"),
        ({"algorithm": "arow", "variance": 2, "gamma": 2}, "has no AROW"),
    ],
)
def test_what_partwise_lacks_gets_a_warning(settings, message, data):
    with pytest.warns(pw.PartwiseWarning, match=message):
        CRF(**settings).fit(data[0][:5], data[1][:5])


@pytest.mark.parametrize(
    ("settings", "X", "y", "message"),
    [
        ({"algorithm": "sgd"}, [[["a"]]], [["A"]], "algorithm must be one of lbfgs"),
        ({"algorithm": "ap", "c2": 1}, [[["a"]]], [["A"]], "remove it, or choose lbfgs or l2sgd"),
        ({"c1": -1}, [[["a"]]], [["A"]], "c1 must be at least 0"),
        ({"min_freq": "2"}, [[["a"]]], [["A"]], "min_freq must be"),
        ({"period": 0}, [[["a"]]], [["A"]], "period must be a whole number"),
        ({"trainer_cls": object}, [[["a"]]], [["A"]], "read training_log_"),
        ({}, [["a"]], [["A"]], r"X\[0\]\[0\] must be a feature dict"),
        ({}, [[[0.5]]], [["A"]], r"for words or matrices, use partwise\.Tagger"),
        ({}, [[["a"], ["b"]]], [["A", None]], r"X\[0\]\[1\] needs exactly one label"),
        ({}, [[["a"], ["b"]]], [["A"]], r"X\[0\] has 2 tokens"),
        ({}, [], [], "X has no tokens"),
        ({}, [[[]] * 2001], [list(range(2001))], "at most 2,000"),
    ],
)
def test_mistakes_are_refused(settings, X, y, message):
    with pytest.raises(pw.PartwiseError, match=message):
        CRF(**settings).fit(X, y)


@pytest.mark.parametrize("cut", [0, 30, 60], ids=["ragged", "one even fold", "even"])
def test_cross_validation_takes_sentences_of_any_lengths(cut, data):
    X, y = ([s[:2] for s in each[:cut]] + each[cut:60] for each in data)
    first = CRF().fit(X[30:], y[30:])
    assert cross_val_predict(CRF(), X, y, cv=2)[:30].tolist() == first.predict(X[:30]).tolist()
    for scoring in (None, scorers.flat_accuracy):
        assert cross_val_score(CRF(), X, y, cv=2, scoring=scoring)[0] == first.score(X[:30], y[:30])
    right = metrics.sequence_accuracy_score(y[:30], first.predict(X[:30]))
    assert cross_val_score(CRF(), X, y, cv=2, scoring=scorers.sequence_accuracy)[0] == right


def test_the_tutorials_searches_find_the_better_penalty(data, fitted):
    labels = [label for label in fitted.classes_ if label != "NOUN"]
    f1 = scikit_metrics.make_scorer(metrics.flat_f1_score, average="weighted", labels=labels)
    crf, shared = CRF(max_iterations=20), {"cv": 2, "scoring": f1, "error_score": "raise"}
    grid = GridSearchCV(crf, {"c2": [1000, 0.1]}, **shared).fit(*data)
    assert grid.best_params_ == {"c2": 0.1}
    space = {"c1": scipy.stats.expon(scale=0.5), "c2": scipy.stats.expon(scale=0.05)}
    search = RandomizedSearchCV(crf, space, n_iter=2, random_state=0, **shared).fit(*data)
    assert search.best_score_ > 0.8
    assert search.best_estimator_.size_ > 0
    assert search.predict(data[0]).shape == (len(data[0]),)


def test_flat_metrics_are_scikit_learns_over_all_tokens():
    gold, guess = [["A", "B"], ["B", "O"], ["A", "A"]], [["A", "B"], ["A", "B"], ["O", "A"]]
    averaged = {"average": "weighted", "labels": ["A", "B"]}
    for name, options in {
        "accuracy_score": {},
        "precision_score": averaged,
        "recall_score": averaged,
        "f1_score": averaged,
        "fbeta_score": averaged | {"beta": 2},
        "classification_report": {"labels": ["B", "A"], "digits": 3},
    }.items():
        right = getattr(scikit_metrics, name)(flatten(gold), flatten(guess), **options)
        assert getattr(metrics, f"flat_{name}")(gold, guess, **options) == right
    assert metrics.sequence_accuracy_score(gold, np.array(guess, object)) == 1 / 3
    with pytest.raises(pw.PartwiseError, match=r"y_true\[0\] has 2 tokens and y_pred\[0\] has 1"):
        metrics.flat_accuracy_score([["A", "B"], ["B"]], [["A"], ["B", "B"]])


def test_only_the_flat_metrics_need_scikit_learn():
    program = """
import sys
sys.modules["sklearn"] = None
import partwise.compat as sklearn_crfsuite
assert "partwise.learners" not in sys.modules
X, y = [[["a"], ["b"]]], [["A", "B"]]
crf = sklearn_crfsuite.CRF().fit(X, y)
print(crf.score(X, y), sklearn_crfsuite.scorers.sequence_accuracy(crf, X, y))
sklearn_crfsuite.metrics.flat_f1_score(y, y)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "1.0 1.0\n"
    assert "flat_f1_score needs scikit-learn; run pip install" in done.stderr
