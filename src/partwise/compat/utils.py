"""What programs import from `sklearn_crfsuite.utils`."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

__all__ = ["flatten"]


def flatten(y: Iterable[Iterable[Any]]) -> list[Any]:
    """The labels of all sentences, in one list."""
    return list(chain.from_iterable(y))
