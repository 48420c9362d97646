"""What a prediction may carry beside its labels: confidences, and a rank among alternatives."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from partwise.data.columns import column_name
from partwise.data.corpus import Sentence
from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Array, Doubles, Ints, offsets_of

HEAD_CONFIDENCE, TAG_CONFIDENCE = "HeadConfidence", "TagConfidence"
DOUBTFUL = "Doubtful"
_STEPS = 1000
_SENTENCE_ID = re.compile(r"^(# sent_id\s*=\s*\S+)", re.MULTILINE)
_OWN_COMMENTS = re.compile(r"^# (rank|probability|score) = .*\n", re.MULTILINE)
_SUGGESTION_COMMENTS = re.compile(r"^# (suggestion|doubtful) = .*\n", re.MULTILINE)
_DOUBTFUL_COMMENT = re.compile(r"^(# suggestion = .*\n)# doubtful = .*\n", re.MULTILINE)
_DOCUMENT_MARKS = re.compile(r"^(# new(doc|par)\b|-*docstart).*\n+", re.MULTILINE | re.IGNORECASE)


def with_confidences(table: Table, confidences: Array, key: str) -> Table:
    """`key=0.987` in MISC, in place of an earlier one; in a column file, a new last column."""
    numerals = [f"{step / _STEPS:.3f}" for step in range(_STEPS + 1)]
    column = Column(np.rint(np.clip(confidences, 0, 1) * _STEPS).astype(np.int32), numerals)
    if not table.is_conllu:
        return table.with_columns({column_name(len(table.columns) + 1): column})
    return with_misc(table, key, column)


def confidences_of(table: Table, key: str) -> Doubles:
    """Undo `with_confidences`. A token without one gets NaN."""
    item = re.compile(rf"(?:^|\|){key}=(0\.[0-9]+|1\.0+)(?:\||$)")
    column = table.columns["misc" if table.is_conllu else column_name(len(table.columns))]
    found = (item.search(cell if table.is_conllu else f"{key}={cell}") for cell in column.values)
    return np.array([float(match[1]) if match else np.nan for match in found])[column.codes]


def with_misc(table: Table, key: str, values: Column) -> Table:
    """`key=value` in MISC, in place of an earlier one. An empty value leaves none."""

    def others(misc: str) -> str:
        items = [item for item in misc.split("|") if item.partition("=")[0] not in (UNKNOWN, key)]
        return "|".join(filter(None, items))

    kept, width = table.columns["misc"].map(others), len(values.values)
    pairs, codes = np.unique(kept.codes * np.int64(width) + values.codes, return_inverse=True)
    added = [value and f"{key}={value}" for value in values.values]
    items = ((kept.values[pair // width], added[pair % width]) for pair in pairs.tolist())
    cells = Column.of("|".join(filter(None, own)) or UNKNOWN for own in items)
    return table.with_columns({"misc": cells.take(codes)})


def with_suggestion(text: str, rank: int, doubtful: str) -> str:
    """What stands before a sentence that `suggest` has taken out of its document."""
    own = _SUGGESTION_COMMENTS.sub("", without_document_marks(text))
    return with_comments(own, f"# suggestion = {rank}\n# doubtful = {doubtful}\n")


def without_doubts(table: Table, key: str) -> Table:
    """Doubts about a suggestion's labels must not pass for doubts about new ones.

    Other sentences keep their MISC whole.
    """
    if not table.is_conllu:
        return table
    firsts = table.before.take(table.offsets[:-1]).strings()
    suggested = np.array(["# suggestion = " in text for text in firsts], bool)
    if not suggested.any():
        return table
    cleared = table
    for stale in (key, DOUBTFUL):
        cleared = with_misc(cleared, stale, Column.constant("", table.size))
    both = Column.concatenate([table.columns["misc"], cleared.columns["misc"]])
    misc = both.take(np.arange(table.size) + table.size * np.repeat(suggested, table.lengths))
    before = table.before.map(lambda text: _DOUBTFUL_COMMENT.sub(r"\1", text))
    return replace(table.with_columns({"misc": misc}), before=before)


def with_comments(text: str, comments: str) -> str:
    """What stands before a sentence's first word, with more comments after those that it has."""
    # A multi-word token's line may stand in this text, and comments must come before it.
    own = re.match(r"(?:[^0-9\n].*\n|\n)*", text)
    cut = own.end() if own else 0
    return f"{text[:cut]}{comments}{text[cut:]}"


def without_document_marks(text: str) -> str:
    return _DOCUMENT_MARKS.sub("", text)


def ranked(
    table: Table,
    found: Sequence[Sequence[tuple[Ints, float]]],
    labelled: Callable[[Table, Ints], Table],
) -> list[list[tuple[Sentence, float]]]:
    """A sentence for each alternative, whose codes `labelled` writes into a table.

    Each gets comments with its rank and probability, and later ranks the new IDs that UD asks for.
    """
    if not found:
        return []
    counts = np.array(list(map(len, found)))
    codes, values = zip(*(pair for each in found for pair in each), strict=True)
    table = labelled(table.take(np.repeat(np.arange(len(found)), counts)), np.concatenate(codes))
    bounds, firsts = offsets_of(counts), table.offsets[:-1]
    ranks = np.arange(len(table)) - np.repeat(bounds[:-1], counts) + 1
    before = table.before.strings()
    for token, rank, value in zip(firsts.tolist(), ranks.tolist(), values, strict=True):
        text = _OWN_COMMENTS.sub("", before[token])
        if rank > 1:
            text = _SENTENCE_ID.sub(rf"\1-rank{rank}", without_document_marks(text))
        before[token] = with_comments(text, f"# rank = {rank}\n# probability = {value:.6g}\n")
    table = replace(table, before=Column.of(before))
    pairs = [(Sentence(table, number), value) for number, value in enumerate(values)]
    return [pairs[start:stop] for start, stop in pairwise(bounds.tolist())]
