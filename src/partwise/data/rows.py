"""A table built from the rows of a file, and written back as rows."""

from array import array
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from partwise.data.cells import token_cell
from partwise.data.table import Column, ColumnBuilder, Table
from partwise.runtime.arrays import batches
from partwise.runtime.errors import PartwiseError

# Strings are turned into codes, and back, this many tokens at a time, while they are in the cache.
_BLOCK = 1000


class RowCollector:
    """Builds a table from a file's rows and the other lines between them."""

    def __init__(self, source: str, names: Sequence[str]) -> None:
        self.source = source
        self.in_sentence = False
        self._columns = {name: ColumnBuilder() for name in names}
        self._cells: list[str] = []
        self._lines = array("i")
        self._starts: list[int] = []
        self._pending = ""
        self._before: dict[int, str] = {}
        self._after: dict[int, str] = {}

    def error(self, line: int, message: str) -> PartwiseError:
        return PartwiseError(f"{self.source}, line {line}: {message}")

    def add_row(self, line: int, cells: list[str]) -> None:
        if not self.in_sentence:
            self.in_sentence = True
            self._starts.append(len(self._lines))
        if self._pending:
            self._before[len(self._lines)], self._pending = self._pending, ""
        self._lines.append(line)
        self._cells += cells
        if len(self._lines) % _BLOCK == 0:
            self._encode()

    def add_before_next(self, text: str) -> None:
        self._pending += text + "\n"

    def add_after_last(self, text: str) -> None:
        last = len(self._lines) - 1
        self._after[last] = self._after.get(last, "") + self._pending + text + "\n"
        self._pending = ""

    def add_blank_line(self) -> None:
        if self._pending and self.in_sentence:
            text, self._pending = self._pending[:-1], ""
            self.add_after_last(text)
        elif self._pending and not self._pending.endswith("\n\n"):
            self._pending += "\n"
        self.in_sentence = False

    def finish(self) -> Table:
        self.add_blank_line()
        if self._pending and self._lines:
            text, self._pending = self._pending.rstrip("\n"), ""
            self.add_after_last("\n" + text)
        self._encode()
        size = len(self._lines)
        return Table(
            {name: builder.finish() for name, builder in self._columns.items()},
            np.array([*self._starts, size], np.int64),
            Column.mostly_empty(self._before, size),
            Column.mostly_empty(self._after, size),
            Column.constant(self.source, size),
            np.array(self._lines, np.int32),
            self.source,
        )

    def _encode(self) -> None:
        for position, builder in enumerate(self._columns.values()):
            builder.extend(self._cells[position :: len(self._columns)])
        self._cells.clear()


def render_rows(table: Table, gap: str = "\n") -> Iterator[str]:
    """The table as text, in pieces, with the `gap` after each sentence."""
    if table.separator in ",;":
        escape = partial(token_cell, delimiter=table.separator)
        table = table.with_columns({k: each.map(escape) for k, each in table.columns.items()})
    for sentences in batches(np.arange(len(table)), table.lengths, _BLOCK):
        start, stop = table.offsets[sentences[0]], table.offsets[sentences[-1] + 1]
        cells = [column.strings(start, stop) for column in table.columns.values()]
        pieces = ["\n"] * (4 * (stop - start))
        pieces[0::4] = table.before.strings(start, stop)
        pieces[1::4] = map(table.separator.join, zip(*cells, strict=True))
        pieces[3::4] = table.after.strings(start, stop)
        for end in (table.offsets[sentences + 1] - start).tolist():
            pieces[4 * end - 1] += gap
        yield "".join(pieces)
