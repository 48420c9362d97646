"""Accuracy, and precision, recall and F1 over spans."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.labels import TokenLabels
from partwise.data.values import label_text
from partwise.metrics.alignment import Alignment, marked
from partwise.metrics.clustering import clustering_scores
from partwise.metrics.evidence import Evidence, Paired, precision_and_recall, scores_by_label
from partwise.metrics.pairing import matches
from partwise.runtime.arrays import Ints, first_items, sums_within
from partwise.runtime.errors import PartwiseError


def label_scores(
    gold: TokenLabels, predicted: TokenLabels, offsets: Ints, evidence: Evidence
) -> dict[str, Any]:
    return aligned_label_scores(gold, predicted, Alignment.identity(offsets), evidence)


def aligned_label_scores(
    gold: TokenLabels, predicted: TokenLabels, alignment: Alignment, evidence: Evidence
) -> dict[str, Any]:
    if len({type(label) for each in (gold, predicted) for label in each.classes()}) > 1:
        gold, predicted = (
            each._replace(choices=[frozenset(map(label_text, choice)) for choice in each.choices])
            for each in (gold, predicted)
        )
    classes = gold.classes(predicted.classes())
    right = gold.single(classes)
    if not (right >= 0).any():
        raise PartwiseError("there are no gold labels to score against")
    return tagging_scores(classes, right, predicted.single(classes), alignment, evidence)


def tagging_scores(
    labels: Sequence[object], gold: Ints, predicted: Ints, alignment: Alignment, evidence: Evidence
) -> dict[str, Any]:
    """Scores of two lists of codes into `labels`, where −1 is an unknown label.

    Accuracy is a share of the gold words, so one that no predicted word is aligned with is wrong.
    """
    known = gold >= 0
    same = known & alignment.agree(gold, predicted)
    accuracy = evidence.share("accuracy", same, known, alignment.gold_offsets)
    scores: dict[str, Any] = {"accuracy": accuracy}
    paired = evidence.labels["label"] = Paired.of(labels, gold, predicted, same, alignment)
    if len(paired.gold):
        scores |= clustering_scores(paired.gold, paired.predicted + 1)
        scores["many_to_one"] *= len(paired.gold) / int(known.sum())
    if Chunks([labels[code] for code in np.unique(gold[known])]).are_chunks:
        scores |= _span_scores(Chunks([*labels, "O"]), gold, predicted, alignment, evidence)
    return scores


def _span_scores(
    chunks: Chunks, gold: Ints, predicted: Ints, alignment: Alignment, evidence: Evidence
) -> dict[str, Any]:
    """Over the sentences whose gold labels are all known. A span is right if a gold span of its
    kind covers the same characters, however they are cut into words.
    """
    offsets = alignment.gold_offsets
    if len(alignment.words) == len(gold) == len(predicted):
        # Words are finer than characters, which cannot tell apart those of a multi-word token.
        alignment = Alignment.identity(offsets)._replace(offsets=alignment.offsets)
    whole = np.repeat(sums_within(offsets, gold < 0) == 0, np.diff(offsets))
    if not whole.any():
        return {}
    gold_firsts, gold_lasts, gold_kinds = chunks.spans(
        np.where(whole, gold, -1), first_items(offsets)
    )
    spans = np.stack(chunks.spans(predicted, first_items(alignment.offsets)))
    firsts, lasts, kinds = spans[:, whole[alignment.anchors[spans[0]]]]
    found = matches(
        alignment.gold_layout.ranges(gold_firsts, gold_lasts),
        alignment.layout.ranges(firsts, lasts),
    )
    right = np.append(kinds, -1)[found] == gold_kinds
    marks = [marked(each, len(gold)) for each in (gold_firsts[right], gold_firsts)]
    evidence.ratio("f1", alignment.tally(marks[0], marks[1], marked(firsts, len(predicted))))
    evidence.scored["f1"] = sums_within(offsets, whole)
    counted = (gold_kinds[right], kinds, gold_kinds)
    by_label = scores_by_label(chunks.kinds, counted, "spans")
    return precision_and_recall(*map(len, counted)) | {"by_label": by_label}
