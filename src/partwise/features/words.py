"""The words of many texts, as codes and keys."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from partwise.data.table import Column
from partwise.runtime.arrays import Array, Ints, Keys, offsets_of, owners_of
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import kernel


class Words(NamedTuple):
    """Text t has the words `forms[codes[starts[t] : starts[t + 1]]]`."""

    starts: Ints
    codes: Array
    forms: list[str]

    @staticmethod
    def of(texts: Iterable[list[str]]) -> "Words":
        lengths: list[int] = []

        def counted(words: list[str]) -> list[str]:
            lengths.append(len(words))
            return words

        codes, forms = Column.of(chain.from_iterable(map(counted, texts)))
        return Words(offsets_of(lengths), codes, list(forms))

    @property
    def owners(self) -> Ints:
        """The number of the text that each word belongs to."""
        return owners_of(np.diff(self.starts))

    def keys(self, prefix: int | None = None) -> Keys:
        return hash_text(form[:prefix] for form in self.forms)[self.codes]

    def among(self, wanted: frozenset[str]) -> Array:
        return np.array([form in wanted for form in self.forms], np.bool_)[self.codes]


def paired(first: Keys, second: Array) -> Keys:
    keys = np.empty(len(first), np.uint64)
    _pair(first, second.astype(np.uint64), keys)
    return keys


@kernel
def _pair(first: Keys, second: Keys, keys: Keys) -> None:
    for at in range(len(keys)):
        keys[at] = mix(mix(first[at], 1), second[at])
