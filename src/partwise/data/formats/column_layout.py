"""What separates the columns of a column file, and which of them holds the words."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partwise.data.cells import unguarded
from partwise.data.chunks import Chunks
from partwise.data.formats.column_rows import is_token_row, parse_columns
from partwise.data.table import UNKNOWN, Column, Table, column_name, confidence_column
from partwise.runtime.arrays import first_items
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import suffix_of

_WORD_TITLE = re.compile(r"(word|token|form|text|wordform)s?", re.IGNORECASE)
_LABEL_TITLE = re.compile(
    r"(\w+[_ ])?([ux]?pos|ner?|bio|iob2?|lemma|chunk|entity|class|category|annotation|gold"
    r"|\w*tag|\w*label)s?",
    re.IGNORECASE,
)
_NOTE_TITLE = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)
_SENTENCE_TITLE = re.compile(r"sent", re.IGNORECASE)


class ColumnLayout(NamedTuple):
    """It is found once, from a file's first lines, so that all the file's blocks are read alike.

    `names` and `titles` are in the file's order. Without `names`, the words come first.
    """

    delimiter: str | None = None
    names: Sequence[str] = ()
    titles: Sequence[str] = ()

    @staticmethod
    def of(head: Sequence[str], source: str) -> "ColumnLayout":
        delimiter, rows = _delimiter(head, source), list(filter(is_token_row, head))
        layout = ColumnLayout(
            delimiter or ("\t" if 2 * sum("\t" in r for r in rows) > len(rows) else None)
        )
        try:
            table = layout.parse(head, source, 1)
        except PartwiseError:  # Reading the whole file tells better which row is at fault.
            return layout
        if titles := _header(table, head):
            layout = layout._replace(titles=titles)
            table = layout.parse(head, source, 1)
        return layout._replace(names=_names(table, layout.titles)) if table.size else layout

    def parse(self, lines: Iterable[str], source: str, first_line: int) -> Table:
        if self.delimiter in (",", ";"):
            lines = _with_tabs(lines, self.delimiter)
        if titles := " ".join(self.titles).split():  # Joined files repeat their header.
            lines = ("" if line.lstrip("\ufeff").split() == titles else line for line in lines)
        table = parse_columns(lines, source, first_line, bool(self.delimiter))
        if not (table.size and (self.names or self.delimiter or self.titles)):
            return table
        names = self.names or list(table.columns)
        if len(names) != len(table.columns):
            raise PartwiseError(
                f"{table.place(0)}: the file starts with rows of {len(names)} columns, and later "
                f"ones have {len(table.columns)}; give all rows the same columns"
            )
        return replace(
            table,
            columns=dict(zip(names, table.columns.values(), strict=True)),
            separator=self.delimiter or table.separator,
            titles=dict(zip(names, self.titles, strict=False)),
        )


def _delimiter(head: Sequence[str], source: str) -> str | None:
    """A comma or a semicolon, if one of them is inside nearly every row."""
    rows = [line.strip("\ufeff ") for line in head]
    rows = [row for row in rows if is_token_row(row) and row.strip(",;")]
    spaced = sum(" " in row for row in rows)
    if any("\t" in row for row in rows) or (suffix_of(source) != ".csv" and 2 * spaced > len(rows)):
        return None
    counts = {each: sum(each in row[1:] for row in rows) for each in ";,"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > 0.8 * len(rows) else None


def _with_tabs(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    for line in lines:
        if not is_token_row(line := line.strip("\ufeff ")):
            yield line
            continue
        try:
            cells = next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:  # The word is a quote, and nothing was escaped.
            cells = line.split(delimiter)
        if cells[:2] == ["", ""] and any(cells):  # The word is the delimiter itself.
            cells[:2] = [delimiter]
        yield "\t".join(map(unguarded, cells))


def _header(table: Table, head: Sequence[str]) -> list[str] | None:
    """The first row, if it is a header. A title above the table would pass for a word."""
    rows = [
        [each.at(token) for each in table.columns.values()] for token in range(min(table.size, 5))
    ]
    if rows and _is_header(rows[0]):
        return rows[0]
    one_cell = re.compile(f"[^{table.separator}]+{table.separator}+")
    is_bare = [bool(one_cell.fullmatch(head[line - 1])) for line in table.lines.tolist()]
    is_title = len(table.columns) > 1 and is_bare[:1] == [True] and sum(is_bare) == 1 < table.size
    if is_title or any(map(_is_header, rows)):
        raise PartwiseError(
            f"{table.place(0)}: this looks like a title above the table; delete it, or if it is a "
            "word, write _ in its empty cells"
        )
    return None


def _is_header(cells: Sequence[str]) -> bool:
    if not any(map(_WORD_TITLE.fullmatch, cells)):
        return False
    is_numbered = cells[0].lower() in ("id", "index") and len(cells) > 2
    return is_numbered or any(map(_LABEL_TITLE.fullmatch, cells))


def _names(table: Table, titles: Sequence[str]) -> list[str]:
    """The words are `form`, and the labels come last in the count, wherever they stand."""
    columns = [each.compact() for each in table.columns.values()]
    width = len(columns) - bool(confidence_column(table))
    if titles:
        word = next(at for at, title in enumerate(titles) if _WORD_TITLE.fullmatch(title))
        before = [at for at in range(word) if _LABEL_TITLE.fullmatch(titles[at])]
        if len(table) == 1 and (found := next(filter(_SENTENCE_TITLE.match, titles), None)):
            raise PartwiseError(
                f"{table.name}: the column {found!r} marks the sentences here, and partwise needs "
                "a blank line after each; add those"
            )
    else:
        word = 0
        while word < width - 1 and _is_index(columns[word], table, strictly=word == width - 2):
            word += 1
        before = []
        if word < width - 1 and _are_labels(columns[word], columns[width - 1]):
            between = [at for at in range(word + 1, width - 1) if not _are_numbers(columns[at])]
            before, word = [*between, word], width - 1
    notes = [at for at, title in enumerate(titles) if _NOTE_TITLE.fullmatch(title)]
    after = [at for at in range(word + 1, width) if at not in notes]
    order = [word, *after, *before, *range(width, len(columns))]
    return [
        column_name(1 + order.index(at)) if at in order else f"unread{at + 1}"
        for at in range(len(columns))
    ]


def _are_numbers(column: Column) -> bool:
    return all(cell.isdecimal() and len(cell) < 18 for cell in column.values)


def _is_index(column: Column, table: Table, strictly: bool) -> bool:
    """Whether it counts words, sentences or characters. `strictly`, it must count words."""
    if not _are_numbers(column) or table.lengths.max() < 3:
        return False
    steps = np.diff(column.integers(int))[~first_items(table.offsets)[1:]]
    return bool((steps == 1).all() if strictly else (steps >= 0).all())


def _are_labels(first: Column, last: Column) -> bool:
    """Whether the first column holds labels, such as B-PER or NOUN, and the last one words."""
    labels, words = [cell for cell in first.values if cell != UNKNOWN], last.values
    in_lower_case = sum(any(map(str.islower, cell)) or not cell.isascii() for cell in words)
    if 2 * in_lower_case <= len(words) or Chunks(words).are_chunks:
        return False
    if all(len(label) == 1 for label in labels):  # Letters may be the words, as in DNA.
        return set(labels) <= {"B", "I", "O"} and len(words) > 6
    in_capitals = sum(len(label) > 1 and label.isupper() for label in labels)
    return Chunks(labels).are_chunks or (
        2 * in_capitals > len(labels) and len(labels) <= len(words)
    )
