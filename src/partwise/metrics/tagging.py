"""Accuracy, and precision, recall and F1 over spans."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.data.chunks import Chunks
from partwise.metrics.clustering import clustering_scores
from partwise.runtime.arrays import Ints, first_items


def tagging_scores(
    labels: Sequence[object], gold: Ints, predicted: Ints, offsets: Ints
) -> dict[str, Any]:
    """Scores of two lists of codes into `labels`, where −1 is an unknown label.

    Spans are scored if the labels are chunks, in the sentences whose gold labels are all known.
    """
    known = gold >= 0
    scores: dict[str, Any] = {"accuracy": float((gold == predicted)[known].mean())}
    scores |= clustering_scores(gold[known], predicted[known] + 1)
    if not Chunks([labels[code] for code in np.unique(gold[known])]).are_chunks:
        return scores
    chunks, opens = Chunks([*labels, "O"]), first_items(offsets)
    sentence = np.cumsum(opens)
    whole = (np.bincount(sentence, ~known) == 0)[sentence]
    if not whole.any():
        return scores
    gold_spans, spans = (chunks.spans(codes[whole], opens[whole]) for codes in (gold, predicted))
    gold_at = np.full((len(gold), 2), -1)
    gold_at[gold_spans[0]] = np.stack(gold_spans[1:], 1)
    right = (gold_at[spans[0]] == np.stack(spans[1:], 1)).all(axis=1)
    kinds = (spans[2][right], spans[2], gold_spans[2])
    counts = np.stack([np.bincount(kind, minlength=len(chunks.kinds)) for kind in kinds], 1)
    by_label = {
        kind: {**_precision_and_recall(*row), "spans": row[2]}
        for kind, row in zip(chunks.kinds, counts.tolist(), strict=True)
        if any(row)
    }
    return scores | _precision_and_recall(*counts.sum(axis=0).tolist()) | {"by_label": by_label}


def _precision_and_recall(right: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(predicted + gold, 1),
    }
