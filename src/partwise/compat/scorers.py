"""Values for the `scoring` of scikit-learn's searches and cross-validation."""

from typing import Any

from partwise.compat import metrics

__all__ = ["flat_accuracy", "sequence_accuracy"]


def flat_accuracy(estimator: Any, X: Any, y: Any) -> float:
    """A scorer: the share of tokens that the estimator labels correctly."""
    return metrics.flat_accuracy_score(y, estimator.predict(X))


def sequence_accuracy(estimator: Any, X: Any, y: Any) -> float:
    """A scorer: the share of sentences that the estimator labels without a mistake."""
    return metrics.sequence_accuracy_score(y, estimator.predict(X))
