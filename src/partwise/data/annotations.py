"""What a prediction may carry beside its labels: confidences, and a rank among alternatives."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from partwise.data.conllu import with_comments
from partwise.data.table import UNKNOWN, Column, Table, column_name, confidence_column
from partwise.runtime.arrays import Array, Bools, Doubles, Ints

DOUBTFUL = "Doubtful"
_STEPS = 1000
_SENTENCE_ID = re.compile(r"^(# sent_id\s*=\s*\S+)", re.MULTILINE)
_RANK_COMMENTS = re.compile(r"^# rank = [0-9]+\n# probability = [-+.e0-9]+\n", re.MULTILINE)
_SUGGESTION_COMMENTS = re.compile(r"^# (suggestion|doubtful) = .*\n", re.MULTILINE)
_DOUBTFUL_COMMENT = re.compile(r"^(# suggestion = .*\n)# doubtful = .*\n", re.MULTILINE)
_DOCUMENT_MARKS = re.compile(r"^(# new(doc|par)\b|-*docstart).*\n+", re.MULTILINE | re.IGNORECASE)


def confidence_key(table: Table, column: str) -> str:
    """The key in MISC: `HeadConfidence` and so on. UPOS, or else XPOS, has `TagConfidence`."""
    is_main = (
        not table.is_conllu or column == "upos" or (column == "xpos" and not table.has("upos"))
    )
    return "TagConfidence" if is_main else f"{column.capitalize()}Confidence"


def with_confidences(table: Table, confidences: Array, key: str) -> Table:
    """`key=0.987` in MISC, in place of an earlier one; in a column file, a new last column."""
    numerals = [f"{step / _STEPS:.3f}" for step in range(_STEPS + 1)]
    column = Column(np.rint(np.clip(confidences, 0, 1) * _STEPS).astype(np.int32), numerals)
    if not table.is_conllu:
        return table.with_columns({column_name(len(table.fields) + 1): column})
    return with_misc(table, key, column)


def confidences_of(table: Table, key: str) -> Doubles:
    """Undo `with_confidences`. A token without one gets NaN."""
    if not (name := "misc" if table.is_conllu else confidence_column(table)):
        return np.full(table.size, np.nan)
    item, column = (
        re.compile(rf"(?:^|\|){key}=(0(\.[0-9]+)?|1(\.0+)?)(?:\||$)"),
        table.columns[name],
    )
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
    cells = Column.of("|".join(filter(None, cell)) or UNKNOWN for cell in items)
    return table.with_columns({"misc": cells.take(codes)})


def with_suggestion(text: str, rank: int, doubtful: str) -> str:
    """The comments of a sentence chosen by `suggest`: its rank is added, and document marks go."""
    kept = _SUGGESTION_COMMENTS.sub("", without_document_marks(text))
    return with_comments(kept, f"# suggestion = {rank}\n# doubtful = {doubtful}\n")


def without_confidences(table: Table, key: str, replaced: Bools) -> Table:
    """CoNLL-U without the confidences of the labels that are `replaced`.

    A sentence from `suggest` in which all are replaced also loses its marks of doubtful labels.
    """
    table = _without_misc(table, key, replaced)
    if not any("# suggestion = " in text for text in table.before.values):
        return table
    firsts = table.before.take(table.offsets[:-1]).strings()
    suggested = np.array(["# suggestion = " in text for text in firsts], bool)
    if not (stale := table.per_token(suggested & (table.per_sentence(~replaced) == 0))).any():
        return table
    before = table.before.map(lambda text: _DOUBTFUL_COMMENT.sub(r"\1", text))
    return replace(_without_misc(table, DOUBTFUL, stale), before=before.where(stale, table.before))


def _without_misc(table: Table, key: str, tokens: Bools) -> Table:
    misc = table.columns["misc"]
    if f"{key}=" not in "".join(misc.values):
        return table
    if not (tokens := tokens & (misc.integers(lambda cell: f"{key}=" in cell) > 0)).any():
        return table
    cleared = with_misc(table, key, Column.constant("", table.size)).columns["misc"]
    return table.with_columns({"misc": cleared.where(tokens, misc)})


def without_document_marks(text: str) -> str:
    return _DOCUMENT_MARKS.sub("", text)


def with_ranks(copies: Table, sentences: Ints, probabilities: Sequence[float]) -> Table:
    """Each copy of a sentence gets its rank and probability as comments, and after the first, the
    new ID that UD asks for. `sentences` numbers the originals, in rising order.
    """
    ranks = np.arange(len(copies)) - np.searchsorted(sentences, sentences) + 1
    before, firsts = copies.before.strings(), copies.offsets[:-1].tolist()
    for token, rank, value in zip(firsts, ranks.tolist(), probabilities, strict=True):
        text = _RANK_COMMENTS.sub("", before[token])
        if rank > 1:
            text = _SENTENCE_ID.sub(rf"\1-rank{rank}", without_document_marks(text))
        before[token] = with_comments(text, f"# rank = {rank}\n# probability = {value:.6g}\n")
    return replace(copies, before=Column.of(before))
