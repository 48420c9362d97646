"""Scores for induced classes, whose names mean nothing."""

import numpy as np

from partwise.runtime.arrays import Ints


def clustering_scores(gold: Ints, predicted: Ints) -> dict[str, float]:
    """Accuracy when each class stands for its commonest label, and the V-measure (Rosenberg and
    Hirschberg 2007). Both take codes from 0.
    """
    width = int(gold.max()) + 1
    pairs, counts = np.unique(predicted * width + gold, return_counts=True)
    best = np.zeros(predicted.max() + 1, np.int64)
    np.maximum.at(best, pairs // width, counts)
    entropy_sum = _entropy(np.bincount(gold)) + _entropy(np.bincount(predicted))
    mutual_information = max(entropy_sum - _entropy(counts), 0.0)
    return {
        "many_to_one": float(best.sum() / len(gold)),
        "v_measure": 2 * mutual_information / entropy_sum if entropy_sum else 1.0,
    }


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())
