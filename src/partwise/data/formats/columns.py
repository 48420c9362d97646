"""Column files: a token a line, and a blank line between sentences."""

import re
from collections.abc import Iterable, Sequence

from partwise.data.formats.column_layout import ColumnLayout
from partwise.data.formats.column_rows import IF_RUNNING_TEXT
from partwise.data.formats.format import Head
from partwise.data.formats.token_rows import TokenRows
from partwise.data.table import Table
from partwise.runtime.errors import PartwiseError, warn

_SENTENCE_END = re.compile(r"\w[.!?]\W*$")


class Columns(TokenRows):
    name, content, suffixes = "columns", "columns", (".tsv", ".csv", ".conll", ".iob", ".bio")

    def __init__(self, head: Head) -> None:
        super().__init__(head)
        if not head.options.format and _is_prose(head.lines):
            if head.options.refuses_prose:
                raise PartwiseError(
                    f"{head.name} looks like running text; say --format text, or else --format "
                    "columns"
                )
            warn(f"{head.name} is read as columns; {IF_RUNNING_TEXT}")
        self._layout = ColumnLayout.of(list(self.unquoted(head.lines)), head.name)
        # Only the row after a sentence's last shows that it has ended.
        self.is_whole = bool(self._layout.style.markers)

    @staticmethod
    def detect(head: Head) -> bool:
        """Any lines can be read as columns, so this format is asked last."""
        return True

    def may_end(self, line: str, size: int) -> bool:
        return super().may_end(line.strip(self._layout.delimiter), size)

    def parse_rows(self, lines: Iterable[str], first_line: int) -> Table:
        return self._layout.parse(lines, self.source, first_line)


def _is_prose(lines: Sequence[str]) -> bool:
    """Whether these are sentences that would pass for columns, being of one length."""
    rows = [line.split() for line in lines if line.strip()]
    widths = set(map(len, rows))
    if len(widths) != 1 or min(widths) < 2 or any("\t" in line for line in lines):
        return False
    if min(widths) > 3 and (len(rows) == 1 or all(_SENTENCE_END.search(r[-1][-20:]) for r in rows)):
        return True
    # Labels repeat or are in capitals, and a blank line follows each sentence that has them.
    ends = {row[-1] for row in rows if row[-1][1:].islower() and row[-1][0].isalpha()}
    starts = {row[0] for row in rows if not row[0].isupper() and row[0][0].isalpha()}
    has_breaks = "" in map(str.strip, "\n".join(lines).strip().split("\n"))
    return len(rows) > 1 and not has_breaks and bool(starts) and 4 * len(ends) > 3 * len(rows)
