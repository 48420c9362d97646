"""What a prediction may carry beside its labels: confidences, and a rank among alternatives."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from partwise.data.columns import column_name
from partwise.data.corpus import Sentence
from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Array, Ints, offsets_of

_STEPS = 1000
_SENTENCE_ID = re.compile(r"^(# sent_id\s*=\s*\S+)", re.MULTILINE)
_OWN_COMMENTS = re.compile(r"^# (rank|probability|score) = .*\n", re.MULTILINE)
_DOCUMENT_MARKS = re.compile(r"^(# new(doc|par)\b|-*docstart).*\n+", re.MULTILINE | re.IGNORECASE)


def with_confidences(table: Table, confidences: Array, key: str) -> Table:
    """`key=0.987` in MISC, in place of an earlier one; in a column file, a new last column."""
    numerals = [f"{step / _STEPS:.3f}" for step in range(_STEPS + 1)]
    column = Column(np.rint(np.clip(confidences, 0, 1) * _STEPS).astype(np.int32), numerals)
    if not table.is_conllu:
        return table.with_columns({column_name(len(table.columns) + 1): column})

    def others(misc: str) -> str:
        items = [item for item in misc.split("|") if item.partition("=")[0] not in (UNKNOWN, key)]
        return "|".join([*filter(None, items), f"{key}="])

    starts = table.columns["misc"].map(others).strings()
    return table.with_columns({"misc": Column.of(map(str.__add__, starts, column.strings()))})


def ranked(
    table: Table, counts: Ints, name: str, values: Sequence[float]
) -> list[list[tuple[Sentence, float]]]:
    """Group a table that has `counts[i]` alternatives of sentence i in a row.

    Each gets comments with its rank and value. Later ranks get IDs of their own, as UD requires.
    """
    bounds, firsts = offsets_of(counts), table.offsets[:-1]
    ranks = np.arange(len(table)) - np.repeat(bounds[:-1], counts) + 1
    before = table.before.strings()
    for token, rank, value in zip(firsts.tolist(), ranks.tolist(), values, strict=True):
        text = _OWN_COMMENTS.sub("", before[token])
        if rank > 1:
            text = _SENTENCE_ID.sub(rf"\1-rank{rank}", _DOCUMENT_MARKS.sub("", text))
        # A multi-word token's line may stand in this text, and comments must come before it.
        comments = re.match(r"(?:[^0-9\n].*\n|\n)*", text)
        cut = comments.end() if comments else 0
        before[token] = f"{text[:cut]}# rank = {rank}\n# {name} = {value:.6g}\n{text[cut:]}"
    table = replace(table, before=Column.of(before))
    pairs = [(Sentence(table, number), value) for number, value in enumerate(values)]
    return [pairs[start:stop] for start, stop in pairwise(bounds.tolist())]
