"""The labels that come with a tagger's input, and its predictions as lists."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from partwise.data.label_checks import check_chunk_labels, check_has_outside
from partwise.data.labels import TokenLabels, check_same_shape, training_labels
from partwise.data.values import Label
from partwise.metrics.evidence import Evidence
from partwise.metrics.tagging import label_scores
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.decoding import Decoder
from partwise.stages.tagging.inputs import Sequences


def labels_of(given: Sequences, y: Any, column: str | None, alternatives: bool) -> TokenLabels:
    if given.is_corpus and y is not None:
        raise PartwiseError(
            "a corpus holds its own labels; to give others, pass [s.words for s in corpus] as X"
        )
    if y is not None:
        labels, offsets = TokenLabels.of_lists(y, "y")
        check_same_shape((given.name, "y"), given.offsets, offsets)
        return labels
    if given.is_corpus and column and column in given.table.columns:
        return TokenLabels.of_table(given.table, column, alternatives)
    return TokenLabels.unknown(given.size)


def labels_to_learn(
    given: Sequences, y: Any, column: str | None, alternatives: bool
) -> TokenLabels:
    labels = labels_of(given, y, column, alternatives)
    if column == "feats" and given.is_corpus and given.table.is_conllu:
        labels = training_labels(given.table, column, alternatives)
    check_chunk_labels(labels, given.place)
    return labels


def gold_of(given: Sequences, y: Any, column: str | None, alternatives: bool) -> TokenLabels:
    """Labels to score against."""
    check_chunk_labels(labels := labels_of(given, y, column, alternatives), given.place)
    if given.is_corpus:
        check_has_outside(labels, given.table)
    return labels


def pins_of(given: Sequences, keep: Any, column: str | None, alternatives: bool) -> TokenLabels:
    """The labels to keep. A sentence with no FEATS at all counts as unannotated, whatever the other
    sentences have.
    """
    pins = labels_of(given, None if keep is True else keep, column, alternatives)
    if keep is True and column == "feats":
        table = given.table
        begun = table.per_token(table.per_sentence(table.columns[column].known()) > 0)
        return pins.only(begun)
    return pins


def by_sentence(items: list[Any], offsets: Ints) -> list[list[Any]]:
    return [items[start:stop] for start, stop in pairwise(offsets.tolist())]


def named(classes: Sequence[Label], path: Array) -> list[Label]:
    return list(map(classes.__getitem__, path.tolist()))


def score_of(gold: TokenLabels, decoder: Decoder, given: Sequences, prefer_f1: bool) -> float:
    """Accuracy, or many-to-one for induced classes, which share no name with the labels."""
    guess = TokenLabels(decoder.best(), [frozenset([label]) for label in decoder.classes])
    scores = label_scores(gold, guess, given.offsets, Evidence())
    if decoder.classes[0] == "C1" and set(decoder.classes).isdisjoint(gold.classes()):
        return float(scores["many_to_one"])
    return float(scores["f1" if prefer_f1 and "f1" in scores else "accuracy"])
