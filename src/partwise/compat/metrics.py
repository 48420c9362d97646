"""Scores over tokens, from a list of labels for each sentence. `partwise.evaluate` scores spans."""

from operator import eq
from typing import Any

from partwise.compat.utils import flatten
from partwise.data.labels import as_lists, check_same_shape
from partwise.runtime.arrays import offsets_of
from partwise.runtime.errors import PartwiseError

__all__ = [
    "flat_accuracy_score",
    "flat_classification_report",
    "flat_f1_score",
    "flat_fbeta_score",
    "flat_precision_score",
    "flat_recall_score",
    "sequence_accuracy_score",
]


def flat_accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The share of tokens whose label is right."""
    return _share_equal(*map(flatten, _sentences(y_true, y_pred)))


def sequence_accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The share of sentences in which every label is right."""
    return _share_equal(*_sentences(y_true, y_pred))


def flat_precision_score(y_true: Any, y_pred: Any, **options: Any) -> Any:
    """scikit-learn's `precision_score` over all tokens."""
    return _over_tokens("precision_score", y_true, y_pred, **options)


def flat_recall_score(y_true: Any, y_pred: Any, **options: Any) -> Any:
    """scikit-learn's `recall_score` over all tokens."""
    return _over_tokens("recall_score", y_true, y_pred, **options)


def flat_f1_score(y_true: Any, y_pred: Any, **options: Any) -> Any:
    """scikit-learn's `f1_score` over all tokens."""
    return _over_tokens("f1_score", y_true, y_pred, **options)


def flat_fbeta_score(y_true: Any, y_pred: Any, beta: float, **options: Any) -> Any:
    """scikit-learn's `fbeta_score` over all tokens."""
    return _over_tokens("fbeta_score", y_true, y_pred, beta=beta, **options)


def flat_classification_report(y_true: Any, y_pred: Any, labels: Any = None, **options: Any) -> Any:
    """scikit-learn's `classification_report` over all tokens."""
    return _over_tokens("classification_report", y_true, y_pred, labels=labels, **options)


def _sentences(y_true: Any, y_pred: Any) -> tuple[list[Any], list[Any]]:
    gold = list(map(list, as_lists(y_true, "y_true", "labels")))
    guess = list(map(list, as_lists(y_pred, "y_pred", "labels")))
    offsets = (offsets_of(list(map(len, each))) for each in (gold, guess))
    check_same_shape(("y_true", "y_pred"), *offsets)
    return gold, guess


def _share_equal(gold: list[Any], guess: list[Any]) -> float:
    return float(sum(map(eq, gold, guess)) / max(len(gold), 1))


def _over_tokens(name: str, y_true: Any, y_pred: Any, **options: Any) -> Any:
    try:
        from sklearn import metrics
    except ImportError:
        raise PartwiseError(
            f"flat_{name} needs scikit-learn; run pip install scikit-learn, or score spans with "
            "partwise.evaluate"
        ) from None
    return getattr(metrics, name)(*map(flatten, _sentences(y_true, y_pred)), **options)
