"""How a column file is laid out: its delimiter, its header, and the order of its columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partwise.data.cells import unguarded
from partwise.data.formats.column_roles import column_names, is_header
from partwise.data.formats.column_rows import is_token_row, parse_columns
from partwise.data.table import Column, Table
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import suffix_of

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
        _check_has_sentences(head, layout.delimiter, source)
        try:
            table = layout.parse(head, source, 1)
        except PartwiseError:  # Reading the whole file tells better which row is at fault.
            return layout
        if titles := _header(table, head):
            layout = layout._replace(titles=titles)
            table = layout.parse(head, source, 1)
        return layout._replace(names=column_names(table, layout.titles)) if table.size else layout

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


def _check_has_sentences(head: Sequence[str], delimiter: str | None, source: str) -> None:
    lines = "\n".join(head).strip("\ufeff\n\t ,;").split("\n")
    titles = lines[0].split(delimiter)
    marker = next(filter(_SENTENCE_TITLE.match, titles), None)
    if marker and is_header(titles) and all(line.strip("\t ,;") for line in lines):
        raise PartwiseError(
            f"{source}: the column {marker!r} marks the sentences here, and partwise needs a blank "
            "line after each; add those"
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
    if rows and (is_header(rows[0]) or _starts_with_a_title(list(table.columns.values())[-1])):
        return rows[0]
    one_cell = re.compile(f"[^{table.separator}]+{table.separator}+")
    is_bare = [bool(one_cell.fullmatch(head[line - 1])) for line in table.lines.tolist()]
    is_title = len(table.columns) > 1 and is_bare[:1] == [True] and sum(is_bare) == 1 < table.size
    if is_title or any(map(is_header, rows)):
        raise PartwiseError(
            f"{table.place(0)}: this looks like a title above the table; delete it, or if it is a "
            "word, write _ in its empty cells"
        )
    return None


def _starts_with_a_title(labels: Column) -> bool:
    """Among many labels in capitals, a first word in any language, such as "etiqueta"."""
    first, others = labels.at(0), labels.take(np.arange(1, len(labels.codes))).compact().values
    is_word = (
        len(first) > 2 and first.isalpha() and first[1:].islower() and first.upper() not in others
    )
    return is_word and len(labels.codes) > 50 and not any(each[1:].islower() for each in others)
