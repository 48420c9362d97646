"""What the formats with a token on each line share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from partwise.data.cells import csv_row
from partwise.data.corpus import as_corpus
from partwise.data.documents import Document
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head, delimiter_for
from partwise.data.formats.sentence_markers import opens_sentence
from partwise.data.rows import render_rows
from partwise.data.table import UNKNOWN, Table, confidence_column
from partwise.data.tokens import Conventions
from partwise.runtime.errors import PartwiseError

# A tagger holds the features and scores of a whole sentence at once.
LONGEST_SENTENCE = 250_000
# A block of this many characters with no sentence end must be near that limit or past it.
_LARGEST_BLOCK = 30_000_000
_SPREADSHEET_ROW = re.compile(r'\t+|"# .*\t.*|"[^"\t]+"(\t"[^"\t]+")+')
_ALL_QUOTED = re.compile(r'"(?:[^"\t]|"")*+"(?:\t"(?:[^"\t]|"")*+")+')
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")++)"(?![^\t])')
_TOO_LONG = (
    f"a sentence may have {LONGEST_SENTENCE:,} words at most; put a blank line after each sentence"
)


class TokenRows(Format):
    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self._is_quoted = is_from_spreadsheet(head.lines)

    def parse_rows(self, lines: Iterable[str], first_line: int) -> Table:
        raise NotImplementedError

    def may_end(self, line: str, size: int) -> bool:
        if size > _LARGEST_BLOCK:
            raise PartwiseError(f"{self.source}: {_TOO_LONG}")
        return not "".join(self.unquoted([line])).strip()

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table | list[Document]:
        table = self.parse_rows(self.unquoted(block.lines), block.first_line)
        if self.options.limits_sentences:
            check_lengths(table)
        if not self.options.plain:
            return table
        return [Document.at(self.source, {"text": " ".join(s.words)}) for s in as_corpus(table)]

    def unquoted(self, lines: Iterable[str]) -> Iterable[str]:
        return map(unquoted, lines) if self._is_quoted else lines

    @staticmethod
    def is_origin_of(items: Table) -> bool:
        return True

    @staticmethod
    def render(items: Table, suffix: str, encoding: str) -> Iterator[str]:
        if len(items.columns) > 1:
            items = replace(items, separator=delimiter_for(suffix, items.separator))
        style, separator = items.style, items.separator
        if style.declares_separator and separator in ",;" and not style.is_continued:
            yield f"sep={separator}\n"
        if items.titles and not style.is_continued:
            added = {confidence_column(items): "confidence"}
            titles = (items.titles.get(name) or added.get(name, "label") for name in items.columns)
            if separator != " ":
                titles = ("" if title == UNKNOWN else title for title in titles)
            yield (
                csv_row(titles, separator) if separator in ",;" else separator.join(titles)
            ) + "\n"
        markers = [name for name in style.markers if name in items.columns]
        if markers and np.array_equal(
            np.flatnonzero(opens_sentence(items, markers)), items.offsets[:-1]
        ):
            yield from render_rows(_with_empty_cells(items, markers), "")
        elif style.fills_blank_lines and separator in ",;":
            yield from render_rows(items, separator * (len(items.columns) - 1) + "\n")
        else:
            yield from render_rows(items)


def _with_empty_cells(table: Table, names: Sequence[str]) -> Table:
    """Write `_` in these columns as an empty cell, unless spaces separate the columns."""
    empty = {UNKNOWN: UNKNOWN if table.separator == " " else ""}
    return table.with_columns({n: table.columns[n].map(lambda c: empty.get(c, c)) for n in names})


def check_lengths(table: Table) -> None:
    if (too_long := table.lengths > LONGEST_SENTENCE).any():
        raise PartwiseError(f"{table.place(table.offsets[too_long.argmax()])}: {_TOO_LONG}")


def is_from_spreadsheet(lines: Sequence[str]) -> bool:
    """A spreadsheet saves a blank line as a row of tabs, and may put any cell in quotes."""
    bare = (line.lstrip("\ufeff") for line in lines)
    return any(_SPREADSHEET_ROW.fullmatch(line) for line in bare)


def unquoted(line: str) -> str:
    """A line without the quotes that a spreadsheet puts around a cell with a comma or a quote."""
    if '"' not in line:
        return line
    line = line.lstrip("\ufeff")
    if _ALL_QUOTED.fullmatch(line):  # Only here is "" an empty cell, and not a word.
        return "\t".join(cell[1:-1].replace('""', '"') for cell in line.split("\t"))
    return _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line)
