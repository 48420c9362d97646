"""What an audit finds, and how held-out probabilities become such findings."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from partwise.runtime.arrays import Array, Doubles, Ints, evenly_spaced
from partwise.runtime.errors import PartwiseError
from partwise.training.held_out import FOLDS, folds_of

_WEIGHTS, _ROUNDS, _MOST_WEIGHED = (0.01, 0.2, 0.4, 0.6, 0.8, 1.0, 1.3, 1.7), 2, 20_000


class Finding(NamedTuple):
    """A label that may be wrong. `sentence` counts sentences or documents from 0, and `word` counts
    their words from 1, as an ID does; for a document's own label it is None.

    `odds` says how many times as likely as the `given` label the model finds the `expected` one.
    `text` is the word, or the start of the document. `place` names its file and line.
    """

    sentence: int
    word: int | None
    column: str
    given: str
    expected: str
    odds: float
    text: str
    place: str


def splits(texts: Sequence[str], is_labelled: Array, name: str) -> Iterator[tuple[Ints, Ints]]:
    """Items to train on and to judge. A repeated text is never on both sides."""
    folds = folds_of(texts, is_labelled)
    if len(np.unique(folds[is_labelled])) < FOLDS:
        raise PartwiseError(f"{name}: an audit needs at least {FOLDS} different labelled items")
    for fold in range(FOLDS):
        train, test = is_labelled & (folds != fold), is_labelled & (folds == fold)
        yield np.flatnonzero(train), np.flatnonzero(test)


def disagreements(judges: Sequence[Array], given: Ints) -> tuple[Ints, Doubles]:
    """For each row, the best choice and its odds against the `given` one, or 0 if that is −1.

    Each of the `judges` has a log score for each row and choice. They are added with the weights
    that predict the given choices best, so that the odds of all columns can stand in one list.
    """
    rows = np.flatnonzero(given >= 0)
    rows = rows[evenly_spaced(len(rows), _MOST_WEIGHED)]
    samples, weights = np.stack([each[rows] for each in judges]), np.full(len(judges), 0.3)

    def likelihood(at: int, weight: float) -> float:
        trial = np.where(np.arange(len(weights)) == at, weight, weights)
        found = softmax((trial[:, None, None] * samples).sum(axis=0), axis=1)
        # The errors that are sought must not decide the weights, so their loss is bounded.
        return float(np.log(found[np.arange(len(rows)), given[rows]] + 1e-3).sum())

    for at in [*range(len(judges))] * _ROUNDS if len(rows) else ():
        weights[at] = max(_WEIGHTS, key=partial(likelihood, at))
    scores = reduce(np.add, map(np.multiply, weights.tolist(), judges))
    lead = scores.max(axis=1) - scores[np.arange(len(given)), given.clip(0)]
    return scores.argmax(axis=1), np.where(given >= 0, np.exp(lead.astype(float).clip(max=99)), 0)


def with_unseen(scores: Array, places: Sequence[int], count: int) -> Array:
    """A model's scores among all the labels. One that it never saw is as unlikely as its others."""
    found = np.repeat(np.median(scores, axis=1, keepdims=True), count, axis=1)
    found[:, places] = scores
    return found
