"""How a column file is laid out: its delimiter, its header, and the order of its columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partwise.data.cells import declared_delimiter, unguarded
from partwise.data.formats.column_roles import column_names, is_header
from partwise.data.formats.column_rows import is_token_row, parse_columns
from partwise.data.formats.sentence_markers import cut_at_markers, markers_of
from partwise.data.formats.workbook import is_workbook
from partwise.data.table import UNKNOWN, Column, FileStyle, Table
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import suffix_of

_LAST_CHUNK_LABEL = re.compile(r"[,;][BIESLU]-[^,;]+$")


class ColumnLayout(NamedTuple):
    """It is found once, from a file's first lines, so that all the file's blocks are read alike.

    `names` and `titles` are in the file's order. Without `names`, the words come first. `width`
    is the number of columns, where the first row tells it better than the others do. `markers`
    name the columns that number the sentences.
    """

    delimiter: str | None = None
    names: Sequence[str] = ()
    titles: Sequence[str] = ()
    width: int = 0
    has_index: bool = False
    markers: tuple[str, ...] = ()
    style: FileStyle = FileStyle()

    @staticmethod
    def of(head: Sequence[str], source: str) -> "ColumnLayout":
        declared = declared_delimiter(head)
        head = ["", *head[1:]] if declared else head
        rows = list(filter(is_token_row, (line.strip("\ufeff ") for line in head)))
        delimiter = _delimiter(head, source)
        delimiter = delimiter or ("\t" if 2 * sum("\t" in r for r in rows) > len(rows) else None)
        is_filled = delimiter and any(line and not line.strip(delimiter) for line in head)
        style = FileStyle(fills_blank_lines=bool(is_filled), declares_separator=bool(declared))
        layout = ColumnLayout(delimiter, width=_width(rows, delimiter), style=style)
        if any(row[0] == "#" for row in rows) and _are_numbered(rows):
            indexed = layout._replace(has_index=True)._with_roles(head, source)
            if indexed.names and indexed.names[0].startswith("unread"):
                return indexed
        return layout._with_roles(head, source)

    def _with_roles(self, head: Sequence[str], source: str) -> "ColumnLayout":
        try:
            table = self.parse(head, source, 1)
        except PartwiseError:  # Reading the whole file tells better which row is at fault.
            return self
        layout = self._replace(titles=_header(table, head) or ())
        if not (table := layout.parse(head, source, 1) if layout.titles else table).size:
            return layout
        has_blank_lines, found = len(table) > 1, markers_of(table, layout.titles)
        if found:
            table = cut_at_markers(table, [list(table.columns)[at] for at in found])
        names = column_names(table, layout.titles, found)
        markers = tuple(names[at] for at in found)
        style = self.style._replace(markers=() if has_blank_lines else markers)
        return layout._replace(names=names, markers=markers, style=style)

    def parse(self, lines: Iterable[str], source: str, first_line: int) -> Table:
        if self.style.declares_separator:
            lines = ("" if declared_delimiter([line]) else line for line in lines)
        if self.delimiter in (",", ";"):
            lines = _with_tabs(lines, self.delimiter, self.width)
        # Joined files repeat their header.
        if titles := " ".join(each for each in self.titles if each != UNKNOWN).split():
            lines = ("" if line.lstrip("\ufeff").split() == titles else line for line in lines)
        has_tabs = bool(self.delimiter)
        table = parse_columns(lines, source, first_line, has_tabs, self.has_index, self.width)
        if not (table.size and (self.names or self.delimiter or self.titles)):
            return table
        names = self.names or list(table.columns)
        if len(names) != len(table.columns):
            raise PartwiseError(
                f"{table.place(0)}: the file starts with rows of {len(names)} columns, and later "
                f"ones have {len(table.columns)}; give all rows the same columns"
            )
        table = replace(
            table,
            columns=dict(zip(names, table.columns.values(), strict=True)),
            separator=self.delimiter or table.separator,
            titles=dict(zip(names, self.titles, strict=False)),
            style=self.style._replace(is_continued=first_line > 1),
        )
        return cut_at_markers(table, self.markers) if self.markers else table


def has_header(head: Sequence[str]) -> bool:
    """Whether a worksheet's lines start with the header of a column file."""
    rows = _with_tabs((line for line in head if is_token_row(line.strip(","))), ",", 0)
    return is_header(next(rows, "").split("\t"))


def _are_numbered(rows: Sequence[str]) -> bool:
    """Whether each row starts with a digit or `#`, apart from the first, which may be a header."""
    first, *others = rows
    is_title = first[0] == "#" and is_header(re.split("[\t,; ]", first))
    return not is_title and all(row[0].isdigit() or row[0] in "#,;" for row in others)


def _width(rows: Sequence[str], delimiter: str | None) -> int:
    """The number of columns by the header or the first row, or 0 to go by the majority of rows.

    Most rows may have an empty cell under a title, or under a sentence's number.
    """
    rows = [row for row in rows if delimiter and row.strip(delimiter)]
    if not (rows and delimiter):
        return 0
    lines = rows[:5] if delimiter == "\t" else _with_tabs(rows[:5], delimiter, 0)
    first = [[cell.strip(" ") for cell in line.split("\t")] for line in lines]
    header = next(filter(is_header, first), None)
    is_indented = bool(first[0][0]) and 2 * sum(row[0] == delimiter for row in rows) > len(rows)
    return 1 + sum(map(bool, (header or first[0])[1:])) if header or is_indented else 0


def _delimiter(head: Sequence[str], source: str) -> str | None:
    """A comma or a semicolon, if one of them is inside nearly every row."""
    if is_workbook(source):
        return ","
    rows = [line.strip("\ufeff ") for line in head]
    rows = [row for row in rows if is_token_row(row) and row.strip(",;")]
    spaced = sum(" " in _LAST_CHUNK_LABEL.sub("", row) for row in rows)
    is_csv = suffix_of(source) == ".csv"
    if any("\t" in row for row in rows) or (not is_csv and 2 * spaced > len(rows)):
        return None
    counts = {each: sum(each in (row if is_csv else row[1:]) for row in rows) for each in ";,"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > 0.8 * len(rows) else None


def _with_tabs(lines: Iterable[str], delimiter: str, width: int) -> Iterator[str]:
    for line in lines:
        if not is_token_row(line := line.strip("\ufeff ")):
            yield line
            continue
        try:
            cells = next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:  # The word is a quote, and nothing was escaped.
            cells = line.split(delimiter)
        if len(cells) > width and any(cells):  # An unquoted delimiter may be the word itself.
            at = int(bool(width) and cells[1:3] == ["", ""] and len(cells) > 3)
            if cells[at : at + 2] == ["", ""] and any(cells[at + 2 :]):
                cells[at : at + 2] = [delimiter]
        yield "\t".join(map(unguarded, cells)).replace("\n", " ")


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
    """Whether the first cell is a title, such as "etiqueta", above many uppercase labels."""
    first, others = labels.at(0), labels.take(np.arange(1, len(labels.codes))).compact().values
    is_word = (
        len(first) > 2 and first.isalpha() and first[1:].islower() and first.upper() not in others
    )
    return is_word and len(labels.codes) > 50 and not any(each[1:].islower() for each in others)
