"""Accuracy, and precision, recall and F1 over spans."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.labels import TokenLabels
from partwise.data.values import label_text
from partwise.metrics.clustering import clustering_scores
from partwise.metrics.evidence import Evidence, Paired, precision_and_recall, scores_by_label
from partwise.runtime.arrays import Ints, first_items, sums_within
from partwise.runtime.errors import PartwiseError


def label_scores(
    gold: TokenLabels, predicted: TokenLabels, offsets: Ints, evidence: Evidence
) -> dict[str, Any]:
    if len({type(label) for each in (gold, predicted) for label in each.classes()}) > 1:
        predicted = predicted._replace(
            choices=[frozenset(map(label_text, c)) for c in predicted.choices]
        )
        gold = gold._replace(
            choices=[frozenset(map(label_text, choice)) for choice in gold.choices]
        )
    classes = gold.classes(predicted.classes())
    right = gold.single(classes)
    if not (right >= 0).any():
        raise PartwiseError("there are no gold labels to score against")
    return tagging_scores(classes, right, predicted.single(classes), offsets, evidence)


def tagging_scores(
    labels: Sequence[object], gold: Ints, predicted: Ints, offsets: Ints, evidence: Evidence
) -> dict[str, Any]:
    """Scores of two lists of codes into `labels`, where −1 is an unknown label.

    Spans are scored if the labels are chunks, in the sentences whose gold labels are all known.
    """
    known = gold >= 0
    same = known & (gold == predicted)
    scores: dict[str, Any] = {"accuracy": evidence.share("accuracy", same, known, offsets)}
    evidence.labels["label"] = Paired(labels, gold[known], predicted[known], same[known])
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
    starts = [np.flatnonzero(whole)[each] for each in (spans[0][right], spans[0], gold_spans[0])]
    hits, *sizes = (np.bincount(each, minlength=len(gold)) for each in starts)
    evidence.share("f1", 2 * hits, sizes[0] + sizes[1], offsets)
    evidence.scored["f1"] = sums_within(offsets, whole)
    scores |= precision_and_recall(*map(len, kinds))
    return scores | {"by_label": scores_by_label(chunks.kinds, kinds, "spans")}
