"""Documents: nodes with a `text`, or with `children` that are nodes. Other keys pass through."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from partwise.data.values import Number, is_missing
from partwise.runtime.errors import PartwiseError

DEEPEST = 50

# Containers of just these hold no `Number`, and are left to the much quicker `json` module.
_PLAIN = frozenset([str, int, float, bool, type(None)])


class Sheet(NamedTuple):
    """The layout of a CSV or TSV file. `titles` maps each document key to its column's title, in
    the file's order. `above` has any rows that stood above the header.
    """

    delimiter: str
    titles: Mapping[str, str]
    has_byte_order_mark: bool = False
    declares_delimiter: bool = False
    above: Sequence[Sequence[str]] = ()


class Document(dict[str, Any]):
    """A dict that remembers where it was read, for messages and for writing it back alike.

    `format` is empty for JSON Lines and sheets. `text_key` is what a user has named as the text
    of a Label Studio task.
    """

    place = ""
    format = ""
    text_key: str | None = None
    sheet: Sheet | None = None

    @staticmethod
    def at(place: str, content: Mapping[str, Any], sheet: Sheet | None = None) -> "Document":
        document = Document(content)
        document.place, document.sheet = place, sheet
        return document

    @staticmethod
    def copy_of(content: Mapping[str, Any], place: str) -> "Document":
        copy = Document.at(place_of(content, place), content, getattr(content, "sheet", None))
        copy.format = getattr(content, "format", "")
        copy.text_key = getattr(content, "text_key", None)
        return copy


def place_of(document: Any, default: str) -> str:
    """Where a document was read, or the `default` if it came from no file."""
    return getattr(document, "place", "") or default


def file_of(document: Document) -> str:
    """A document's `place`, without the line number or the list index."""
    return re.sub(r"(, (line|item) [0-9]+)+$|\[[0-9]+\]$", "", document.place)


def as_json(value: Any) -> str:
    """As `json.dumps` writes it, but numbers keep the spelling that they were read with."""
    try:
        return _as_json(value)
    except RecursionError:
        place = place_of(value, "a document")
        raise PartwiseError(f"{place}: this is nested too deeply to be written") from None


def _as_json(value: Any) -> str:
    if isinstance(value, Number):
        return value.written
    if isinstance(value, Mapping) and not _PLAIN.issuperset(map(type, value.values())):
        names = (name if isinstance(name, str) else _encode(name) for name in value)
        pairs = map("{}: {}".format, map(_encode, names), map(_as_json, value.values()))
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple) and not _PLAIN.issuperset(map(type, value)):
        return f"[{', '.join(map(_as_json, value))}]"
    return _encode(value)


def are_documents(items: Any) -> bool:
    return isinstance(items, list | tuple) and bool(items) and isinstance(items[0], Mapping)


def leaf_texts(node: Any, place: str, depth: int = 0) -> list[str]:
    if depth > DEEPEST:
        raise PartwiseError(f"{place}: a document nests at most {DEEPEST} levels of children")
    children = node.get("children") if isinstance(node, Mapping) else None
    if isinstance(children, list) and (children or "text" not in node):
        return [text for child in children for text in leaf_texts(child, place, depth + 1)]
    if isinstance(node, Mapping) and is_missing(node.get("text", "")):
        return [""]
    if not (isinstance(node, Mapping) and isinstance(node.get("text"), str)):
        raise PartwiseError(f'{place}: each node needs a string as "text", or a list of "children"')
    return [node["text"]]


def has_label(node: Mapping[str, Any]) -> bool:
    return is_label(node.get("label"))


def is_label(value: Any) -> bool:
    return not is_missing(value) and not (isinstance(value, str | list) and not value)


def is_empty(document: Mapping[str, Any], place: str) -> bool:
    return not any(text.replace("\ufeff", "").strip() for text in leaf_texts(document, place))


def has_labels(node: Mapping[str, Any]) -> bool:
    """Whether the node or any of its descendants has a label."""
    children = node["children"] if isinstance(node.get("children"), list) else []
    return has_label(node) or any(map(has_labels, children))


def references_of(document: Mapping[str, Any], place: str) -> list[str]:
    given = document.get("references")
    texts = [] if is_missing(given) else [given] if isinstance(given, str) else given
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        raise PartwiseError(f'{place}: "references" must be a list of texts; got {given!r:.60}')
    return list(filter(str.strip, texts))


def _listed(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value)
    if not hasattr(value, "tolist"):
        raise PartwiseError(f"a document holds {value!r:.60}, which cannot be written as JSON")
    return value.tolist()


_encode = json.JSONEncoder(ensure_ascii=False, default=_listed).encode
