"""scikit-learn's own checks. `check_estimator` skips estimators that take no matrix of numbers, so
the checks that need no data are called by name, and two estimators are given matrices.
"""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier, is_clusterer
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.utils import estimator_checks

import partwise as pw

ESTIMATORS = [getattr(pw, name) for name in pw.__all__ if hasattr(getattr(pw, name), "fit")]
WITHOUT_DATA = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
    "check_mixin_order",
    "check_do_not_raise_errors_in_init_or_set_params",
]
THINGS = ["lamp", "chair", "kettle", "radio", "case", "cable"]
TEXTS = [
    f"The {thing} is {word}." for word in ("bad", "awful", "good", "great") for thing in THINGS
]
LABELS = [0] * 12 + [1] * 12


class CountClusterer(pw.Clusterer):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.input_tags.positive_only = tags.input_tags.sparse = True
        return tags


class RowClassifier(pw.DocumentClassifier):
    """Reads each row of numbers as a text."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.input_tags.sparse = tags.no_validation = True
        return tags

    def predict(self, X):
        return super().predict(dense(X))

    def _nodes(self, X, name="X", **options):
        if name == "unlabeled":
            return super()._nodes([], **options)
        rows = [[" ".join(f"f{at}v{v * 2:.0f}" for at, v in enumerate(row))] for row in dense(X)]
        return super()._nodes(rows, **options)


def dense(X):
    return np.asarray(X.toarray() if hasattr(X, "toarray") else X, float)


NOT_FOR_CLUSTERS = {
    **dict.fromkeys(
        [
            "check_dont_overwrite_parameters",
            "check_methods_subset_invariance",
            "check_fit2d_1sample",
            "check_fit2d_1feature",
            "check_fit2d_predict1d",
        ],
        "it asks for one cluster, which is refused",
    ),
    **dict.fromkeys(
        [
            "check_n_features_in_after_fitting",
            "check_positive_only_tag_during_fit",
            "check_complex_data",
            "check_estimators_empty_data_messages",
            "check_estimators_nan_inf",
        ],
        "the input is refused, in other words than scikit-learn's",
    ),
    "check_dtype_object": "an array of objects is read as texts",
    "check_estimator_sparse_array": "it expects the probabilities of four classes",
    "check_estimator_sparse_matrix": "it expects the probabilities of four classes",
}


@pytest.mark.parametrize("check", WITHOUT_DATA)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_checks_that_need_no_data(estimator, check):
    getattr(estimator_checks, check)(estimator.__name__, estimator())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "exempt"),
    [(CountClusterer(n_clusters=2), NOT_FOR_CLUSTERS), (RowClassifier(), {})],
)
def test_the_checks_on_matrices(estimator, exempt):
    results = estimator_checks.check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {each["check_name"] for each in results if each["status"] == "failed"}
    assert failed - set(exempt) == set()
    assert sum(each["status"] == "passed" for each in results) > 20


def test_a_classifier_is_stratified_ranked_and_calibrated():
    model = pw.DocumentClassifier()
    assert (is_classifier(model), is_clusterer(pw.Clusterer())) == (True, True)
    assert cross_val_score(model, TEXTS, [0] * 6 + [1] * 6 + [2] * 6 + [3] * 6, cv=3).min() == 1
    assert cross_val_score(model, TEXTS, LABELS, cv=4, scoring="roc_auc").min() == 1
    calibrated = CalibratedClassifierCV(model, cv=4).fit(TEXTS, LABELS)
    assert calibrated.predict(["It is good.", "It is bad."]).tolist() == [1, 0]


@pytest.mark.parametrize(
    "y",
    [
        pd.DataFrame({"stars": [*LABELS[:-1], None]}),
        pd.Series([*LABELS[:-1], pd.NA], dtype="Int64", index=range(24, 0, -1)),
        np.array([*LABELS[:-1], np.nan])[:, None],
    ],
    ids=lambda y: type(y).__name__,
)
def test_labels_may_come_from_pandas_with_gaps(y):
    found, plain = (pw.DocumentClassifier().fit(TEXTS, each) for each in (y, [*LABELS[:-1], None]))
    assert list(map(repr, found.classes_.tolist())) == ["0", "1"]
    np.testing.assert_array_equal(found.predict_proba(TEXTS), plain.predict_proba(TEXTS))


def test_a_taggers_labels_may_too():
    y = pd.DataFrame({"tags": [["A", pd.NA], [np.nan, "B"]]})
    assert pw.Tagger().fit([["a", "b"]] * 2, y).predict([["a", "b"]]) == [["A", "B"]]


@pytest.mark.parametrize("y", [pd.DataFrame(np.eye(24)), np.eye(2, dtype=int)[LABELS]])
def test_several_columns_of_labels_are_refused(y):
    with pytest.raises(pw.PartwiseError, match=r"24 columns|got shape"):
        pw.DocumentClassifier().fit(TEXTS, y)


def test_an_untrained_model_raises_both_libraries_error():
    with pytest.raises(NotFittedError) as caught:
        pw.Tagger().predict([["a"]])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), pw.PartwiseError)
