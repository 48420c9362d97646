"""Scores for documents that have sets of labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.data.documents import is_label
from partwise.data.multi_label import members_of, separator_in, set_among
from partwise.data.values import label_text
from partwise.metrics.evidence import Evidence, Paired, precision_and_recall

# None is a set that is not known.
Sets = list[frozenset[str] | None]


def as_sets(truth: Sequence[Any], guess: Sequence[Any]) -> tuple[Sets, Sets] | None:
    """Gold and predicted labels as sets, if that is what they are. A gold list alone does not show
    it, since that may mean that any one of its labels is right.
    """
    if not (any(isinstance(each, list) for each in guess) or set_among([*truth, *guess])):
        return None

    def of_side(cells: Sequence[Any], others: Sequence[Any]) -> Sets:
        # Where no cell has two labels, the comma in one such as "Food, drink" is no separator.
        theirs = separator_in(others)
        whole = {label_text(each) for cell in others for each in members_of(cell, theirs)}
        separator = separator_in(c for c in cells if isinstance(c, str) and c not in whole)
        return [
            frozenset(map(label_text, members_of(cell, separator)))
            if isinstance(cell, list) or is_label(cell)
            else None
            for cell in cells
        ]

    return of_side(truth, guess), of_side(guess, truth)


def name_of(labels: frozenset[str] | None) -> str | None:
    return None if labels is None else "|".join(sorted(labels)) or "none"


def set_scores(truth: Sets, guess: Sets, evidence: Evidence) -> dict[str, float]:
    """Precision, recall and F1 over all the single labels, of documents whose gold set is known."""
    pairs = [
        (frozenset[str](), frozenset[str]()) if right is None else (right, guessed or frozenset())
        for right, guessed in zip(truth, guess, strict=True)
    ]
    names = sorted({label for right, guessed in pairs for label in right | guessed})
    codes = {name: at for at, name in enumerate(names)}
    gold = np.array([codes[label] for right, _ in pairs for label in sorted(right)], np.int64)
    found = np.array(
        [label in guessed for right, guessed in pairs for label in sorted(right)], bool
    )
    extra = np.array([codes[label] for right, guessed in pairs for label in guessed - right], int)
    evidence.labels["label"] = Paired(
        names, gold, np.where(found, gold, -1), found, gold[:0], extra
    )
    counts = np.array([(len(a & b), len(b), len(a)) for a, b in pairs]).T
    evidence.tallies["f1"] = 2 * counts[0], counts[1] + counts[2]
    return precision_and_recall(*counts.sum(axis=1).tolist())
