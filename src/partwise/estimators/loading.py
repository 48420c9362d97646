"""Opening a saved model of any estimator."""

import os
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

from partwise.data.model_file import damaged, read_model
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import name_of
from partwise.stages.saving import restored

_READY = ("english", "universal")
_MODULES = {
    "Pipeline": "pipeline",
    "Parser": "parser",
    "Tagger": "tagger",
    "Clusterer": "clusterer",
    "DocumentClassifier": "document_classifier",
    "Summarizer": "summarizer",
    "GraphLabeler": "graph_labeler",
    "Searn": "searn",
    "StructuredModel": "structured_model",
}


def model_path(path: Any) -> Any:
    """The file of the ready model with this name, unless the user has a file of that name."""
    if isinstance(path, str) and path in _READY and not Path(path).is_file():
        return str(Path(__file__).parents[1] / "ready" / f"{path}.pw")
    return path


def load(path: str | os.PathLike[str]) -> Any:
    """Open a model file, and return the estimator that saved it. No code in the file is run.

    The names "english" and "universal" give the ready models, unless there is a file of that name.
    """
    is_missing = isinstance(path, str) and path not in _READY and not os.path.lexists(path)
    if is_missing and (like := get_close_matches(str(path).lower(), _READY, 1, 0.85)):
        raise PartwiseError(f"{path}: there is no such file; the ready model is called {like[0]}")
    description, arrays = read_model(model_path(path))
    kind = str(description.get("estimator"))
    if kind not in _MODULES:
        raise PartwiseError(
            f"{name_of(path)}: this partwise has no estimator {kind!r}; upgrade partwise"
        )
    make = getattr(import_module(f"partwise.estimators.{_MODULES[kind]}"), kind)
    try:
        estimator = make(**description["parameters"])
        estimator._adopt(restored(make._stage_kind, description, arrays))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise damaged(name_of(path)) from error
    return estimator
