"""Learning edit scripts from words and their results, such as lemmas."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from partwise.data.duplicates import first_alike
from partwise.data.edits import Edit
from partwise.data.table import Column, Table
from partwise.features.attributes import Attributes
from partwise.features.naming import are_common
from partwise.learners.crf import OnlineCrf
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.linear.model import enlarged_table
from partwise.linear.shrinking import rounded
from partwise.runtime.arrays import Array, Ints, Keys, offsets_of, sums_within
from partwise.stages.tagging.inputs import Sequences, TokenFeatures
from partwise.stages.tagging.rewriter import Rewriter, normal_form, tags_of, vocabulary_keys
from partwise.structures.labels import CostLabels

# Rare words are most like unseen ones, so a common one counts only by this power of its count.
_DAMPING, _MOST_TOKENS, _TOKENS_A_STEP = 0.6, 200_000, 8
# An edit from fewer than three sentences is stored only if it spells no more letters in a row.
MOST_LETTERS = 5
# An edit that few words have must match so many letters, or it would be tried on every word.
_RARE_SHARE, _ANCHOR = 0.0005, 3


@dataclass(frozen=True)
class Rewriting:
    """The settings of its CRF."""

    iterations: int = 6
    rate: float = 0.15
    cost: float = 2.0
    keeps_rare_edits: bool = True

    def train(
        self,
        table: Table,
        results: Column,
        known: Ints,
        features: TokenFeatures,
        text: Column,
        seed: int,
        dev_score: Callable[[Any], float] | None = None,
        earlier: Rewriter | None = None,
    ) -> tuple[Rewriter, int]:
        """`results` count for the `known` tokens. `text` has more words of the language.

        Training goes on from the weights of an `earlier` model, and adds to its edits and words.
        """
        words, results = (
            each.take(known).compact().map(normal_form) for each in (table.columns["form"], results)
        )
        tags, firsts = tags_of(table, features.columns).take(known), table.offsets[:-1]
        # A pipeline gives each sentence twice, which must not make a rare word pass for common.
        places = zip(table.files.codes[firsts].tolist(), table.lines[firsts].tolist(), strict=True)
        sentences = table.per_token(first_alike(places))
        size = 1 << min(max(len(known) * 60, 2**16).bit_length(), 21)
        letters, edits = (
            MOST_LETTERS * self.keeps_rare_edits,
            earlier.edits if earlier else [Edit()],
        )
        model = Rewriter(
            _edits(words, results, sentences[known], letters, edits),
            *_vocabulary(words, tags, results, text, earlier),
            enlarged_table(earlier.weights, size) if earlier else np.zeros(size, "f4"),
        )

        random = np.random.default_rng(seed)
        sample = _sample(words.codes * np.int64(len(results.values)) + results.codes, random)
        found = model.results(words.take(sample), tags.take(sample))
        lattice, chosen = found.of(slice(None))
        golds = np.repeat(
            results.take(sample).indices_in(found.texts.values), np.diff(lattice.starts)
        )
        is_right = found.texts.codes[chosen] == golds
        teaches = (sums_within(lattice.starts, is_right) > 0) & (np.diff(lattice.starts) > 1)
        if not len(tokens := np.flatnonzero(teaches)):
            return model, 0
        attributes = features.extractor(replace(Sequences.of_table(table), may_be_blank=True))(
            slice(0, len(table) + 1)
        )
        rows = attributes.keys.reshape(table.size, -1)[known[sample]]
        right = golds[lattice.starts[:-1]]

        @cache
        def step(number: int) -> tuple[Any, ...]:
            own = tokens[number * _TOKENS_A_STEP :][:_TOKENS_A_STEP]
            space, listed = found.of(own)
            costs = found.texts.codes[listed] != np.repeat(right[own], np.diff(space.starts))
            keys = Attributes(offsets_of([]), rows[own].reshape(-1), attributes.values)
            return keys, space, listed, CostLabels(None, costs.astype(np.float32))

        def example(number: int) -> Example:
            keys, space, listed, labels = step(number)
            return Example(space, found.sites(keys, space, listed, len(model.weights)), labels)

        result, iterations = OnlineCrf(self.iterations, self.rate, self.cost).train(
            Problem(OnDemand(-(-len(tokens) // _TOKENS_A_STEP), example)),
            model.weights,
            seed,
            (lambda trial: dev_score(replace(model, weights=trial))) if dev_score else None,
        )
        weights = np.where(abs(result.weights) > 0.01, result.weights, np.float32(0))
        return replace(model, weights=weights if earlier else rounded(weights)), iterations


def _edits(
    words: Column, results: Column, sentences: Ints, most_letters: int, first: Sequence[Edit]
) -> list[Edit]:
    """The `first` ones, and then the others by the number of words that have them."""
    pairs = words.codes * np.int64(len(results.values)) + results.codes
    _, firsts, codes = np.unique(pairs, return_index=True, return_inverse=True)
    edits = [Edit.between(words.at(at), results.at(at)) for at in firsts.tolist()]
    words_with, least = Counter(edits), max(2, _RARE_SHARE * len(edits))
    rare = {edit for edit, count in words_with.items() if count < least}.difference(first)
    edits = [
        edit.anchored(words.at(at), _ANCHOR) if edit in rare else edit
        for edit, at in zip(edits, firsts.tolist(), strict=True)
    ]
    numbers = {edit: number for number, edit in enumerate(edits)}
    is_common = are_common(np.array([numbers[edit] for edit in edits])[codes], sentences)[firsts]
    counts = Counter(
        edit
        for edit, common in zip(edits, is_common, strict=True)
        if any(edit) and (common or max(map(len, edit)) <= most_letters)
    )
    return list(dict.fromkeys([*first, *(edit for edit, _ in counts.most_common())]))


def _vocabulary(
    words: Column, tags: Column, results: Column, text: Column, earlier: Rewriter | None
) -> tuple[Keys, Array]:
    """What an `earlier` model has counted is not counted again."""
    stem, pair, tagged, tagged_pair, _ = vocabulary_keys(words, tags, results)
    text = Column.concatenate([words, text]).compact()
    text = text.take(np.unique(text.codes, return_index=True)[1])
    old = np.repeat(earlier.keys, earlier.counts) if earlier else stem[:0]
    seen = [old, np.setdiff1d(vocabulary_keys(text, text, text)[-1], old)]
    for whole, each in ((stem, pair), (tagged, tagged_pair)):
        distinct, firsts = np.unique(each, return_index=True)
        is_new = ~np.isin(distinct, old)
        seen += [distinct[is_new], whole[firsts[is_new]]]
    keys, counts = np.unique(np.concatenate(seen), return_counts=True)
    return keys, np.minimum(counts, 9).astype(np.int8)


def _sample(kinds: Ints, random: np.random.Generator) -> Ints:
    """Tokens in a random order, with few of each kind."""
    order = random.permutation(len(kinds))
    grouped = np.argsort(kinds[order], kind="stable")
    ranks = np.arange(len(kinds)) - np.searchsorted(kinds[order][grouped], kinds[order][grouped])
    codes = np.cumsum(ranks == 0)
    kept = grouped[ranks < np.bincount(codes)[codes] ** _DAMPING]
    return np.asarray(order[np.sort(kept)][:_MOST_TOKENS])
