"""Duplicate texts. A copy on each side of a train/test split inflates the score."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from partwise.data.conllu import spelled, without_spaces
from partwise.data.documents import leaf_texts
from partwise.data.table import Table
from partwise.runtime import progress
from partwise.runtime.arrays import Bools, Ints
from partwise.runtime.errors import warn


def texts_of(items: Table | Iterable[Mapping[str, Any]]) -> list[str]:
    """Sentences or documents without their spaces and capitals, which a copy may have changed."""
    if isinstance(items, Table):
        return [text.casefold() for text in spelled(items)]
    whole = (
        text if isinstance(text := each.get("text"), str) else "".join(leaf_texts(each, ""))
        for each in items
    )
    return [without_spaces(text).casefold() for text in whole]


def first_alike(texts: Iterable[Hashable]) -> Ints:
    """For each text, the number of its first occurrence."""
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(text, at) for at, text in enumerate(texts)], np.int64)


def are_new(texts: Iterable[str], seen: Iterable[str]) -> Bools:
    known = set(seen)
    return np.array([text not in known for text in texts], np.bool_)


def usable_as_dev(dev: Iterable[str], training: Iterable[str], is_labelled: Bools) -> Bools:
    """Mark the dev items that are not in the training data. If none of those has a label, warn and
    mark them all.
    """
    new = are_new(dev, training)
    if not (new & is_labelled).any():
        warn("all of the dev data is trained on too, so it cannot tell when to stop")
        return np.ones_like(new)
    if not new.all():
        progress.say(f"Leaving out {(~new).sum():,} of the dev items, which are trained on too.")
    return new


def held_out(texts: Iterable[str], order: Ints, size: int) -> Bools:
    """Up to `size` items, taken in this order, each with all its copies."""
    firsts = first_alike(texts)
    copies, chosen = np.bincount(firsts), np.zeros(len(firsts), np.bool_)
    for first in firsts[order].tolist():
        if not chosen[first] and copies[first] <= size:
            chosen[first], size = True, size - copies[first]
    return chosen[firsts]
