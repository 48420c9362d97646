"""What raw text tells of each word, as a model keeps it. Templates name it `class1` to `class9`,
and `capitals`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from partwise.data.model_file import require
from partwise.data.table import Column, Table
from partwise.features.properties import hash_cells
from partwise.runtime.arrays import Array, Ints, Keys

# How many classes class1, class2 and so on have.
SIZES = (12, 16, 24, 32, 48, 64, 96, 128, 192)
LEXICON_COLUMNS = (*(f"class{n + 1}" for n in range(len(SIZES))), "capitals")

_NUMERALS = tuple(map(str, range(max(SIZES) + 1)))
_SPELLING_FACTORS = np.array([3, 5, 7], np.uint64)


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
        forms = table.columns["form"]
        forms = forms.compact() if len(forms.values) > len(forms.codes) else forms
        wanted = spellings(forms.values)
        at = self.keys.searchsorted(wanted) % len(self.keys)
        is_known = self.keys[at] == wanted
        found = self.classes[at[np.arange(len(at)), is_known.argmax(axis=1)]].astype(np.int64)
        found[~is_known.any(axis=1)] = -1
        return np.asarray(found[forms.codes])

    def columns(self, table: Table) -> dict[str, Column]:
        classes = np.ascontiguousarray(self.look_up(table).T + 1, np.int32)
        return {
            n: Column(each, _NUMERALS) for n, each in zip(LEXICON_COLUMNS, classes, strict=False)
        }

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
    keys[:, 1:] = keys[:, 1:] * _SPELLING_FACTORS + keys[:, 3:]
    return keys
