"""A scikit-learn classifier as Searn's base classifier."""

from functools import lru_cache
from typing import Any

import numpy as np

from partwise.linear.index import FeatureIndex, look_up, slots_for
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Codes, Doubles, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.search.classifier import BIAS, ActionModel, BatchClassifier, Examples

# The score of an action that was never the best.
_NEVER = -1e6


class ScikitClassifier(BatchClassifier):
    """Each cheapest action becomes a sample, weighted by the mean regret of the worse actions.

    A linear classifier is copied into a `LinearModel`, and so runs compiled.
    """

    def __init__(self, estimator: Any, seed: int) -> None:
        super().__init__()
        if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
            raise PartwiseError(
                "classifier must be logistic, naive-bayes or a scikit-learn classifier, such as "
                f"LinearSVC(); got {estimator!r:.60}"
            )
        from sklearn.base import clone, is_classifier
        from sklearn.utils.validation import has_fit_parameter

        if not is_classifier(estimator):
            raise PartwiseError(f"{type(estimator).__name__} is not a classifier")
        if not has_fit_parameter(estimator, "sample_weight"):
            raise PartwiseError(f"the classifier {type(estimator).__name__} takes no sample_weight")
        self._estimator = clone(estimator)
        unseeded = [k for k, v in estimator.get_params().items() if v is None and _is_seed(k)]
        self._estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))

    def fit(self, examples: Examples) -> ActionModel:
        from sklearn.base import clone

        costs, actions, index = examples.costs, examples.costs.shape[1], FeatureIndex()
        index.add(np.array([BIAS]))
        worse = (costs > 0) & (costs < np.inf)
        regret = np.where(worse, costs, 0).sum(axis=1) / worse.sum(axis=1)
        chosen, labels = np.nonzero(targets := examples.targets(0.0))
        samples, weights = examples.take(chosen), targets[chosen, labels] * regret[chosen]
        rows, table = index.add(samples.keys), np.zeros((index.size, actions))
        table[0] = np.where(np.bincount(labels, minlength=actions), 1, _NEVER)
        if labels.min() < labels.max():
            matrix = _matrix(self._estimator, rows, samples.starts, index.size)
            fitted = clone(self._estimator).fit(matrix, labels, sample_weight=weights)
            if not has_coefficients(fitted):
                return _Opaque(index.keys, fitted, actions)
            # With two classes there is one row of weights, for the second.
            scored = fitted.classes_[-len(coefficients := np.atleast_2d(fitted.coef_)) :]
            table[:, scored] += coefficients.T
            table[0, scored] += fitted.intercept_
        return LinearModel.of(index.keys, table)


class _Opaque:
    """A non-linear classifier, which is called from Python at each state."""

    def __init__(self, keys: Keys, fitted: Any, actions: int) -> None:
        self.keys, self._fitted, self._actions = keys, fitted, actions

    def scorer(self) -> Any:
        slots = slots_for(self.keys)

        @lru_cache(1 << 16)
        def of_rows(packed: bytes) -> Doubles:
            rows, fitted = np.frombuffer(packed, np.int32).copy(), self._fitted
            matrix = _matrix(fitted, rows, np.array([0, len(rows)]), len(self.keys))
            scores = np.full(self._actions, _NEVER)
            if hasattr(fitted, "predict_proba"):
                scores[fitted.classes_] = np.log(fitted.predict_proba(matrix)[0] + 1e-9)
            else:
                scores[fitted.classes_] = fitted.classes_ == fitted.predict(matrix)[0]
            return scores

        return lambda keys: of_rows((rows := look_up(slots, keys))[rows >= 0].tobytes())


def has_coefficients(estimator: Any) -> bool:
    return any(kind.__name__ == "LinearClassifierMixin" for kind in type(estimator).__mro__)


def _is_seed(parameter: str) -> bool:
    return parameter.rpartition("__")[2] == "random_state"


def _matrix(estimator: Any, rows: Codes, starts: Ints, width: int) -> Any:
    from scipy.sparse import csr_matrix
    from sklearn.utils import get_tags

    matrix = csr_matrix((np.ones(len(rows)), rows, starts), (len(starts) - 1, width))
    matrix.sum_duplicates()
    return matrix if get_tags(estimator).input_tags.sparse else matrix.toarray()
