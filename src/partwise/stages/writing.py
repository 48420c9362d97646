"""The one place where a prediction is written into a table: labels, confidences and ranks."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, filterfalse

import numpy as np

from partwise.data.annotations import (
    confidence_key,
    with_confidences,
    with_ranks,
    without_confidences,
)
from partwise.data.conllu import without_enhanced_graphs
from partwise.data.formats.spaced_labels import can_hold_spaced
from partwise.data.table import UNKNOWN, Column, Table, confidence_column
from partwise.runtime.errors import PartwiseError
from partwise.stages.stage import Prediction

_CELL_END = re.compile("[\t\r\n]")


def written(table: Table, prediction: Prediction, keep: bool, read: Collection[str]) -> Table:
    """`read` names the columns that the stage took as input."""
    table = _without_stale(table, prediction, keep, read)
    if alternatives := prediction.alternatives:
        table = with_ranks(table.take(alternatives.sentences), *alternatives)
    labels = chain.from_iterable(column.values for column in prediction.columns.values())
    for label in filterfalse(str.isalnum, labels):
        if not label or _CELL_END.search(label):
            raise PartwiseError(f"the label {label!r} cannot be written in a column")
        if " " in label and table.separator == " " and not can_hold_spaced(table, label):
            table = replace(table, separator="\t")
    table = table.with_columns(prediction.columns)
    for name, probabilities in prediction.probabilities.items():
        table = with_confidences(table, probabilities, confidence_key(table, name))
    return table


def _without_stale(
    table: Table, prediction: Prediction, keep: bool, read: Collection[str]
) -> Table:
    """Confidences and the enhanced graph describe labels that are about to be replaced."""
    names = [name for name in prediction.columns if name in table.columns]
    replaced = {name: ~(keep & table.columns[name].known()) for name in names}
    if "head" in replaced and table.has("deps"):
        is_new = table.per_sentence(np.any(list(replaced.values()), axis=0)) > 0
        table = without_enhanced_graphs(table, is_new)
    for name, tokens in replaced.items():
        if table.is_conllu:
            table = without_confidences(table, confidence_key(table, name), tokens)
        elif (stale := confidence_column(table)) and stale not in (name, *read):
            blank = Column.constant(UNKNOWN, table.size).where(tokens, table.columns[stale])
            is_gone = prediction.probabilities or tokens.all()
            table = (
                table.without_columns([stale]) if is_gone else table.with_columns({stale: blank})
            )
    return table
