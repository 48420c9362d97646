"""Numbers and cells that remember how a file spelled them, and what counts as a label."""

import re
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

Label = str | int

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)[.,]0+")


class Number(float):
    """A number that is written back as it was read: `1.10`, and not `1.1`."""

    written: str

    def __new__(cls, written: str | float) -> Self:
        number = super().__new__(cls, written)
        number.written = str(written)
        return number


class Cell(str):
    """A sheet's cell whose meaning differs from its spelling, or which needs no escaping."""

    written: str

    @staticmethod
    def of(meaning: str, written: str) -> "Cell":
        cell = Cell(meaning)
        cell.written = written
        return cell


def is_missing(value: Any) -> bool:
    """None, NaN or pandas' NA."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ == "NAType"


def as_label(value: Any) -> Label | None:
    """The value as a label, or None. `1.0` becomes 1, since a column with gaps holds floats."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    is_whole = isinstance(value, Integral) or (isinstance(value, Real) and value % 1 == 0)
    return int(value) if is_whole else None


def without_decimals(label: str) -> str:
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(label)) else label


def label_text(label: Any) -> str:
    """A label normalised for comparison: a sheet has `1.0` and `TRUE` for JSON's `1` and `true`."""
    text = without_decimals(str(label).strip())
    return text.lower() if text.lower() in ("true", "false") else text
