"""Spherical k-means, which groups unit vectors by their cosines."""

import numpy as np
from scipy import sparse

from partwise.features.latent import unit_rows
from partwise.runtime.arrays import Array, Ints


def k_means(vectors: Array, weights: Array, centres: Array, steps: int) -> tuple[float, Ints]:
    """Start from `centres`. Returns the summed cosines to the final centres, and the classes."""
    count, classes = len(vectors), np.full(len(vectors), -1)
    for _ in range(steps):
        # Rounding to float32 keeps BLAS's order of summation from deciding ties.
        earlier, classes = classes, (vectors @ centres.T).astype(np.float32).argmax(axis=1)
        members = sparse.csr_array((weights, (classes, np.arange(count))), (len(centres), count))
        centres = unit_rows(sums := np.asarray(members @ vectors))
        if (classes == earlier).all():
            break
    return float(np.linalg.norm(sums, axis=1).sum()), classes


def spread_centres(vectors: Array, weights: Array, size: int, random: np.random.Generator) -> Array:
    """Initial centres by greedy k-means++: each is the best of a few, drawn far from the others."""
    chosen, distances = [], np.ones(len(vectors))
    for _ in range(size):
        probabilities = weights * distances + 1e-12
        drawn = random.choice(len(vectors), 3, p=probabilities / probabilities.sum())
        nearest = np.clip(1 - vectors[drawn] @ vectors.T, 0, distances)
        best = int((nearest @ weights).argmin())
        chosen.append(drawn[best])
        distances = nearest[best]
    return np.asarray(vectors[chosen])
