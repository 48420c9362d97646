"""Training a head on labels that only whole documents have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from partwise.data.nodes import DOCUMENT
from partwise.data.values import Label
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.stages.classifying.flat import FlatHead
from partwise.stages.classifying.levels import Known, allowed_labels, are_labelled
from partwise.training import thresholds
from partwise.training.classifying.logistic import OneOf, Targets
from partwise.training.classifying.tuning import Tuning, products_in
from partwise.training.classifying.validation import Fold, Score, splits_of
from partwise.training.held_out import temperature_for
from partwise.training.options import DecisionLog, Options

_MOST_STEPS = 150


@dataclass(frozen=True)
class Rows:
    """Documents as rows of features, each with its text. The dev documents come last.

    So many `unlabelled` others have shaped the latent features too.
    """

    matrix: sparse.csr_array
    latent_columns: slice
    unlabelled: int
    texts: Sequence[str]
    is_dev: Bools

    def fitted(
        self, targets: Targets, known: Known, options: Options, log: DecisionLog
    ) -> tuple[Floats, int, list[tuple[Ints, Array]]]:
        """The weights and their steps; and for each split, its test rows and their scores."""
        is_known = are_labelled(known)
        train, dev = (np.flatnonzero(is_known & (self.is_dev == each)) for each in (False, True))
        if len(dev):
            splits = [Fold(train, dev)]
        else:
            size = products_in(self.matrix, train, targets)
            texts = [self.texts[at] for at in train.tolist()]
            affordable = 3 * thresholds.PRODUCTS_TO_TUNE / size
            splits = [
                Fold(train[a], train[b]) for a, b in splits_of(texts, affordable, options.seed)
            ]
        steps = options.iterations or _MOST_STEPS
        growth = len(train) / len(splits[0].train) if splits else 1.0
        has_raw = self.unlabelled + (~is_known).sum() >= thresholds.RAW_PER_LABELLED * len(train)
        latent = self.latent_columns, bool(has_raw)
        search = Tuning(self.matrix, targets, *latent, options.C, steps, growth, options.n_jobs)
        setting, scores, _ = tuned = search.best(splits)
        tested = sum(map(len, scores))
        reason = f"it is best on {tested:,} held-out labels, or near enough"
        reason = reason if tested >= thresholds.DOCUMENTS_TO_TUNE else "there are few labels"
        log.choose("C", options.C, setting.C, reason)
        if has_raw and self.latent_columns.stop > self.latent_columns.start:
            log.take("weight of latent features", setting.latent, reason)
        if isinstance(targets, OneOf):
            balance = {0.0: "none", 0.5: "half", 1.0: "full"}[setting.balance]
            log.take("class balance", balance, reason)
        tests = [split.test for split in splits]
        return *search.weights(train, tuned), list(zip(tests, scores, strict=True))


def marks_of(known: Known, labels: Sequence[Label]) -> Bools:
    return allowed_labels(np.full(len(known), DOCUMENT), known, {DOCUMENT: labels}, len(labels))


def train_flat(
    rows: Rows,
    known: Known,
    start: FlatHead,
    options: Options,
    log: DecisionLog,
) -> tuple[FlatHead, int, dict[str, Score]]:
    """`start` is the head without its weights."""
    allowed = marks_of(known, start.labels)
    # A dev label that training lacks is always wrong, and says nothing about the settings.
    targets = OneOf(allowed | ~allowed.any(axis=1, keepdims=True))
    weights, steps, held_out = rows.fitted(targets, known, options, log)
    found = {}
    if held_out:
        tested, scores = map(np.concatenate, zip(*held_out, strict=True))
        is_right = allowed[tested, scores.argmax(axis=1)]
        weights /= temperature_for(lambda t: softmax(scores / t, axis=1).max(axis=1), is_right)
        found[DOCUMENT] = Score.of_accuracy(is_right, [known[at] for at in tested])
    return FlatHead(start.labels, start.levels, start.joint, weights), steps, found
