"""Naming clusters by words that are both common in them and particular to them."""

import numpy as np
from scipy import sparse

from partwise.features.bags import Bags
from partwise.features.naming import Strongest, are_common, largest
from partwise.runtime.arrays import Ints, owners_of


def distinctive_words(bags: Bags, labels: Ints, clusters: int) -> Strongest:
    """A word is in a share p of a cluster's documents, and in a share q of the others. It scores
    √(p − q) log(p / q), and less the more of the others have it, as they have "the".
    """
    starts, keys, _ = bags.attributes
    documents = owners_of(np.diff(starts))
    is_named = are_common(keys, documents) & bool(bags.words)
    words, columns = np.unique(keys[is_named], return_inverse=True)
    has = sparse.csr_array(
        (np.ones(len(columns), np.bool_), (documents[is_named], columns)), (len(labels), len(words))
    )
    # A lone letter is mostly the rest of a word with an apostrophe.
    names = [bags.words[key] for key in words.tolist()]
    is_word = np.array([len(name) > 1 or not name.isascii() for name in names], np.bool_)
    everywhere, found = has.sum(axis=0), Strongest()
    for cluster in range(clusters):
        inside, size = has[labels == cluster].sum(axis=0), int((labels == cluster).sum())
        p, q = inside / max(size, 1), (everywhere - inside) / max(len(labels) - size, 1)
        floor = 1 / (size + 1)
        scores = np.sqrt((p - q).clip(0)) * np.log((p + floor) / (q + floor)) * (1 - q) ** 4
        scores = scores.clip(0) * is_word
        found[f"C{cluster + 1}"] = largest(scores, names.__getitem__)
    return found
