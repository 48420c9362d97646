"""Writing predictions into documents, so that nothing which the user had there is lost."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import Any, NamedTuple

from partwise.data.documents import Document, file_of, is_label
from partwise.data.label_columns import OWN, key_of, sheet_of, title_of_label
from partwise.data.values import Label, Number, is_missing, label_text
from partwise.runtime.errors import warn

Node = dict[str, Any]

# Our confidences have six decimals and a zero, which tells them from a user's column of that name.
_AS_WRITTEN, _SIX_DECIMALS = re.compile(r"[01]\.[0-9]{6}0"), re.compile(r"[01][.,][0-9]{6}")
_PROBABILITY = re.compile(r"0([.,][0-9]{1,7})?|1([.,]0{1,7})?")
_SELECTED = re.compile(r"\[[0-9, ]*\]")


class NodeLabel(NamedTuple):
    """A result for one node. None is no label. With `is_kept`, the node's label stays as it is."""

    node: Node
    label: Label | list[Label] | None
    confidence: float | None = None
    is_kept: bool = False


def write_labels(results: Iterable[NodeLabel], column: str = OWN) -> None:
    """A label that is replaced moves to `given_label`, and its confidence is cleared.

    The rows of a sheet are written together, since they must agree on their columns.
    """
    sheets: dict[int, list[NodeLabel]] = {}
    _warn_of_dropped(results := list(results), column)
    for result in results:
        if sheet := sheet_of(result.node):
            sheets.setdefault(id(sheet), []).append(result)
        elif column or "confidence" in result.node or "label_confidence" in result.node:
            _write_together([result], column)
        else:
            _write(result, ("label", "given_label", "confidence"), ())
    for rows in sheets.values():
        _write_together(rows, column)


def write_summary(
    document: Node, summary: str, selected: list[int], details: Mapping[str, Any]
) -> None:
    """Replace an earlier run's "selected" and "gap". Other old values move to `given_<key>`."""
    earlier = document.get("selected")
    if "summary" in document and _SELECTED.fullmatch(str(earlier)):
        document["selected"] = None
        document.pop("gap", None)
    for key, value in {"summary": summary, "selected": selected, **details}.items():
        replace_value(document, key, value)


def replace_value(node: Node, key: str, value: Any) -> None:
    """An earlier value moves to `given_<key>`."""
    if not (is_missing(earlier := node.get(key)) or earlier == ""):
        node.setdefault(f"given_{key}", earlier)
    node[key] = value


def confidence_of(node: Mapping[str, Any]) -> Any:
    """The confidence of a node's label, as it was read, or None."""
    keys = [k for k in _confidence_keys([node], OWN) if k in node and _is_ours(k, [node], OWN)]
    return node.get(
        keys[0] if keys else f"{title_of_label(node)}_confidence", node.get("confidence")
    )


def name_files(documents: Sequence[Document]) -> None:
    """Give each document the name of its file, under a key that none of them has."""
    names = ("source" if number == 1 else f"source{number}" for number in count(1))
    key = next(name for name in names if not any(name in each for each in documents))
    for document in documents:
        document[key] = file_of(document)


def _warn_of_dropped(results: Iterable[NodeLabel], column: str) -> None:
    """Warn of labels that are lost because `given_label` is taken. They may be corrections."""
    dropped = 0
    for node, label, _, is_kept in results:
        current = node.get(key_of(node, column))
        if not is_kept and is_label(current) and (given := _given_key(node, column)) in node:
            dropped += label_text(current) not in (label_text(label), label_text(node[given]))
    if dropped:
        warn(
            f"labels of an earlier output are replaced by other ones ({dropped:,}); if they are "
            "your corrections, say --keep, or name a new column with --label-column"
        )


def _write(result: NodeLabel, keys: tuple[str, str, str], stale: Sequence[str]) -> None:
    """The keys are those for the label, the replaced one and the confidence. `stale` are those of
    earlier confidences.
    """
    (node, label, confidence, is_kept), (label_key, given, key) = result, keys
    if not is_kept:
        replaced = (
            {given: node[label_key]} if is_label(node.get(label_key)) and given not in node else {}
        )
        if label is not None or label_key in node:
            node[label_key] = label
        node.update(replaced)
        for each in stale:
            node.pop(each, None)
    if confidence is not None:
        node[key] = Number(f"{confidence:.6f}0")


def _write_together(results: Sequence[NodeLabel], column: str) -> None:
    nodes = [result.node for result in results]
    label_key, given = key_of(nodes[0], column), _given_key(nodes[0], column)
    keys = list(_confidence_keys(nodes, column))
    earlier = [key for key in keys if _is_ours(key, nodes, column)]
    key = earlier[0] if earlier else next(k for k in keys if not any(k in n for n in nodes))
    for result in results:
        _write(result, (label_key, given, key), earlier)
    if sheet := sheet_of(nodes[0]):
        used = {name for name in (label_key, given, key, *earlier) if any(name in n for n in nodes)}
        titles = {k: v for k, v in sheet.titles.items() if k in used or k not in earlier}
        added = {label_key: title_of_label(nodes[0], column), given: given}
        titles |= {name: title for name, title in added.items() if name in used - titles.keys()}
        order = [name for name in titles if name != key]
        if key == "confidence" and key in used:
            # A column that is just called `confidence` belongs to the labels that it follows.
            order.insert(order.index(given if given in order else label_key) + 1, key)
        elif key in used:
            order.append(key)
        sheet = sheet._replace(titles={name: titles.get(name, name) for name in order})
        for node in nodes:
            assert isinstance(node, Document)
            node.sheet = sheet


def _given_key(node: Mapping[str, Any], column: str) -> str:
    return f"given_{title_of_label(node, column)}"


def _confidence_keys(nodes: Sequence[Mapping[str, Any]], column: str) -> Iterator[str]:
    """The keys under which a label's confidence may stand, up to the first that is free."""
    if column == OWN:
        yield "confidence"
    title = title_of_label(nodes[0], column)
    for number in count(1):
        yield (key := f"{title}_confidence{number if number > 1 else ''}")
        if not any(key in node for node in nodes):
            return


def _is_ours(key: str, nodes: Sequence[Mapping[str, Any]], column: str) -> bool:
    """Whether `key` holds confidences that an earlier run wrote for these labels.

    If a spreadsheet has dropped the trailing zeros, the key must come after the `given_` column.
    """
    values = (node[key] for node in nodes if key in node)
    texts = [text for value in values if (text := str(getattr(value, "written", value)))]
    sheet, given = sheet_of(nodes[0]), _given_key(nodes[0], column)
    earlier = list(takewhile(key.__ne__, sheet.titles if sheet else nodes[0]))
    if not texts or (sheet and key == "confidence" and earlier[-1:] not in (["label"], [given])):
        return False
    if all(map(_AS_WRITTEN.fullmatch, texts)):
        return True
    is_trimmed = any(map(_SIX_DECIMALS.fullmatch, texts)) and all(
        map(_PROBABILITY.fullmatch, texts)
    )
    return is_trimmed and given in earlier
