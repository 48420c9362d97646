"""Finding a label by the title of its column, or by its key in JSON Lines."""

from collections.abc import Mapping, Sequence
from typing import Any

from partwise.data.documents import Document, Sheet, are_documents, is_label
from partwise.data.values import without_decimals
from partwise.runtime.errors import PartwiseError

# In place of a title, this stands for each node's own "label", whichever column that came from.
OWN = ""


def key_of(node: Mapping[str, Any], column: str) -> str:
    """The key under which a node has this column, or under which it would get it."""
    if column == OWN or not (sheet := sheet_of(node)):
        return column or "label"
    wanted = column.strip().casefold()
    found = [key for key, title in sheet.titles.items() if title.strip().casefold() == wanted]
    return found[0] if found else f"column {column}" if column in sheet.titles else column


def title_of_label(node: Mapping[str, Any], column: str = OWN) -> str:
    sheet = sheet_of(node)
    usual = column or "label"
    return str(sheet.titles.get(key_of(node, column), usual)).strip() if sheet else usual


def label_in(node: Mapping[str, Any], column: str) -> Any:
    """A node's value in a column. A sheet's cell is normalised as labels are: ` 1.0` is `1`."""
    if column == OWN:
        return node.get("label")
    value = node.get(key_of(node, column))
    return without_decimals(value.strip()) if sheet_of(node) and isinstance(value, str) else value


def check_column(documents: Sequence[Mapping[str, Any]], column: str) -> None:
    if any(key_of(each, column) in ("text", "children", "vector") for each in documents):
        raise PartwiseError(f"{column!r} holds the documents themselves; name a column of labels")


def has_key(documents: Any, column: str) -> bool:
    """Whether `column` is a key in JSON Lines. For sheets, the reader finds the column."""
    return (
        column != "label"
        and are_documents(documents)
        and any(column in each and not sheet_of(each) for each in documents)
    )


def labelled_by(documents: Any, column: str | None) -> Any:
    """If the documents have the key `column`, copies with its value as their only "label"."""
    if not (column and has_key(documents, column)):
        return documents
    check_column(documents, column)
    copies = [Document.copy_of(_without_labels(each), each.place) for each in documents]
    for copy, document in zip(copies, documents, strict=True):
        copy["label"] = label_in(document, column)
        copy.sheet = Sheet(",", {"label": column})
    return copies


def filled_columns(documents: Sequence[Mapping[str, Any]]) -> str:
    """For a message: the columns that might hold labels."""
    titles = dict.fromkeys(
        title_of_key(each, key)
        for each in documents
        for key, value in each.items()
        if key not in ("text", "children", "vector") and is_label(value)
    )
    return f"; the columns with values are {', '.join(map(repr, titles)):.200}" if titles else ""


def title_of_key(node: Mapping[str, Any], key: str) -> str:
    return str(sheet.titles.get(key) or key).strip() if (sheet := sheet_of(node)) else str(key)


def sheet_of(node: Mapping[str, Any]) -> Sheet | None:
    return getattr(node, "sheet", None)


def _without_labels(node: Mapping[str, Any]) -> dict[str, Any]:
    copy = {key: value for key, value in node.items() if key != "label"}
    if isinstance(node.get("children"), list):
        copy["children"] = list(map(_without_labels, node["children"]))
    return copy
