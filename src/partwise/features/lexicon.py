"""Word classes and capitalisation counts from raw text, as a model stores them. Templates name
them `class1` to `class9`, and `capitals`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from partwise.data.model_file import require
from partwise.data.table import Column, Table
from partwise.features.properties import hash_cells
from partwise.runtime.arrays import Array, Codes, Ints, Keys
from partwise.runtime.jit import kernel

# How many classes class1, class2 and so on have.
SIZES = (12, 16, 24, 32, 48, 64, 96, 128, 192)
LEXICON_COLUMNS = (*(f"class{n + 1}" for n in range(len(SIZES))), "capitals")

_NUMERALS = tuple(map(str, range(max(SIZES) + 1)))


class Lexicon(NamedTuple):
    """`keys` are sorted `spellings`, and each has a row of `classes`."""

    keys: Keys
    classes: Array

    @staticmethod
    def of(keys: Keys, classes: Ints) -> "Lexicon":
        order = np.argsort(keys, kind="stable")
        return Lexicon(keys[order], classes[order].astype(np.uint16))

    def look_up(self, table: Table) -> Ints:
        """Each token's classes, by its most specific known spelling; −1 if none is known."""
        return self._codes(table).T.astype(np.int64) - 1

    def columns(self, table: Table) -> dict[str, Column]:
        rows = zip(LEXICON_COLUMNS, self._codes(table), strict=False)
        return {name: Column(codes, _NUMERALS) for name, codes in rows}

    def _codes(self, table: Table) -> Codes:
        forms = table.columns["form"]
        forms = forms.compact() if len(forms.values) > len(forms.codes) else forms
        found = np.zeros((self.classes.shape[1], len(forms.values)), np.int32)
        _find_classes(self.keys, self.classes, spellings(forms.values), found)
        return found.take(forms.codes, axis=1)

    def export(self) -> dict[str, Array]:
        return {"lexicon.keys": self.keys, "lexicon.classes": self.classes}

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> "Lexicon":
        keys, classes = arrays["lexicon.keys"], arrays["lexicon.classes"]
        require(keys.dtype == np.uint64 and classes.dtype == np.uint16, "the lexicon")
        require(classes.ndim == 2 and classes.size and keys.shape == classes.shape[:1], "classes")
        require(classes.max() < max(SIZES), "classes")
        return Lexicon(keys, classes)


def spellings(words: Sequence[str]) -> Keys:
    """For each word, hashes of itself, of its shape with each of two endings, and of its shape.

    Saved models hold these, so they may not change.
    """
    keys = hash_cells(words, ("word", "suffix3", "suffix2", "shape"))
    _join_with_shapes(keys)
    return keys


@kernel
def _join_with_shapes(keys: Keys) -> None:
    for word in range(len(keys)):
        for column in range(1, 4):
            keys[word, column] = keys[word, column] * np.uint64(2 * column + 1) + keys[word, 3]


@kernel
def _find_classes(keys: Keys, classes: Array, wanted: Keys, found: Codes) -> None:
    """Write 1 more than each class, and leave 0 for a word of which no spelling is known."""
    for word in range(len(wanted)):
        for spelling in wanted[word]:
            at = np.searchsorted(keys, spelling)
            if at < len(keys) and keys[at] == spelling:
                for column in range(len(found)):
                    found[column, word] = classes[at, column] + 1
                break
