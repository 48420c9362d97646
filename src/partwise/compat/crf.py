"""`CRF`: sklearn-crfsuite's estimator, over a `Tagger`."""

import inspect
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from partwise.compat.fitted import FittedCrf, TrainingLog, is_crfsuite_file
from partwise.compat.inputs import feature_lists
from partwise.compat.metrics import flat_accuracy_score
from partwise.data.values import Label
from partwise.estimators.base import not_fitted
from partwise.estimators.tagger import Tagger
from partwise.runtime import progress
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError, check_choice


@dataclass(eq=False, repr=False)
class CRF:
    """A linear-chain CRF over feature dicts, with sklearn-crfsuite's parameters and methods.

    None stands for CRFsuite's default. A parameter of another algorithm is refused, and one that
    has no effect here gets a warning; [the manual](from-crfsuite.md) lists the differences. The
    fitted attributes are None before `fit`. Save it with pickle or joblib.

    Parameters:
        algorithm: "lbfgs" (the default), "l2sgd", "ap", "pa", or "arow", which trains as "pa".
        min_freq: A pair of an attribute and a label, or of two labels, gets a weight only if its
            absolute values in the training data add up to this.
        all_possible_states, all_possible_transitions: Also give weights to pairs that never occur.
        c1, c2: The L1 and L2 penalties; 0 and 1 by default.
        max_iterations: By default L-BFGS runs until it converges, and the others make 100 passes.
        num_memories: How many earlier steps L-BFGS remembers; 6 by default.
        epsilon, period, delta: L-BFGS stops when the gradient's norm is below `epsilon` (1e-5) of
            the weights', or `period` (10) iterations lower the loss by less than `delta` (1e-5).
        pa_type, c: For "pa": type 1 caps each step at `c` (1), and type 0 does not.
        verbose: Report each iteration on standard error.
        model_filename: `fit` writes a partwise model there, and an unfitted CRF reads it.
    """

    algorithm: str | None = None
    min_freq: float | None = None
    all_possible_states: bool | None = None
    all_possible_transitions: bool | None = None
    c1: float | None = None
    c2: float | None = None
    max_iterations: int | None = None
    num_memories: int | None = None
    epsilon: float | None = None
    period: int | None = None
    delta: float | None = None
    linesearch: str | None = None
    max_linesearch: int | None = None
    calibration_eta: float | None = None
    calibration_rate: float | None = None
    calibration_samples: int | None = None
    calibration_candidates: int | None = None
    calibration_max_trials: int | None = None
    pa_type: int | None = None
    c: float | None = None
    error_sensitive: bool | None = None
    averaging: bool | None = None
    variance: float | None = None
    gamma: float | None = None
    verbose: bool = False
    model_filename: str | os.PathLike[str] | None = None
    keep_tempfiles: bool = False
    trainer_cls: Any = None

    def __post_init__(self) -> None:
        self._fitted: FittedCrf | None = None

    def fit(self, X: Any, y: Any, X_dev: Any = None, y_dev: Any = None) -> Self:
        """Train on one thread. Dev data is scored in `training_log_`, and changes no weight."""
        from partwise.compat.settings import CrfSettings
        from partwise.compat.training import train_crf
        from partwise.runtime.shards import running

        if (X_dev is None) != (y_dev is None):
            raise PartwiseError("dev data needs both X_dev and y_dev; pass both, or neither")
        settings, path = CrfSettings.of(vars(self)), self.model_filename
        if path is not None and is_crfsuite_file(path):
            raise PartwiseError(
                f"{path}: fit would replace this model of CRFsuite by one that CRFsuite cannot "
                "read; delete it, or choose another model_filename"
            )
        with progress.shown(self.verbose), running(1):
            self._fitted = train_crf(settings, X, y, X_dev, y_dev)
        if path is not None:
            self._fitted.tagger.save(path)
        return self

    def predict(self, X: Any) -> Array:
        """A one-dimensional array that holds a list of labels for each sentence."""
        return _array_of(self._required().tagger.predict(feature_lists(X, "X")))

    def predict_single(self, xseq: Any) -> list[Label]:
        """The labels of one sentence."""
        return list(self.predict([xseq])[0])

    def predict_marginals(self, X: Any) -> Array:
        """For each sentence, a list that has for each token the probability of every label."""
        fitted = self._required()
        found, order = fitted.tagger.predict_marginals(feature_lists(X, "X")), fitted.labels
        return _array_of([[{k: token[k] for k in order} for token in each] for each in found])

    def predict_marginals_single(self, xseq: Any) -> list[dict[Label, float]]:
        """For each token of one sentence, the probability of every label."""
        return list(self.predict_marginals([xseq])[0])

    def score(self, X: Any, y: Any) -> float:
        """The share of tokens that are labelled correctly."""
        return flat_accuracy_score(y, self.predict(X))

    @property
    def classes_(self) -> list[Label] | None:
        """The labels, in the order of their first appearance in training."""
        return list(fitted.labels) if (fitted := self._model()) else None

    @property
    def attributes_(self) -> list[str] | None:
        """The attributes, such as `word:the`, that have a weight other than zero."""
        return list(fitted.attributes) if (fitted := self._model()) else None

    @property
    def num_attributes_(self) -> int | None:
        """How many attributes have a weight other than zero."""
        return len(fitted.model.features.keys) if (fitted := self._model()) else None

    @property
    def state_features_(self) -> dict[tuple[str, Label], float] | None:
        """`{(attribute, label): weight}`, without the zeros."""
        return fitted.state_features if (fitted := self._model()) else None

    @property
    def transition_features_(self) -> dict[tuple[Label, Label], float] | None:
        """`{(label, next label): weight}`, without the zeros."""
        return fitted.transition_features if (fitted := self._model()) else None

    @property
    def size_(self) -> int | None:
        """The bytes of the model's file."""
        return fitted.size if (fitted := self._model()) else None

    @property
    def tagger_(self) -> Tagger | None:
        """The `partwise.Tagger` that makes the predictions."""
        return fitted.tagger if (fitted := self._model()) else None

    @property
    def training_log_(self) -> TrainingLog | None:
        """Its `iterations` have a dict each, and `last_iteration` is the last of those."""
        return self._fitted.log if self._fitted else None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._parameters()}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            check_choice("a parameter of CRF", name, self.get_params())
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        given = [k for k, default in self._parameters().items() if getattr(self, k) != default]
        return f"{type(self).__name__}({', '.join(f'{k}={getattr(self, k)!r}' for k in given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._model() is not None

    def __sklearn_tags__(self) -> Any:
        return Tagger().__sklearn_tags__()

    @classmethod
    def _parameters(cls) -> dict[str, Any]:
        """With their defaults. As in scikit-learn, a subclass has those of its own `__init__`."""
        found = inspect.signature(cls).parameters.values()
        return {each.name: each.default for each in found if each.kind != each.VAR_KEYWORD}

    def _model(self) -> FittedCrf | None:
        path = self.model_filename
        if self._fitted is None and path is not None and Path(path).exists():
            self._fitted = FittedCrf.read(path)
        return self._fitted

    def _required(self) -> FittedCrf:
        if fitted := self._model():
            return fitted
        missing = f", and there is no file {self.model_filename}" if self.model_filename else ""
        raise not_fitted()(f"this CRF is not trained yet{missing}; call fit first")


def _array_of(sentences: list[Any]) -> Array:
    """An object array, 1-D even if all lengths are equal, so `cross_val_predict` can join folds."""
    return np.fromiter(sentences, object, len(sentences))
