"""What all estimators share: scikit-learn's conventions, checked parameters, and saving."""

import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from partwise.data.model_file import write_model
from partwise.estimators.notes import Notes
from partwise.runtime import progress, shards
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError, check_choice, check_count, check_number
from partwise.runtime.seeds import seed_of

if TYPE_CHECKING:
    from partwise.learners.learner import Learner


class Estimator:
    random_state: int | None
    n_jobs: int | None
    # How to run is not part of the model: the file is the same for any number of threads.
    _unsaved: ClassVar[tuple[str, ...]] = ("n_jobs", "scheduler", "verbose")
    # For an estimator of documents, the format in which it reads a plain text file by default.
    _plain_text: ClassVar[str | None] = None

    # The titles of the text and label columns of the sheet that it was trained on.
    _titles: Mapping[str, str] = {}
    _reads_files: ClassVar[bool] = True
    _notes = Notes()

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
        fitted, arrays = self._export()
        parameters = {
            name: _plain(value)
            for name, value in self.get_params().items()
            if name not in self._unsaved
        }
        description = {"estimator": type(self).__name__, "parameters": parameters, "fitted": fitted}
        write_model(path, description | {"notes": self._notes._asdict()}, arrays)

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "learner_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=False), input_tags=InputTags(two_d_array=False))

    def _particulars(self) -> dict[str, Any]:
        """For `partwise inspect`, what the fitted attributes do not say."""
        return {}

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The fitted state, as JSON and arrays."""
        raise NotImplementedError

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        """Undo `_export`, trusting nothing."""
        raise NotImplementedError

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: value.default for name, value in inspect.signature(cls).parameters.items()}

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted()(f"this {type(self).__name__} is not trained yet; call fit first")

    def _check_whole_number(self, name: str, least: int) -> None:
        if self._is_given(name):
            check_count(name, getattr(self, name), least)

    def _check_number(self, name: str, least: float, most: float, inclusive: bool = False) -> None:
        if self._is_given(name):
            check_number(name, getattr(self, name), least, most, inclusive)

    def _check_shared_parameters(self) -> None:
        """Those that mean the same to every estimator that has them."""
        for name in self._defaults():
            if getattr(self, name) is None:
                continue
            if name in ("iterations", "k", "samples", "shards"):
                self._check_whole_number(name, 1)
            elif name in ("C", "beta"):
                self._check_number(name, 0, 1e6 if name == "C" else 1)
        self._seed(), self._threads()

    def _learner(self, learners: Mapping[str, "Learner"]) -> tuple[str, "Learner"]:
        """The learner that the parameters ask for, with its name. "auto" is the first."""
        from partwise.estimators.choice import configured

        options = {n: v for n, v in self.get_params().items() if n in ("C", "k", "iterations")}
        check_choice("learner", name := self.get_params()["learner"], ("auto", *learners))
        self._check_shared_parameters()
        name = next(iter(learners)) if name == "auto" else name
        return name, configured(name, learners[name], options)

    def _is_given(self, name: str) -> bool:
        return getattr(self, name) is not None or self._defaults()[name] is not None

    def _threads(self) -> int | None:
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise PartwiseError(
                f"the number of jobs must be 1 or more, or -1 for all cores; got {self.n_jobs!r}"
            )
        return self.n_jobs

    @contextmanager
    def _training(self) -> Iterator[None]:
        """Progress, threads, and any cluster and shards, as the parameters ask."""
        options = self.get_params()
        self._check_shared_parameters()
        cores = shards.running(self._threads(), options.get("scheduler"), options.get("shards"))
        with progress.shown(options["verbose"]), cores:
            yield

    def _seed(self) -> int:
        return seed_of(self.random_state)


def dev_pair(dev: Any) -> tuple[Any, Any]:
    """Dev data as `(X, y)`, with None for the `y` of data that holds its own labels."""
    is_pair = isinstance(dev, tuple) and len(dev) == 2 and not isinstance(dev[0], Mapping | str)
    return dev if is_pair else (dev, None)


def _not_fitted() -> type[PartwiseError]:
    """A program that has imported scikit-learn may catch this error by that library's name."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    if theirs is None:
        return PartwiseError
    as_ours = {"__reduce__": lambda error: (PartwiseError, error.args)}  # For other processes.
    return type("NotFittedError", (PartwiseError, theirs), as_ours)


def _plain(value: Any) -> Any:
    """A parameter as JSON can hold it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value
