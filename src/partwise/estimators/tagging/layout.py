"""Where a tagger finds labels in its input, and how it hands predictions back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from partwise.data.label_checks import check_chunk_labels, check_has_outside
from partwise.data.labels import TokenLabels, check_same_shape
from partwise.data.table import Column, Table
from partwise.data.values import Label
from partwise.estimators.tagging.inputs import ARRAYS, WORDS, Sequences, TokenFeatures
from partwise.features.tagger_templates import default_templates
from partwise.features.templates import split_templates
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError


def choose_reading(
    given: Sequences,
    labels: TokenLabels,
    column: str | None,
    templates: str | Sequence[str] | None,
    generative: bool,
) -> TokenFeatures:
    """How to read input like this, whose labels stand in `column`."""
    if given.kind != WORDS:
        if templates is not None:
            raise PartwiseError(f"templates apply to words, and {given.name} holds {given.kind}")
        return TokenFeatures(str(given.kind), width=given.width if given.kind == ARRAYS else 0)
    if templates is None:
        names = [] if given.table.is_conllu else given.table.fields[1:]
        before = list(takewhile(lambda name: name != column, names))
        entities = 2 * (labels.single(["O"]) == 0).sum() > labels.known().sum()
        columns = list(filter(given.table.has, before))
        return TokenFeatures(WORDS, default_templates(columns, generative, bool(entities)))
    listed = split_templates(templates) if isinstance(templates, str) else templates
    if not (isinstance(listed, Sequence) and listed and all(isinstance(t, str) for t in listed)):
        raise PartwiseError("templates must be strings, such as ['word[0]', 'word[-1] suffix2[0]']")
    reading = TokenFeatures(WORDS, [" ".join(template.split()) for template in listed])
    if column in reading.columns.values():
        raise PartwiseError(f"a template reads {column}, which holds the labels to predict")
    return reading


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


def gold_of(given: Sequences, y: Any, column: str | None, alternatives: bool) -> TokenLabels:
    """Labels to score against."""
    check_chunk_labels(labels := labels_of(given, y, column, alternatives), given.place)
    if given.is_corpus:
        check_has_outside(labels, given.table)
    return labels


def pins_of(given: Sequences, keep: Any, column: str | None, alternatives: bool) -> TokenLabels:
    """A sentence with no features at all is taken to wait for them, whatever the others have."""
    pins = labels_of(given, None if keep is True else keep, column, alternatives)
    if keep is True and column == "feats":
        table = given.table
        begun = table.per_token(table.per_sentence(table.columns[column].known()) > 0)
        return pins.only(begun)
    return pins


def with_labels(table: Table, column: str, classes: Sequence[Label], path: Ints) -> Table:
    texts = list(map(str, classes))
    for text in texts:
        if not text or any(end in text for end in "\t\r\n"):
            raise PartwiseError(f"the label {text!r} cannot be written in a column")
    if table.separator == " " and any(" " in text for text in texts):
        table = replace(table, separator="\t")
    return table.with_columns({column: Column(path.astype(np.int32), texts)})


def by_sentence(items: list[Any], offsets: Ints) -> list[list[Any]]:
    return [items[start:stop] for start, stop in pairwise(offsets.tolist())]


def named(classes: Sequence[Label], path: Array) -> list[Label]:
    return list(map(classes.__getitem__, path.tolist()))
