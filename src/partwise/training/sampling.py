"""Samples of sentences, limited by their number of words."""

import numpy as np

from partwise.data.table import Table
from partwise.runtime.arrays import Ints, offsets_of

_SHORT, _FEWEST_SENTENCES = 20, 100


def first_up_to(order: Ints, lengths: Ints, total: int) -> Ints:
    """The first items in `order`, up to the one with which their `lengths` reach the `total`."""
    return order[offsets_of(lengths[order])[:-1] < total]


def short_sentences(lengths: Ints, most_words: int) -> Ints:
    """A random sample of short sentences, which are the quickest and the best to learn from."""
    longest = max(_SHORT, np.sort(lengths)[:_FEWEST_SENTENCES].max(initial=0))
    short = np.random.default_rng(0).permutation(np.flatnonzero(lengths <= longest))
    return np.sort(short[np.cumsum(lengths[short]) <= most_words])


def short_sample(raw: Table, most_words: int) -> Table:
    return raw.take(short_sentences(raw.lengths, most_words))
