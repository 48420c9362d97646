"""What is known of the nodes' labels, and the labels of each level."""

from collections.abc import Mapping, Sequence
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from partwise.data.labels import Label
from partwise.data.nodes import Nodes
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError, warn

MOST_LABELS = 256

# For each node, the labels that it may have. None of them means that nothing is known.
Known = Sequence[frozenset[Label]]


def known_labels(nodes: Nodes, y: Any = None) -> Known:
    """`y` has a label or None for each document, which takes the place of its own."""
    given = [node.get("label") for node in nodes.items]
    if y is not None:
        if isinstance(y, str) or not hasattr(y, "__len__") or len(y) != len(nodes.documents):
            raise PartwiseError(f"y must have a label for each of {len(nodes.documents):,} texts")
        for root, label in zip(nodes.offsets, y, strict=False):
            given[root] = label
    nothing: frozenset[Label] = frozenset()
    return [nothing if each is None else _choice(each, nodes, at) for at, each in enumerate(given)]


def check_labelled(nodes: Nodes, known: Known) -> None:
    if not (labels := set().union(*known)):
        source = f"{nodes.place(0).partition(', line')[0]}: " if nodes.items else ""
        column = f" in a column {nodes.titles['label']!r}" if "label" in nodes.titles else ""
        raise PartwiseError(
            f'{source}there are no labels{column} to train on; give documents a "label", or name '
            "a sheet's column with --label-column"
        )
    if len(labels) == 1:
        warn(f"the only label is {labels.pop()!r}, so nothing else will be predicted")


def labelled_shares(levels: Array, known: Known) -> dict[str, float]:
    """For each level, in order of appearance, the share of its nodes with something known."""
    labelled = np.array(list(map(bool, known)))
    return {own: float(labelled[levels == own].mean()) for own in dict.fromkeys(levels.tolist())}


def label_sets(levels: Array, known: Known) -> dict[str, list[Label]]:
    """A level with no labels, or with a few of the documents' kind, takes the documents' set.

    Documents without any labels take those of the level below.
    """
    found, shares = {}, labelled_shares(levels, known)
    for level in shares:
        labels = set().union(*compress(known, levels == level))
        if len(set(map(type, labels))) > 1:
            raise PartwiseError(f"the {level} labels mix strings and integers; use one kind")
        if len(labels) > MOST_LABELS:
            raise PartwiseError(
                f"there are {len(labels):,} different {level} labels, and a classifier takes at "
                f"most {MOST_LABELS}; check that the label column is the right one"
            )
        if len({str(label).casefold() for label in labels}) < len(labels):
            warn(f"some {level} labels differ only in letter case, and count as different ones")
        found[level] = sorted(labels)
    top = next(filter(None, found.values()))
    return {
        level: top if shares[level] < 0.5 and set(labels) <= set(top) else labels
        for level, labels in found.items()
    }


def allowed_labels(
    levels: Array, known: Known, classes: Mapping[str, Sequence[Label]], width: int
) -> Array:
    """`allowed[node, label]`, all False where nothing is known. Labels are compared as text."""
    allowed = np.zeros((len(levels), width), np.bool_)
    numbers = {level: {str(c): n for n, c in enumerate(own)} for level, own in classes.items()}
    for node, (level, choice) in enumerate(zip(levels.tolist(), known, strict=True)):
        for label in choice:
            if (number := numbers.get(level, {}).get(str(label))) is not None:
                allowed[node, number] = True
    return allowed


def _choice(given: Any, nodes: Nodes, node: int) -> frozenset[Label]:
    members = given if isinstance(given, set | frozenset | list | tuple) else [given]
    if not all(isinstance(each, str | Integral | np.bool_) for each in members):
        raise PartwiseError(
            f"{nodes.place(node)}: a label is a string or an integer, or a list of those of which "
            f"one is right; got {given!r:.60}"
        )
    return frozenset(str(each) if isinstance(each, str) else int(each) for each in members) - {""}
