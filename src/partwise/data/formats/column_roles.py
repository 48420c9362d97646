"""Which columns of a column file hold the words and the labels, by their titles and cells."""

import re
from collections.abc import Sequence

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.table import UNKNOWN, Column, Table, column_name, confidence_column
from partwise.runtime.arrays import first_items

_WORD_TITLE = re.compile(r"(word|token|form|text|wordform)s?", re.IGNORECASE)
_LABEL_TITLE = re.compile(
    r"(\w+[_ ])?([ux]?pos|ner?|bio|iob2?|lemma|chunk|entity|class|category|annotation|gold"
    r"|\w*tag|\w*label)s?",
    re.IGNORECASE,
)
_NOTE_TITLE = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)
_GOLD_TITLE = re.compile(r"labels?|gold", re.IGNORECASE)
_NUMBER = re.compile(r"-?[0-9]*[.,][0-9]+|[01]")
_INTEGER = re.compile(r"-?[0-9]{1,3}")
SENTENCE_TITLE = re.compile(
    r"sent(ence)?[ _.-]?(#|id|idx|index|n[or]\.?|num|number)?", re.IGNORECASE
)
ID = re.compile(r"\D{0,12}[0-9]+([-_.:]\D{0,12}[0-9]+)*")


def is_header(cells: Sequence[str]) -> bool:
    if not any(map(_WORD_TITLE.fullmatch, cells)):
        return False
    is_numbered = cells[0].lower() in ("id", "index") and len(cells) > 2
    return is_numbered or any(
        _LABEL_TITLE.fullmatch(c) or SENTENCE_TITLE.fullmatch(c) for c in cells
    )


def column_names(table: Table, titles: Sequence[str], markers: Sequence[int]) -> list[str]:
    """Name each column by its role. The words are `form`, and the labels get the highest number,
    wherever they stand. The columns in `markers`, which number the sentences, are not read.
    """
    columns = [each.compact() for each in table.columns.values()]
    width = len(columns) - bool(
        confidence_column(table) and list(titles[-1:]) in ([], ["confidence"])
    )
    word = next((at for at, title in enumerate(titles) if _WORD_TITLE.fullmatch(title)), None)
    if word is not None:
        before = [at for at in range(word) if _LABEL_TITLE.fullmatch(titles[at])]
    else:
        word, before = min(set(range(width)) - set(markers), default=0), []
        while word < width - 1 and _is_index(columns[word], table, strictly=word == width - 2):
            word += 1
        if word < width - 1 and _are_labels(columns[word], columns[width - 1]):
            between = [at for at in range(word + 1, width - 1) if not _are_numbers(columns[at])]
            before, word = [*between, word], width - 1
    after = [at for at in range(word + 1, width) if at not in markers]
    if titles:
        after = [at for at in after if not _NOTE_TITLE.fullmatch(titles[at])]
        # Drop the columns after one titled "label" or "gold", and scores after any label column.
        while any(_LABEL_TITLE.fullmatch(titles[at]) for at in after[:-1]) and (
            _holds_scores(columns[after[-1]], titles[after[-1]])
            or any(_GOLD_TITLE.fullmatch(titles[at]) for at in after[:-1])
        ):
            after.pop()
    order = [word, *after, *before, *range(width, len(columns))]
    return [
        column_name(1 + order.index(at)) if at in order else f"unread{at + 1}"
        for at in range(len(columns))
    ]


def _holds_scores(column: Column, title: str) -> bool:
    """Whether a column holds scores. Under a title such as `tag`, 0 and 1 are labels instead."""
    return all(map(_NUMBER.fullmatch, column.values)) and not _LABEL_TITLE.fullmatch(title)


def _are_numbers(column: Column) -> bool:
    return all(cell.isdecimal() and len(cell) < 18 for cell in column.values)


def _is_index(column: Column, table: Table, strictly: bool) -> bool:
    """Whether it counts words, sentences or characters. `strictly`, it must count words."""
    if table.lengths.max() < 3 or not all(map(ID.fullmatch, column.values)):
        return False
    inside = ~first_items(table.offsets)[1:]
    if not _are_numbers(column):  # Such as 3-1 for a word, or doc7 for all of a sentence.
        is_id = len(column.values) == table.size or not np.diff(column.codes)[inside].any()
        return is_id and not strictly
    steps = np.diff(column.integers(int))[inside]
    return bool((steps == 1).all() if strictly else (steps >= 0).all())


def _are_labels(first: Column, last: Column) -> bool:
    """Whether the first column holds labels, such as B-PER or NOUN, and the last one words."""
    labels, words = [cell for cell in first.values if cell != UNKNOWN], last.values
    in_lower_case = sum(any(map(str.islower, cell)) or not cell.isascii() for cell in words)
    if 2 * in_lower_case <= len(words) or Chunks(words).are_chunks:
        return False
    if all(map(_INTEGER.fullmatch, labels)):  # Numbers may be the words, with a few labels.
        return len(words) > max(12, 2 * len(labels))
    if all(len(label) == 1 for label in labels):  # Letters may be the words, as in DNA.
        return set(labels) <= {"B", "I", "O"} and len(words) > 6
    in_capitals = sum(len(label) > 1 and label.isupper() for label in labels)
    return Chunks(labels).are_chunks or (
        2 * in_capitals > len(labels) and len(labels) <= len(words)
    )
