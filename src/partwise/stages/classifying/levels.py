"""What is known of the nodes' labels, and the labels of each level."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from partwise.data.label_columns import OWN, check_column, label_in
from partwise.data.labels import one_column
from partwise.data.multi_label import members_of, separator_in
from partwise.data.nodes import Nodes
from partwise.data.values import Label, as_label, is_missing, label_text
from partwise.runtime.arrays import Array, Bools
from partwise.runtime.errors import PartwiseError

MOST_LABELS = 256

# For each node, the labels that it may have. An empty set means that nothing is known. In
# multi-label classification the node has them all, and the empty set is marked by the label "".
Known = Sequence[frozenset[Label]]


def known_labels(
    nodes: Nodes, y: Any = None, column: str = OWN, separator: str | None = None
) -> Known:
    """With a `separator`, each document has a set of labels. If it is "", it is detected from the
    cells.
    """
    given, nothing = given_labels(nodes, y, column), frozenset[Label]()
    if separator is not None:
        separator = separator or separator_in(given)
        given = [
            _as_set(each, separator) if depth == 0 else None
            for each, depth in zip(given, nodes.depths.tolist(), strict=True)
        ]
    return [
        nothing if is_missing(each) else _choice(each, nodes, at) or _if_empty(each, separator)
        for at, each in enumerate(given)
    ]


def are_labelled(known: Known) -> Bools:
    return np.array(list(map(bool, known)), np.bool_)


def given_labels(nodes: Nodes, y: Any, column: str) -> list[Any]:
    """`y` has a label or None for each document, which takes the place of its own."""
    given = [node.get("label") if column == OWN else None for node in nodes.items]
    if column != OWN:
        if y is not None:
            raise PartwiseError("with label_columns, the documents hold the labels; leave y out")
        check_column(nodes.documents, column)
        y = [label_in(document, column) for document in nodes.documents]
    if (y := one_column(y)) is not None:
        y = np.asarray(y) if hasattr(y, "__array__") and not hasattr(y, "__len__") else y
        if isinstance(y, str) or not hasattr(y, "__len__") or len(y) != len(nodes.documents):
            raise PartwiseError(f"y must have a label for each of {len(nodes.documents):,} texts")
        if getattr(y, "ndim", 1) > 1:
            if y.shape[1:] != (1,):
                raise PartwiseError(f"y must have one label for each text; got shape {y.shape}")
            y = np.asarray(y)[:, 0]
        for root, label in zip(nodes.offsets, y, strict=False):
            given[root] = label
    return given


def allowed_labels(
    levels: Array, known: Known, classes: Mapping[str, Sequence[Label]], width: int
) -> Array:
    """`allowed[node, label]`, all False where nothing is known. Labels are compared as text."""
    allowed = np.zeros((len(levels), width), np.bool_)
    numbers = {
        level: {label_text(c): n for n, c in enumerate(of_level)}
        for level, of_level in classes.items()
    }
    exact = {level: {c: n for n, c in enumerate(of_level)} for level, of_level in classes.items()}
    for node, (level, choice) in enumerate(zip(levels.tolist(), known, strict=True)):
        for label in choice:
            of_level = exact.get(level, {})
            number = of_level.get(label, numbers.get(level, {}).get(label_text(label)))
            if number is not None:
                allowed[node, number] = True
    return allowed


def _as_set(cell: Any, separator: str) -> list[Any] | None:
    is_unknown = is_missing(cell) or (isinstance(cell, str) and not cell.strip())
    return None if is_unknown else members_of(cell, separator)


def _if_empty(given: Any, separator: str | None) -> frozenset[Label]:
    return frozenset([""] if separator is not None and not given else [])


def _choice(given: Any, nodes: Nodes, node: int) -> frozenset[Label]:
    members = given if isinstance(given, set | frozenset | list | tuple) else [given]
    labels = [label for label in map(as_label, members) if label is not None]
    if len(labels) < len(members):
        raise PartwiseError(
            f"{nodes.place(node)}: a label is a string or an integer, or a list of those of which "
            f"one is right; got {given!r:.60}"
        )
    return frozenset(labels) - {""}
