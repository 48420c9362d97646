"""What all estimators share: scikit-learn's conventions, checked parameters, and saving."""

import inspect
import os
import sys
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from partwise.runtime.errors import PartwiseError, check_choice, check_jobs
from partwise.stages.record import Trained
from partwise.stages.saving import save_model

if TYPE_CHECKING:
    from partwise.training.options import Options

StageKind = TypeVar("StageKind")


class Estimator(Generic[StageKind]):
    """A subclass is a dataclass, whose fields are its parameters.

    Training is imported only by `fit`, so a process that only predicts never loads it.
    """

    random_state: int | None
    n_jobs: int | None
    learner_: str
    prior_: str
    top_words_: list[list[str]]
    _trained: Trained
    _stage_kind: ClassVar[Any]
    # The entries of the record that become attributes, with an underscore at their end.
    _attributes: ClassVar[tuple[str, ...]] = ("learner", "n_iter")
    # How to run is not part of the model: the file is the same for any number of threads.
    _unsaved: ClassVar[tuple[str, ...]] = ("n_jobs", "scheduler", "verbose")
    # For an estimator of documents, the format in which it reads a plain text file by default.
    _plain_text: ClassVar[str | None] = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            check_choice(f"a parameter of {type(self).__name__}", name, self._defaults())
            setattr(self, name, value)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model as one file, which `partwise.load` opens."""
        self._check_fitted()
        parameters = {k: _plain(v) for k, v in self.get_params().items() if k not in self._unsaved}
        save_model(path, type(self).__name__, parameters, self._trained)

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        """A Dask client cannot be copied, so a copy connects to its scheduler by address."""
        address = getattr(getattr(vars(self).get("scheduler"), "scheduler", None), "address", None)
        return vars(self) | ({"scheduler": address} if address else {})

    def __sklearn_clone__(self) -> Self:
        """A clone shares any Dask client."""
        from sklearn.base import clone

        given = self.get_params().items()
        return type(self)(**{k: v if k == "scheduler" else clone(v, safe=False) for k, v in given})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "learner_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=False), input_tags=InputTags(two_d_array=False))

    def _options(self) -> "Options":
        """The parameters, checked."""
        raise NotImplementedError

    def _adopt(self, trained: Trained) -> Self:
        for name in self._attributes:
            setattr(self, f"{name}_", trained.record.fitted[name])
        self._trained, self._encoder_used = trained, getattr(self, "encoder", None)
        return self

    @property
    def _stage(self) -> StageKind:
        return cast(StageKind, self._with_encoder().stage)

    def _with_encoder(self) -> Trained:
        """If `encoder` was set after training, load the network's encoder from there."""
        self._check_fitted()
        trained, name = self._trained, getattr(self, "encoder", None)
        if name is None or name == self._encoder_used or self._plain_text:
            return trained
        if not trained.mixing:
            raise PartwiseError(
                "this model was trained without an encoder; name none, or train again"
            )
        mixing = trained.mixing.with_encoder_at(os.fspath(name))
        self._adopt(trained._replace(stage=mixing.applied(trained.stage), mixing=mixing))
        return self._trained

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: value.default for name, value in inspect.signature(cls).parameters.items()}

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise not_fitted()(f"this {type(self).__name__} is not trained yet; call fit first")

    def _threads(self) -> int | None:
        return check_jobs(self.n_jobs)


def not_fitted() -> type[PartwiseError]:
    """A program that has imported scikit-learn may catch this error by that library's name."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    if theirs is None:
        return PartwiseError
    as_ours = {"__reduce__": lambda error: (PartwiseError, error.args)}  # For other processes.
    return type("NotFittedError", (PartwiseError, theirs), as_ours)


def _plain(value: Any) -> Any:
    """A parameter as JSON can hold it."""
    if isinstance(value, Estimator):  # A base model. The new model no longer needs it.
        return None
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "get_params"):  # Searn's base classifier. Its name is all that is kept.
        return type(value).__name__
    return value.item() if isinstance(value, np.generic) else value
