"""`evaluate`: every score that a pair of corpora allows."""

from collections.abc import Iterable

import numpy as np

from partwise.data.corpus import Sentence, as_table
from partwise.data.table import Table
from partwise.metrics.attachment import attachment_scores
from partwise.runtime.errors import PartwiseError


class Scores(dict[str, float]):
    """Unrounded fractions, and counts, by name. Printing gives a table in percent."""

    def __str__(self) -> str:
        return "\n".join(
            f"{name:<10}{value:>9,}"
            if isinstance(value, int)
            else f"{name.upper():<10}{100 * value:>9.2f}"
            for name, value in self.items()
        )


def evaluate(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Scores:
    """Score predictions against gold labels for the same words. Unknown gold labels are skipped."""
    truth, guess = as_table(gold), as_table(predicted)
    _check_same_words(truth, guess)
    scores = attachment_scores(truth, guess)
    if not scores:
        raise PartwiseError(f"{truth.name}: there are no gold heads to score against")
    if not guess.has("head"):
        raise PartwiseError(f"{guess.name}: there are no predicted heads to score")
    return Scores(scores, sentences=len(truth), words=truth.size)


def _check_same_words(gold: Table, predicted: Table) -> None:
    shared = np.arange(min(gold.size, predicted.size))
    gold_words, words = gold.columns["form"], predicted.columns["form"]
    predicted.refuse(
        ~words.take(shared).equal(gold_words.take(shared))
        | (gold.positions()[shared] != predicted.positions()[shared]),
        lambda token: (
            f"word {predicted.positions()[token]}, {words.at(token)!r}, does not match word "
            f"{gold.positions()[token]}, {gold_words.at(token)!r}, at {gold.place(token)}; "
            "both files must hold the same sentences and words"
        ),
    )
    if gold.size != predicted.size:
        raise PartwiseError(
            f"{predicted.name} has {predicted.size:,} words and {gold.name} has {gold.size:,}; "
            "both files must hold the same sentences and words"
        )
