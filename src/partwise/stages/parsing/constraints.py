"""What the validator of Universal Dependencies asks of a tree, as constraints on its relations."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from partwise.data.table import UNKNOWN, Column, Table
from partwise.metrics.attachment import main_relation
from partwise.runtime.arrays import Bools, Ints

PROJECTIVE, NOMINAL = "projective punct", "no obl under a nominal"

_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_TAGS = {
    "det": "DET PRON",
    "nummod": "NUM NOUN SYM",
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "expl": "PRON DET PART",
    "aux": "AUX",
    "cop": "AUX PRON DET SYM",
    "case": "ADP ADV CCONJ INTJ NOUN PART SCONJ SYM VERB X",
    "mark": "ADP ADV CCONJ PART SCONJ SYM VERB X",
    "cc": "ADP ADV CCONJ PART SCONJ SYM X",
    "fixed": _UPOS.replace("PROPN ", ""),
    "goeswith": "X",
    "punct": "PUNCT",
}
_ANY_WORD = "goeswith reparandum conj punct"
_CHILDREN = {
    "case": f"{_ANY_WORD} fixed cc advmod obl",
    "mark": f"{_ANY_WORD} fixed cc advmod obl",
    "clf": f"{_ANY_WORD} fixed cc advmod obl",
    "aux": f"{_ANY_WORD} fixed cc",
    "cop": f"{_ANY_WORD} fixed cc",
    "det": f"{_ANY_WORD} fixed cc advmod obl det case clf flat compound discourse parataxis",
    "cc": f"{_ANY_WORD} fixed",
    "fixed": _ANY_WORD,
    "goeswith": "",
    "punct": "punct",
}
_RIGHTWARD = ("conj", "fixed", "flat", "goeswith", "appos")
_ONLY_ONE = {"subject": "[nc]subj(?!:outer$)(:.*)?", "object": "obj(:.*)?"}
_NOMINAL_RELATIONS = ["nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod"]
_EXTERNAL_TAG = re.compile(r"(?:^|\|)ExtPos=([A-Z]+)")

# A word's kind is its side, times the number of tags, plus its tag. The last tag is any other.
_SIDES, _TAG_NAMES = ("root", "after its head", "before its head"), [*_UPOS.split(), UNKNOWN]
_SHAPE = (len(_SIDES), len(_TAG_NAMES))


class TreeConstraint(NamedTuple):
    """The relations that it is `about`, and what it forbids: `words[kind, relation]`,
    `children[the head's relation, relation]`, and `siblings[relation, relation]`.
    """

    about: Bools
    words: Bools
    children: Bools
    siblings: Bools


def constraints_on(relations: Sequence[str]) -> dict[str, TreeConstraint]:
    """By name, which is what a model file keeps."""
    main, count = np.array(list(map(main_relation, relations))), len(relations)
    found: dict[str, TreeConstraint] = {}

    def add(name: str, about: Bools) -> tuple[Bools, TreeConstraint]:
        words, pairs = np.zeros((*_SHAPE, count), np.bool_), np.zeros((2, count, count), np.bool_)
        constraint = TreeConstraint(about, words.reshape(-1, count), *pairs)
        found.update({name: constraint} if about.any() else {})
        return words, constraint

    for relation, tags in _TAGS.items():
        words = add(f"tags of {relation}", main == relation)[0]
        words[1:, ~np.isin(_TAG_NAMES, [*tags.split(), UNKNOWN])] = main == relation
    add("PUNCT is punct", main == "punct")[0][1:, _TAG_NAMES.index("PUNCT")] = main != "punct"
    for relation in _RIGHTWARD:
        add(f"{relation} follows its head", main == relation)[0][2] = main == relation
    for relation, allowed in _CHILDREN.items():
        children = add(f"children of {relation}", main == relation)[1].children
        children[main == relation] = ~np.isin(main, allowed.split())
    for role, pattern in _ONLY_ONE.items():
        about = np.array([bool(re.fullmatch(pattern, each)) for each in relations])
        add(f"one {role}", about)[1].siblings[:] = np.outer(about, about)
    add(PROJECTIVE, main == "punct")
    add(NOMINAL, (main == "obl") & ("nmod" in relations))
    return found


def joined(constraints: Mapping[str, TreeConstraint], names: Collection[str]) -> TreeConstraint:
    chosen = [constraints[name] for name in names]
    return TreeConstraint(*(np.any(each, axis=0) for each in zip(*chosen, strict=True)))


def kinds_of(table: Table, columns: Collection[str], heads: Ints) -> Ints:
    """Only the `columns` are read. The tag of a fixed expression is its feature ExtPos."""
    tags = table.columns["upos"] if "upos" in columns else Column.constant(UNKNOWN, table.size)
    if "feats" in columns:
        external = table.columns["feats"].map(lambda f: (_EXTERNAL_TAG.findall(f) or [UNKNOWN])[0])
        tags = external.where(external.known(), tags)
    sides = (heads > 0) * (1 + (heads > table.positions()))
    return np.asarray(sides * len(_TAG_NAMES) + tags.indices_in(_TAG_NAMES) % len(_TAG_NAMES))


def parents_of(table: Table, heads: Ints) -> Ints:
    """Each word's head as a token of the table. A word without one is its own."""
    return np.arange(table.size) + np.where(heads > 0, heads - table.positions(), 0)


def last_of_competitors(
    table: Table, heads: Ints, codes: Ints, siblings: Bools, is_pinned: Bools
) -> Bools:
    """Of each head's children that exclude each other, the pinned one, or else the last."""
    tokens = np.flatnonzero(siblings[codes, codes])
    groups = (
        parents_of(table, heads)[tokens] * len(siblings) + siblings.argmax(axis=1)[codes[tokens]]
    )
    order, found = np.lexsort([-tokens, ~is_pinned[tokens], groups]), np.zeros(table.size, np.bool_)
    _, firsts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    found[tokens[order[firsts[counts > 1]]]] = True
    return found


def obl_under_nominal(table: Table, heads: Ints, relations: Column) -> Bools:
    """An oblique belongs to a clause. Under a noun that heads none, it is an `nmod`."""
    main, parents = relations.map(main_relation), parents_of(table, heads)
    is_clause = (
        np.bincount(parents, main.indices_in(["cop", "nsubj", "csubj"]) >= 0, table.size) > 0
    )
    is_nominal = (table.columns["upos"].indices_in(["NOUN", "PROPN", "PRON"]) >= 0) & ~is_clause
    is_nominal &= main.indices_in(_NOMINAL_RELATIONS) >= 0
    return np.asarray((main.indices_in(["obl"]) == 0) & is_nominal[parents])
