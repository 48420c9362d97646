"""Sets of labels, as a list or in one cell: `price#battery`."""

import ast
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from partwise.data.values import without_decimals

# Doccano writes the first. The comma comes last, since a label's own name may have one.
SEPARATORS = "#|;,"


class LabelSet(list[str]):
    """Labels that all apply, according to the file format. A plain list may mean alternatives."""


def separator_in(cells: Iterable[Any]) -> str:
    """The first separator that stands between two labels, or nothing."""
    texts = {cell for cell in cells if isinstance(cell, str) and _as_list(cell) is None}
    return next((each for each in SEPARATORS if any(len(_split(t, each)) > 1 for t in texts)), "")


def members_of(cell: Any, separator: str) -> list[Any]:
    if isinstance(cell, str):
        found = _as_list(cell)
        return _split(cell, separator) if found is None else found
    is_array = getattr(cell, "ndim", 0) == 1
    return list(cell) if is_array or isinstance(cell, set | frozenset | list | tuple) else [cell]


def set_among(cells: Collection[Any]) -> str | None:
    """A cell that seems to hold several labels, since one of them also stands alone or the same
    ones come in another order. `Food, drink` beside `Travel` is one label.
    """
    if listed := next((cell for cell in cells if isinstance(cell, LabelSet) and cell), None):
        return ", ".join(listed)
    texts = list(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
    separator, seen, alone = separator_in(texts), set[frozenset[str]](), set(texts)
    for text in texts:
        if len(members := frozenset(map(str, members_of(text, separator)))) > 1:
            if _as_list(text) or members in seen or members & alone:
                return text
            seen.add(members)
    return None


def _split(cell: str, separator: str) -> list[str]:
    pieces = list(filter(None, map(str.strip, cell.split(separator) if separator else [cell])))
    if len(pieces) == 1 and separator == "#":
        pieces = [cell.strip()]  # The mark belongs to a label such as `C#`.
    return list(map(without_decimals, pieces))


def _as_list(cell: str) -> list[str] | None:
    """A list as JSON or pandas writes it into a cell."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            found = ast.literal_eval(cell)
            if isinstance(found, list) and all(isinstance(each, str | int) for each in found):
                return list(map(str, found))
    return None
