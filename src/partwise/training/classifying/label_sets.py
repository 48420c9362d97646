"""The labels that a classifier will have on each level, and the checks of those."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any
from unicodedata import normalize

import numpy as np

from partwise.data.documents import file_of, is_label
from partwise.data.label_columns import OWN, filled_columns, label_in, title_of_label
from partwise.data.multi_label import set_among
from partwise.data.nodes import Nodes
from partwise.data.values import Label
from partwise.runtime import progress
from partwise.runtime.arrays import Array, sums_within
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.classifying.levels import MOST_LABELS, Known, are_labelled

_ENOUGH_ROWS, _MOST_DISTINCT = 50, 0.75


def without_empty(known: Known, nodes: Nodes) -> Known:
    """A label without a text teaches nothing."""
    is_empty = np.repeat(
        np.isin(np.arange(len(nodes.documents)), list(nodes.empty)), np.diff(nodes.offsets)
    )
    return [frozenset() if empty else labels for labels, empty in zip(known, is_empty, strict=True)]


def why_no_categories(documents: Sequence[Mapping[str, Any]], column: str = OWN) -> str | None:
    """Labels that hardly ever repeat are names, numbers or comments. Others may be sets."""
    cells = [cell for each in documents if is_label(cell := label_in(each, column))]
    if example := set_among(cells):
        return (
            f"{example!r:.60} in the column {title_of_label(documents[0], column)!r} seems to be "
            "several labels; say --multi-label"
        )
    labels = list(map(str, cells))
    if len(labels) < _ENOUGH_ROWS or len(set(labels)) < _MOST_DISTINCT * len(labels):
        return None
    return (
        f"the column {title_of_label(documents[0], column)!r} has {len(set(labels)):,} different "
        f"labels in {len(labels):,} rows, so it may hold names or numbers; name another with "
        "--label-column"
    )


def check_labelled(nodes: Nodes, known: Known, column: str, are_sets: bool) -> None:
    title = column or nodes.titles.get("label")
    where = f" in a column {title!r}" if title else ""
    if not (labels := set().union(*known) - {""}):
        source = f"{nodes.place(0).partition(', line')[0]}: " if nodes.items else ""
        advice = "check its title" if title else "name their column with --label-column"
        raise PartwiseError(
            f"{source}there are no labels{where} to train on; {advice}"
            f"{filled_columns(nodes.documents)}"
        )
    is_labelled = sums_within(nodes.offsets, are_labelled(known)) > 0
    files = list(map(file_of, nodes.documents))
    for file in sorted(set(files) - set(compress(files, is_labelled)) - {""}):
        warn(f"{file}: there are no labels{where}, so this file counts only as raw text")
    if len(labels) == 1 and len(set(filter(None, known))) == 1:
        only = f"the only label{where * bool(column)} is {labels.pop()!r}"
        warn(f"{only}, so nothing else will be predicted")
    elif not are_sets and (count := sum(len(each) > 1 for each in known)):
        progress.say(
            f"{count:,} lists of labels are taken to mean that one of them is right. If all are, "
            "say --multi-label."
        )


def labelled_shares(levels: Array, known: Known) -> dict[str, float]:
    """For each level, in order of appearance, the share of its nodes with something known."""
    labelled = are_labelled(known)
    return {
        level: float(labelled[levels == level].mean()) for level in dict.fromkeys(levels.tolist())
    }


def label_sets(levels: Array, known: Known) -> dict[str, list[Label]]:
    """A level with no labels, or with a few of the documents' kind, takes the documents' set.

    Documents without any labels take those of the level below.
    """
    found, shares = {}, labelled_shares(levels, known)
    for level in shares:
        labels = set().union(*compress(known, levels == level)) - {""}
        if {int, bool} == set(map(type, labels)):
            labels = set(map(int, labels))
        if len(set(map(type, labels))) > 1:
            raise PartwiseError(f"the {level} labels mix strings and integers; use one kind")
        if len(labels) > MOST_LABELS:
            raise PartwiseError(
                f"there are {len(labels):,} different {level} labels, and a classifier takes at "
                f"most {MOST_LABELS}; check that the label column is the right one"
            )
        found[level], seen = sorted(labels), dict[str, Label]()
        for label in found[level]:
            plain = normalize("NFKC", str(label)).casefold().strip(" .")
            if (other := seen.setdefault(plain, label)) != label:
                both = f"the {level} labels {other!r} and {label!r}"
                warn(f"{both} differ only in case or punctuation, and count as two")
    top = next(filter(None, found.values()))
    return {
        level: top if shares[level] < 0.5 and set(labels) <= set(top) else labels
        for level, labels in found.items()
    }
