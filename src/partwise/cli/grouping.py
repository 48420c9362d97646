"""The rows of sheets, or the lines of JSON Lines, in groups by one of their columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from partwise.data.documents import Document
from partwise.data.values import is_missing, label_text
from partwise.runtime.errors import PartwiseError


class Groups(NamedTuple):
    """The rows with each value, largest group first. `title` is the column's title in the file."""

    title: str
    rows: dict[str, list[Document]]


def grouped(documents: Sequence[Document], column: str, names: str) -> Groups:
    """Empty cells are the group "". A row with a list of values is in the group of each."""
    titles: dict[str, None] = {}
    title, rows = "", dict[str, list[Document]]()
    for document in documents:
        columns = _columns(document)
        titles |= dict.fromkeys(columns)
        like = [each for each in columns if each.casefold() == column.strip().casefold()]
        found = column if column in like else next(iter(like), "")
        title = title or found
        for value in _values(columns[found] if like else None):
            rows.setdefault(value, []).append(document)
    if not title:
        if not any(", line " in document.place for document in documents):
            raise PartwiseError(f"{names}: --by needs a sheet or JSON Lines, and this is a text")
        raise PartwiseError(
            f"{names}: there is no column {column!r} to group by; there are "
            f"{', '.join(titles):.200}"
        )
    if len(documents) > 2 and max(map(len, rows.values())) == 1:
        raise PartwiseError(
            f"{names}: {title!r} is different on every row, so it makes no groups; give --by a "
            "column whose values repeat"
        )
    return Groups(title, dict(sorted(rows.items(), key=lambda group: -len(group[1]))))


def _columns(document: Document) -> dict[str, Any]:
    titles = document.sheet.titles if document.sheet else {key: key for key in document}
    return {str(title).strip(): document.get(key) for key, title in titles.items()}


def _values(cell: Any) -> list[str]:
    values = cell if isinstance(cell, list) else [cell]
    return list(dict.fromkeys("" if is_missing(v) else label_text(v) for v in values)) or [""]
