"""A model that rewrites each word by one of the edits that fit it: to its lemma, for instance.

As in Lemming (Müller and others 2015), it ranks the results, and knows which have been seen.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from partwise.data.edits import Edit, EditIndex
from partwise.data.line_ends import visible
from partwise.data.model_file import require, require_strings
from partwise.data.table import Column, Table
from partwise.features.attributes import Attributes
from partwise.linear.index import look_up, slots_for
from partwise.linear.model import table_from_arrays, table_to_arrays
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.arrays import Array, Codes, Floats, Ints, Keys, offsets_of, spans
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import kernel
from partwise.runtime.memo import Memo
from partwise.structures.chain.lattice import Lattice

# This many of the first templates also predict the letter case.
CASE_TEMPLATES = 6
_TRAITS = 6


class Results(NamedTuple):
    """Token t may become the `texts` from `starts[codes[t]]` to the next start.

    `traits` has a row for each: its edit, its letter case, three things that the vocabulary says
    of it, and its length.
    """

    codes: Ints
    starts: Ints
    texts: Column
    traits: Codes

    def of(self, tokens: slice | Ints) -> tuple[Lattice, Ints]:
        """The choices of some tokens, and each candidate's number among the texts."""
        firsts = self.starts[codes := self.codes[tokens]]
        counts = self.starts[codes + 1] - firsts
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
        pairs, width = words.codes * np.int64(len(tags.values)) + tags.codes, len(tags.values)
        pairs, codes = np.unique(pairs, return_inverse=True)
        kinds = [
            (words.values[each // width], tags.values[each % width]) for each in pairs.tolist()
        ]
        found = self._memo.of(kinds, self._candidates)
        texts = [each for each, _ in found]
        traits = np.frombuffer(bytearray().join([each for _, each in found]), np.int32)
        starts = offsets_of(list(map(len, texts)))
        return Results(codes, starts, Column.of(chain(*texts)), traits.reshape(-1, _TRAITS))

    def may_give(self, word: str, mark: str) -> bool:
        """Whether an edit that writes this mark fits the word."""
        edits = (self.edits[number] for number in self._index.fitting(normal_form(word).lower()))
        return any(mark in edit.new_prefix or mark in edit.new_suffix for edit in edits)

    def _candidates(self, kinds: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, ...], bytes]]:
        """For each word with its tag, the results and their traits."""
        words, tags = [normal_form(word) for word, _ in kinds], [tag for _, tag in kinds]
        listed = list(map(self._index.results, words))
        texts, sizes = list(chain(*listed)), list(map(len, listed))
        stems = list(map(_stem, texts))
        keys = _keys(words, tags, stems, np.arange(len(words)).repeat(sizes))
        counts = self._counts[look_up(self._slots, keys.reshape(-1))].reshape(len(keys), -1)
        traits = np.empty((len(texts), _TRAITS), np.int32)
        edits = chain.from_iterable(chain(*map(dict.values, listed)))
        traits[:, :2] = np.fromiter(edits, np.int32).reshape(-1, 2)
        # Only other words count, or in training each right result would be a known one.
        traits[:, 2:4] = np.minimum(counts[0:4:2] - counts[1:4:2], 3).T
        traits[:, 4] = (traits[:, 0] > 0) & (counts[4] > 0)
        traits[:, 5] = np.minimum(np.fromiter(map(len, stems), np.int64), 7)
        rows, bounds = traits.tobytes(), (offsets_of(sizes) * traits.strides[0]).tolist()
        return zip(map(tuple, listed), (rows[a:b] for a, b in pairwise(bounds)), strict=True)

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

    @cached_property
    def _slots(self) -> Keys:
        return slots_for(self.keys)

    @cached_property
    def _counts(self) -> Array:
        """The last is that of an absent key."""
        return np.append(self.counts, np.int8(0))

    @cached_property
    def _memo(self) -> Memo[tuple[str, str], tuple[tuple[str, ...], bytes]]:
        return Memo()


def tags_of(table: Table, roles: Mapping[str, str]) -> Column:
    """The parts of speech, if the templates read them."""
    return table.columns["upos"] if "upos" in roles else Column.constant("", table.size)


def vocabulary_keys(words: Column, tags: Column, results: Column) -> Keys:
    """Five rows of hashes: of each result's longest word in lower case, and of that with the word
    that gave it; of both as written, with the tag; and of the first as a word in a text.

    Saved models hold these.
    """
    triples = np.stack([words.codes, tags.codes, results.codes], axis=1)
    _, firsts, codes = np.unique(triples, return_index=True, return_inverse=True, axis=0)
    forms, labels, texts = (each.take(firsts).strings() for each in (words, tags, results))
    keys = _keys(forms, labels, list(map(_stem, texts)), np.arange(len(firsts)))
    return keys[:, codes.reshape(-1)]


def _keys(words: list[str], tags: list[str], stems: list[str], owners: Ints) -> Keys:
    """Each of the `stems` comes from the word and the tag that its owner numbers."""
    hashes = hash_text(chain(map(str.lower, stems), stems, map(str.lower, words), words, tags))
    stem, exact = hashes[: 2 * len(stems)].reshape(2, -1)
    word, form, tag = hashes[2 * len(stems) :].reshape(3, -1)[:, owners]
    return np.array([stem, 3 * stem + word, 5 * exact + tag, 7 * exact + 3 * tag + form, 9 * stem])


def _stem(result: str) -> str:
    return max(result.split(" "), key=len) if " " in result else result


def normal_form(word: str) -> str:
    return word if word.isascii() else normalize("NFC", visible(word) or word)


@kernel
def _hash_features(keys: Keys, starts: Ints, traits: Codes, size: int, rows: Codes) -> None:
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
