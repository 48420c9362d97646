"""Which sentences are about a query."""

from collections.abc import Sequence

import numpy as np

from partwise.data.prose import word_count, words_of
from partwise.features.summaries.content import content_of
from partwise.features.summaries.terms import STEM
from partwise.features.words import Words
from partwise.runtime.arrays import Bools

# Weaker matches are added until the candidates' total length is this many times the budget.
_CHOICE = 4


def about(query: str, texts: Sequence[str], budget: int, language: str) -> Bools:
    """The texts within the budget that match best. A word of the query counts if it is rare, both
    in ordinary language and among the texts. Function words count only if it has no others.
    """
    words, asked = Words.of(map(words_of, texts)), Words.of([words_of(query)])
    lengths = np.array(list(map(word_count, texts)))
    information = content_of(asked, language).information
    weights = information if information.any() else np.ones(len(information))
    stems, owners = np.array(list(map(_stem, words.forms)), np.str_), words.owners
    match = np.zeros(len(texts))
    for code, weight in dict(zip(asked.codes.tolist(), weights.tolist(), strict=True)).items():
        holders = np.unique(owners[(stems == _stem(asked.forms[code]))[words.codes]])
        match[holders] += weight * np.log((len(texts) + 1) / (len(holders) + 0.5))
    match[lengths > budget] = 0
    order = np.argsort(-match)
    last = min(int(np.searchsorted(np.cumsum(lengths[order]), _CHOICE * budget)), len(texts) - 1)
    return np.asarray((match > 0) & (match >= match[order[last]]))


def _stem(word: str) -> str:
    """Without a plural's s, or "fonts" would be too short to match "font"."""
    return (word.removesuffix("s") if len(word) > 3 else word)[:STEM]
