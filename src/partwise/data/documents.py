"""Documents as JSON Lines: a node a line, with `text` or `children`. Other keys pass through."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from partwise.runtime.errors import PartwiseError

Document = dict[str, Any]

_DEEPEST = 50


def parse_documents(lines: Iterable[str], source: str) -> list[Document]:
    documents = []
    for number, line in enumerate(lines, 1):
        if line := line.strip().removeprefix("\ufeff"):
            place = f"{source}, line {number}"
            try:
                documents.append(json.loads(line))
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is too large or too deep")
                raise PartwiseError(
                    f"{place}: this is not JSON ({cause}); write one document a line"
                ) from None
            leaf_texts(documents[-1], place)
    return documents


def render_documents(documents: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    return (json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


def are_documents(items: Any) -> bool:
    return isinstance(items, list | tuple) and bool(items) and isinstance(items[0], Mapping)


def leaf_texts(node: Any, place: str, depth: int = 0) -> list[str]:
    if depth > _DEEPEST:
        raise PartwiseError(f"{place}: a document nests at most {_DEEPEST} levels of children")
    children = node.get("children") if isinstance(node, Mapping) else None
    if isinstance(children, list) and (children or "text" not in node):
        return [text for child in children for text in leaf_texts(child, place, depth + 1)]
    if not (isinstance(node, Mapping) and isinstance(node.get("text"), str)):
        raise PartwiseError(f'{place}: each node needs a string as "text", or a list of "children"')
    return [node["text"]]
