"""Word classes as a model keeps them. Templates name them `class1`, `class2` and so on."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from partwise.data.model_file import require
from partwise.data.table import Column, Table
from partwise.features.properties import hash_properties
from partwise.runtime.arrays import Array, Ints, Keys

# How many classes class1, class2 and so on have.
SIZES = (12, 16, 24, 32, 48, 64, 96, 128, 192)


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
        forms = table.columns["form"].compact()
        count = len(forms.values)
        words = Column(np.arange(count, dtype=np.int32), forms.values)
        found = np.full((count, self.classes.shape[1]), -1)
        for wanted in spellings(Table.of({"form": words}, np.array([0, count]), "")).T[::-1]:
            at = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
            found = np.where((self.keys[at] == wanted)[:, None], self.classes[at], found)
        return found[forms.codes]

    def added_to(self, table: Table) -> Table:
        classes = (self.look_up(table) + 1).astype(np.int32)
        names = list(map(str, range(int(classes.max(initial=0)) + 1)))
        columns = {f"class{n}": Column(codes.copy(), names) for n, codes in enumerate(classes.T, 1)}
        return table.with_columns(columns)

    def export(self) -> dict[str, Array]:
        return {"lexicon.keys": self.keys, "lexicon.classes": self.classes}

    @staticmethod
    def restore(arrays: Mapping[str, Array]) -> "Lexicon":
        keys, classes = arrays["lexicon.keys"], arrays["lexicon.classes"]
        require(keys.dtype == np.uint64 and classes.dtype == np.uint16, "the lexicon")
        require(classes.ndim == 2 and classes.size and keys.shape == classes.shape[:1], "classes")
        return Lexicon(keys, classes)


def spellings(table: Table) -> Keys:
    """For each token, hashes of its word, of its shape with each of two endings, and of its shape.

    Saved models hold these, so they may not change.
    """
    names = ["word", "suffix3", "suffix2", "shape"]
    keys = hash_properties(table, {"word": "form"}, names)[1:]
    keys[:, 1:] = keys[:, 1:] * np.array([3, 5, 7], np.uint64) + keys[:, 3:]
    return keys
