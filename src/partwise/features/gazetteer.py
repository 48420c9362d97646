"""Lists of names, matched in sentences as phrases. Templates name a match `listed` and `listed_as`.

A name is identified by the hash of its letters in lower case, without spaces. So it matches however
its words are cut, as long as it starts and ends with a word. Saved models hold these hashes.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import Column, Table
from partwise.features.properties import normal_words
from partwise.runtime.arrays import Array, Codes, Ints, Keys
from partwise.runtime.hashing import Texts, mix
from partwise.runtime.jit import kernel

GAZETTEER_COLUMNS = ("listed", "listed_as")

# A word is in no name, or is a name alone, or its first, an inner, or its last word.
_PLACES = ("", "S", "B", "I", "E")
_ALONE, _FIRST, _INNER, _LAST = range(1, 5)
_SEED = np.uint64(1)


class Gazetteer(NamedTuple):
    """The name `keys[i]` has the types `kinds[codes[i]]`, as in "LOC|ORG". `kinds[0]` is for words
    in no name. `longest` is the length of the longest name, in characters.
    """

    keys: Keys
    codes: Codes
    kinds: tuple[str, ...]
    longest: int

    @staticmethod
    def of(names: Mapping[str, Collection[str]]) -> "Gazetteer":
        merged: dict[str, set[str]] = {}
        for letters, types in zip(_letters(list(names)), names.values(), strict=True):
            merged.setdefault(letters, set()).update(types)
        merged.pop("", None)
        _hash_names(*Texts.of(merged), keys := np.empty(len(merged), np.uint64))
        kinds = Column.of(["", *("|".join(sorted(types)) or "a name" for types in merged.values())])
        (codes, values), order = kinds.compact(), np.argsort(keys, kind="stable")
        longest = max(map(len, merged), default=0)
        return Gazetteer(keys[order], codes[1:][order], tuple(values), longest)

    def columns(self, table: Table) -> dict[str, Column]:
        """Match greedily from left to right, taking the longest name that starts at a word."""
        words, (places, kinds) = table.columns["form"], np.zeros((2, table.size), np.int32)
        words = words.compact() if len(words.values) > table.size else words
        texts = Texts.of(_letters(words.values))
        _match(*texts, words.codes, table.offsets, *self[:2], self.longest, places, kinds)
        return {"listed": Column(places, _PLACES), "listed_as": Column(kinds, self.kinds)}

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        values = {"gazetteer": {"kinds": self.kinds, "longest": self.longest}}
        return values, {"gazetteer.keys": self.keys, "gazetteer.codes": self.codes}

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Gazetteer":
        keys, codes = arrays["gazetteer.keys"], arrays["gazetteer.codes"]
        kinds = tuple(require_strings(values["kinds"], "the gazetteer"))
        require(keys.dtype == np.uint64 and codes.dtype == np.int32, "the gazetteer")
        require(keys.ndim == 1 and keys.size and keys.shape == codes.shape, "the gazetteer")
        require(codes.min() >= 0 and codes.max() < len(kinds), "the gazetteer")
        require(type(values["longest"]) is int and 0 < values["longest"] < 2**31, "the gazetteer")
        return Gazetteer(keys, codes, kinds, values["longest"])


def _letters(texts: Sequence[str]) -> list[str]:
    """Each text in lower case and without spaces, with curly apostrophes made straight."""
    return ["".join(each.casefold().replace("\u2019", "'").split()) for each in normal_words(texts)]


@kernel
def _hash_names(points: Array, starts: Ints, stops: Ints, keys: Keys) -> None:
    for name in range(len(keys)):
        keys[name] = _SEED
        for at in range(starts[name], stops[name]):
            keys[name] = mix(keys[name], points[at])


@kernel
def _match(
    points: Array,
    starts: Ints,
    stops: Ints,
    words: Codes,
    offsets: Ints,
    keys: Keys,
    codes: Codes,
    longest: int,
    places: Codes,
    kinds: Codes,
) -> None:
    for sentence in range(len(offsets) - 1):
        first = offsets[sentence]
        while first < offsets[sentence + 1]:
            key, length, last, kind = _SEED, 0, first, 0
            for token in range(first, offsets[sentence + 1]):
                length += max(stops[words[token]] - starts[words[token]], 1)
                if length > longest:
                    break
                for at in range(starts[words[token]], stops[words[token]]):
                    key = mix(key, points[at])
                found = np.searchsorted(keys, key)
                if found < len(keys) and keys[found] == key:
                    last, kind = token, codes[found]
            if kind:
                for token in range(first, last + 1):
                    places[token], kinds[token] = _INNER, kind
                places[first], places[last] = _FIRST, _LAST if last > first else _ALONE
            first = last + 1
