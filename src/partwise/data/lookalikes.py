"""Interchangeable punctuation marks, such as straight and curly apostrophes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from partwise.data.table import Column, Table

_GROUPS = ("'\u2019\u02bc\u2018", '"“„«', '"”»', "-\u2010\u2011", "\u2013—\u2015")
# A mark is replaced if its lookalike is this many times more frequent in the training data.
_RARER = 10


def lookalikes_for(forms: Column) -> dict[str, str]:
    """For each mark that a treebank hardly has, the one that it writes instead."""
    counts, found = Counter[str](), dict[str, str]()
    for form, count in zip(forms.values, np.bincount(forms.codes).tolist(), strict=False):
        counts.update(dict.fromkeys(() if form.isalpha() and form.isascii() else form, count))
    for group in _GROUPS:
        usual = max(group, key=counts.__getitem__)
        found |= {mark: usual for mark in group if _RARER * counts[mark] < counts[usual]}
    found.pop("-", None)  # It also stands in the IDs of multi-word tokens.
    return found


def respelled(column: Column, lookalikes: Mapping[str, str]) -> Column:
    """Replace marks by their lookalikes. If none occurs, the same column object is returned."""
    if not any(map("".join(column.values).__contains__, lookalikes)):
        return column
    table = str.maketrans(dict(lookalikes))
    return column.map(
        lambda text: text if text.isalpha() and text.isascii() else text.translate(table)
    )


def respelled_table(table: Table, lookalikes: Mapping[str, str]) -> Table:
    """Apply `respelled` to forms, lemmas, multi-word tokens and comments such as `# text`."""
    table = replace(table, before=respelled(table.before, lookalikes))
    names = ("form", "lemma")
    return table.with_columns({n: respelled(table.columns[n], lookalikes) for n in names})
