"""The factors of morphological tags, which rare tags share with common ones."""

import re
from collections.abc import Sequence

from partwise.data.table import UNKNOWN

# A label that fills several columns has their cells between tabs.
SEPARATOR = "\t"

_PIECES, _FEATURE = re.compile(r"[|,;+]"), re.compile(r"\w=\w")
# A column with at most this many distinct values is not split into factors.
_MOST_UNSPLIT_VALUES = 64
# This many of the commonest labels also get a factor for the whole label.
_WHOLE_LABEL_FACTORS = 64


def factors_of(labels: Sequence[str], counts: Sequence[int]) -> tuple[list[list[str]], set[str]]:
    """The names of each label's factors, and those that are linked to the neighbours' factors."""
    found: list[list[str]] = [[] for _ in labels]
    linked: set[str] = set()
    columns = list(zip(*(label.split(SEPARATOR) for label in labels), strict=True))
    has_features = [_is_frequent(_FEATURE, cells) for cells in columns]
    for number, cells in enumerate(columns):
        is_whole = len(set(cells)) <= _MOST_UNSPLIT_VALUES and not has_features[number]
        has_marks = _is_frequent(_PIECES, cells)
        for factors, cell in zip(found, cells, strict=True):
            pieces = [cell] if is_whole else _pieces(cell, has_features[number], has_marks)
            factors += (named := [f"{number}:{piece}" for piece in pieces])
            # The pieces of XPOS mostly repeat the features, and the cost of links is quadratic.
            if is_whole or has_features[number] or not any(has_features):
                linked.update(named)
    for at in sorted(range(len(labels)), key=lambda at: -counts[at])[:_WHOLE_LABEL_FACTORS]:
        found[at].append(f"{len(columns)}:{labels[at]}")
    return found, linked


def _is_frequent(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    """Whether over a quarter of the distinct cells match. One match is not enough, since a
    positional tag may hold a separator as an ordinary character.
    """
    values = set(cells) - {UNKNOWN}
    return 4 * sum(bool(pattern.search(value)) for value in values) > len(values)


def _pieces(cell: str, has_features: bool, has_marks: bool) -> list[str]:
    """`Case=Nom|Number=Sing` and `NNG+JKS` are cut at their marks, `NNFS1--` into characters."""
    if cell == UNKNOWN:
        return [cell]
    if has_features:
        return list(dict.fromkeys(cell.split("|")))
    if has_marks:
        first, *others = _PIECES.split(cell)
        return list(dict.fromkeys([f"{first}…", *others, f"…{''.join(others[-1:])}"]))
    return [f"{cell[:2]}…", *(f"{at + 1}:{c}" for at, c in enumerate(cell) if c != "-")]
