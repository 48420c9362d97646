"""Properties of a token that templates can name, such as `word`, `suffix3` or `feats:Case`.

Saved models name these, so a property's meaning never changes. Add a new name instead.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from partwise.data.table import Column, Table
from partwise.runtime.arrays import Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text

View = Callable[[str], str]


def _same(text: str) -> str:
    return text


def _lower(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _attributes(names: Sequence[str], feats: str) -> str:
    return "|".join(pair for pair in feats.split("|") if pair.partition("=")[0] in names)


def definition(name: str) -> tuple[str, View]:
    """The role of the column that a property reads, and what it makes of that column's text."""
    if name in ("tag", "finetag", "feats"):
        return name, _same
    if name in ("word", "lemma"):
        return name, _lower
    if name.startswith("feats:"):
        return "feats", partial(_attributes, name.split(":")[1:])
    if match := re.fullmatch(r"suffix([1-9])", name):
        size = int(match[1])
        return "word", lambda text: _lower(text)[-size:]
    raise PartwiseError(f"a template names the unknown property {name!r}")


def hash_properties(table: Table, roles: Mapping[str, str], names: Sequence[str]) -> Keys:
    """`values[1 + token, property]`. Row 0, all zeros, stands for a token that is not there.

    `roles` gives the column of the table that plays each role, such as "upos" for "tag".
    """
    values = np.zeros((table.size + 1, len(names)), np.uint64)
    for position, name in enumerate(names):
        role, view = definition(name)
        column = table.columns[roles[role]]
        if role == "lemma":  # Most words are their own lemma, so the form is the best guess.
            column = column.where(column.known(), table.columns["form"])
        values[1:, position] = _hash_column(column, view)
    return values


def _hash_column(column: Column, view: View) -> Keys:
    viewed = column.compact().map(view)
    return hash_text(viewed.values)[viewed.codes]
