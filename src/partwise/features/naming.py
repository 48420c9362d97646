"""Readable names for a model's strongest features.

Keys are hashes, so the names are recovered by extracting features from a sample of the data.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from partwise.data.table import Table
from partwise.features.properties import definition, text_of
from partwise.features.templates import atoms_of
from partwise.linear.index import FeatureIndex, look_up, slots_for
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Bools, Ints, Keys

# Under each heading, names with their weights, the largest first.
Strongest = dict[str, list[tuple[str, float]]]
_MOST_NAMED = 20


def largest(weights: Array, name: Callable[[int], str]) -> list[tuple[str, float]]:
    used, found = np.flatnonzero(weights), dict[str, float]()
    if len(used) > (enough := 5 * _MOST_NAMED):  # Some share a name.
        used = np.sort(used[np.argpartition(-weights[used], enough)[:enough]])
    for at in used[np.argsort(-weights[used], kind="stable")]:
        found.setdefault(name(int(at)), round(float(weights[at]), 3))
        if len(found) == _MOST_NAMED:
            break
    return list(found.items())


def strongest(
    model: LinearModel,
    headings: Sequence[object],
    keys: Keys,
    name: Callable[[int], str],
    sentences: Array | None,
) -> Strongest:
    """Each output's strongest features among `keys`. `name` takes a position in `keys`.

    `sentences` says where each key was seen. It is None if the names hold none of the user's text.
    """
    named = (
        np.arange(len(keys)) if sentences is None else np.flatnonzero(are_common(keys, sentences))
    )
    found, positions = look_up(slots_for(model.keys), keys), np.full(len(model.keys) + 1, -1)
    positions[found[named]] = named
    rows = np.flatnonzero(positions[:-1] >= 0)
    name_row, weights = cache(lambda at: name(int(positions[rows[at]]))), model.weights[rows].T
    return {str(each): largest(row, name_row) for each, row in zip(headings, weights, strict=False)}


def are_common(values: Array, sentences: Array) -> Bools:
    """Whether each value occurs in three sentences or more. Only those may be kept as readable
    text: a rare word may be someone's name, address or number.
    """
    codes = (index := FeatureIndex()).add(values.astype(np.uint64))
    # A value is in three sentences if one of its sentences lies between its first and its last.
    first, last = np.full(index.size, np.iinfo(np.int64).max), np.full(index.size, -1)
    np.minimum.at(first, codes, sentences := sentences.astype(np.int64))
    np.maximum.at(last, codes, sentences)
    is_between = (first[codes] < sentences) & (sentences < last[codes])
    return np.asarray(np.bincount(codes[is_between], minlength=index.size)[codes] > 0)


def spread_sample(lengths: Ints, size: int) -> Ints:
    """Evenly spaced items of a corpus, whose lengths sum to about `size`."""
    return np.arange(0, len(lengths), max(int(lengths.sum()) // size, 1))


def filled_in(
    template: str, table: Table, roles: Mapping[str, str], token_at: Callable[[str], int]
) -> str:
    """A template with its values: `word[-1]=the suffix2[0]=ly`. Token −1 is a missing one."""

    def value(name: str, token: int) -> str:
        if token < 0:
            return "<none>"
        word, role = table.columns["form"].at(token), definition(name)[0]
        text = table.columns[roles[role]].at(token)
        return text_of(name, word if (role, text) == ("lemma", "_") else text)

    atoms = atoms_of(template)
    return " ".join(f"{name}[{at}]={value(name, token_at(at))}" for name, at in atoms) or template
