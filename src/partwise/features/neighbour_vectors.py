"""A vector for each word of a text, from the words that stand next to it.

The counts become positive pointwise mutual information, which a truncated SVD reduces (Levy,
Goldberg and Dagan 2015).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from partwise.data.table import Table
from partwise.features.latent import right_singular_vectors, sparse_unit_rows, unit_rows
from partwise.features.properties import hash_properties
from partwise.runtime.arrays import Floats, first_items, ranks_of

_DIMENSIONS, _NEIGHBOUR_WORDS = 50, 2000
# A rarer word's vector would mostly reflect the one training sentence that it occurs in.
_LEAST_COUNT = 3
# The length of a token's own vector, and of each of its two neighbours'.
_TOKEN_SCALE, _NEIGHBOUR_SCALE = 2.0, 1.0


class NeighbourVectors(NamedTuple):
    """The last of the `vectors` is zero, for words that have no row."""

    rows: Mapping[str, int]
    vectors: Floats

    @staticmethod
    def of(text: Table, seed: int) -> "NeighbourVectors":
        codes, words = text.columns["form"].map(str.lower).compact()
        counts, opens = np.bincount(codes), first_items(text.offsets)
        ranks = ranks_of(-counts)[codes]
        shapes = hash_properties(text, {"word": "form"}, ["shape"])[1:, 0]
        # As a neighbour, a rare word counts by its shape.
        rare = _NEIGHBOUR_WORDS + np.unique(shapes, return_inverse=True)[1]
        seen_as = 1 + np.where(ranks < _NEIGHBOUR_WORDS, ranks, rare)
        sides = np.roll(seen_as, 1) * ~opens, np.roll(seen_as * ~opens, -1)
        kept = np.flatnonzero(counts >= _LEAST_COUNT)
        pairs = sparse.hstack(
            [sparse.csr_array((np.ones(len(s)), (codes, s))) for s in sides], "csr"
        )
        matrix = _mutual_information(sparse.coo_array(pairs[kept]))
        weighted = sparse.diags_array(np.minimum(counts[kept], 100) ** 0.25) @ matrix
        axes = right_singular_vectors(weighted, min(_DIMENSIONS, len(kept)), seed)
        vectors = matrix @ (axes / np.sqrt(np.linalg.norm(weighted @ axes, axis=0) + 1e-9))
        vectors = np.pad(unit_rows(vectors - vectors.mean(axis=0)), ((0, 1), (0, 0)))
        # Half precision keeps BLAS's order of summation from changing the result.
        rounded = vectors.astype(np.float16).astype(np.float32)
        return NeighbourVectors({words[at]: row for row, at in enumerate(kept.tolist())}, rounded)

    def around(self, table: Table) -> Floats:
        """For each token, its vector and those of the tokens before and after it."""
        rows = table.columns["form"].integers(lambda word: self.rows.get(word.lower(), -1))
        opens = first_items(table.offsets)
        before, after = (
            np.where(opens, -1, np.roll(rows, 1)),
            np.roll(np.where(opens, -1, rows), -1),
        )
        parts = ((rows, _TOKEN_SCALE), (before, _NEIGHBOUR_SCALE), (after, _NEIGHBOUR_SCALE))
        return np.hstack([self.vectors[each] * np.float32(scale) for each, scale in parts])


def _mutual_information(counts: sparse.coo_array) -> sparse.csr_array:
    """Positive PMI, weighted by the logarithm of each pair's count, in rows of length 1."""
    smoothed = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1)[counts.row] * smoothed[counts.col] / smoothed.sum()
    values = np.maximum(np.log(counts.data / expected), 0) * np.log1p(counts.data)
    return sparse_unit_rows(sparse.csr_array((values, (counts.row, counts.col)), counts.shape))
