"""A model that rewrites each word by one of the edits that fit it: to its lemma, for instance.

As in Lemming (Müller and others 2015), it ranks the results, and knows which have been seen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from partwise.data.edits import Edit, EditIndex
from partwise.data.line_ends import visible
from partwise.data.model_file import require, require_strings
from partwise.data.table import Column, Table
from partwise.features.attributes import Attributes
from partwise.linear.model import table_from_arrays, table_to_arrays
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.arrays import Array, Codes, Floats, Ints, Keys, offsets_of, spans
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import kernel
from partwise.structures.chain.lattice import Lattice

# The letter case is told by so many of the first templates.
CASE_TEMPLATES = 6


class Results(NamedTuple):
    """Token t may become the `texts` from `starts[codes[t]]` to the next start.

    `traits` has a row for each: its edit, its letter case, three things that the vocabulary says
    of it, and its length.
    """

    codes: Ints
    starts: Ints
    texts: Column
    traits: Ints

    def of(self, tokens: slice | Ints) -> tuple[Lattice, Ints]:
        """The choices of some tokens, and each candidate's number among the texts."""
        firsts, counts = self.starts[self.codes[tokens]], np.diff(self.starts)[self.codes[tokens]]
        return Lattice(offsets_of(counts)), spans(firsts, counts)

    def sites(self, attributes: Attributes, lattice: Lattice, chosen: Ints, size: int) -> Sites:
        keys = attributes.keys.reshape(max(len(lattice.starts) - 1, 1), -1)[
            : len(lattice.starts) - 1
        ]
        rows = np.empty(
            (len(chosen), keys.shape[1] + CASE_TEMPLATES + 2 * (self.traits.shape[1] - 2)), np.int32
        )
        _hash_features(keys, lattice.starts, self.traits[chosen], size, rows)
        return Sites(1, 0, np.arange(len(chosen) + 1) * rows.shape[1], rows.reshape(-1), ALL_ONES)


@dataclass(frozen=True)
class Rewriter:
    """The vocabulary is `keys` from `vocabulary_keys`, sorted, with the `counts` of the different
    words that gave each. Results for a word that it has not seen depend on those most.
    """

    edits: Sequence[Edit]
    keys: Keys
    counts: Array
    weights: Floats

    def results(self, words: Column, tags: Column) -> Results:
        words, tags = (
            words.compact().map(lambda word: normalize("NFC", visible(word) or word)),
            tags.compact(),
        )
        listed = list(map(self._index.results, words.values))
        texts, counts = Column.of(chain(*listed)), np.array(list(map(len, listed)), np.int64)
        edits = np.fromiter(chain(*chain(*map(dict.values, listed))), np.int64).reshape(-1, 2)
        kinds = words.codes * np.int64(len(tags.values)) + tags.codes
        _, firsts, codes = np.unique(kinds, return_index=True, return_inverse=True)
        sizes = counts[words.codes[firsts]]
        chosen = spans(offsets_of(counts)[words.codes[firsts]], sizes)
        tokens, texts = np.repeat(firsts, sizes), texts.take(chosen)
        keys = vocabulary_keys(words.take(tokens), tags.take(tokens), texts)
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        stem, pair, tagged, tagged_pair, in_text = np.where(
            self.keys[at] == keys, self.counts[at], 0
        )
        # Only other words count, or in training each right result would be a known one.
        is_other = (edits[chosen, 0] > 0) * np.minimum(in_text, 1)
        length = np.minimum(texts.integers(lambda text: max(map(len, text.split(" ")))), 7)
        known = [np.minimum(stem - pair, 3), np.minimum(tagged - tagged_pair, 3), is_other, length]
        return Results(codes, offsets_of(sizes), texts, np.column_stack([edits[chosen], *known]))

    def lattice(
        self, results: Results, attributes: Attributes, tokens: slice
    ) -> tuple[Lattice, Floats, Ints]:
        """The choices of some tokens, their scores, and each one's code in `results.texts`."""
        lattice, chosen = results.of(tokens)
        scores = results.sites(attributes, lattice, chosen, len(self.weights)).score(self.weights)
        return lattice, scores, results.texts.codes[chosen].astype(np.int64)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {"vocabulary.keys": self.keys, "vocabulary.counts": self.counts}
        return {"edits": self.edits}, arrays | table_to_arrays(self.weights, "edits")

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Rewriter":
        edits = [Edit(*require_strings(each, "edits")) for each in values["edits"]]
        keys, counts = arrays["vocabulary.keys"], arrays["vocabulary.counts"]
        require(edits[0] == Edit() and not set("".join(chain(*edits))) & set("\t\r\n"), "edits")
        require(keys.dtype == np.uint64 and counts.dtype == np.int8, "the vocabulary")
        require(len(keys) and keys.shape == counts.shape == (len(keys),), "the vocabulary")
        return Rewriter(edits, keys, counts, table_from_arrays(arrays, "edits"))

    @cached_property
    def _index(self) -> EditIndex:
        return EditIndex(self.edits)


def tags_of(table: Table, roles: Mapping[str, str]) -> Column:
    """The parts of speech, if the templates read them."""
    return table.columns["upos"] if "upos" in roles else Column.constant("", table.size)


def vocabulary_keys(words: Column, tags: Column, results: Column) -> Keys:
    """Five rows of hashes: of each result's longest word in lower case, and of that with the word
    that gave it; of both as written, with the tag; and of the first as a word in a text.

    Saved models hold these.
    """
    stems = results.map(lambda text: max(text.split(" "), key=len))
    stem, word, exact, form, tag = (
        hash_text(map(view, column.values))[column.codes]
        for view, column in (
            (str.lower, stems),
            (str.lower, words),
            (str, stems),
            (str, words),
            (str, tags),
        )
    )
    return np.array([stem, 3 * stem + word, 5 * exact + tag, 7 * exact + 3 * tag + form, 9 * stem])


@kernel
def _hash_features(keys: Keys, starts: Ints, traits: Ints, size: int, rows: Codes) -> None:
    mask, count = np.uint64(size - 1), keys.shape[1]
    for token in range(len(keys)):
        for own in range(starts[token], starts[token + 1]):
            edit, case, row = traits[own, 0], traits[own, 1], rows[own]
            for at in range(count):
                row[at] = mix(keys[token, at], 3 + edit) & mask
            for at in range(CASE_TEMPLATES):
                row[count + at] = mix(keys[token, min(at, count - 1)], case) & mask
            for at in range(traits.shape[1] - 2):
                seen = mix(mix(at + 1, 0), traits[own, 2 + at])
                row[count + CASE_TEMPLATES + 2 * at] = mix(seen, edit > 0) & mask
                row[count + CASE_TEMPLATES + 2 * at + 1] = mix(seen, 2 + edit) & mask
