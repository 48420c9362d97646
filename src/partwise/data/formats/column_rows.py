"""The rows of a column file, cut into cells at tabs or spaces."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from partwise.data.formats.spaced_labels import with_labels_joined
from partwise.data.rows import RowCollector
from partwise.data.table import UNKNOWN, Column, Table, column_name

# `#` is a word in these files, so only `# key = value` and UD's `# newdoc` are comments.
_COMMENT = re.compile(r"# (\S+|new(doc|par) id) =( |$)|# new(doc|par)\s*$")
_REMARK = re.compile(r"# [^\t]+\t*")
_DOCUMENT_START = re.compile(r"-*docstart-*([ \t]|$)", re.IGNORECASE)
# Commands that read only annotated files have no --format, so the advice names those that do.
IF_RUNNING_TEXT = "if it is running text, give it to predict, suggest or train with --format text"


def is_token_row(line: str) -> bool:
    return bool(line.strip("\t ")) and not (_COMMENT.match(line) or _DOCUMENT_START.match(line))


def parse_columns(
    lines: Iterable[str], source: str, first_line: int, has_tabs: bool, has_index: bool, width: int
) -> Table:
    """In a file that `has_tabs`, any line of one cell that starts with `# ` is a comment. In one
    that `has_index`, no row starts with a word, so any line that starts with `#` is one.

    A `width` of 0 stands for the number of cells that most rows have filled.
    """
    # Whole lines repeat almost as much as words do, so each distinct one is split only once.
    rows = RowCollector(source, ["line"])
    for number, line in enumerate(lines, first_line):
        line = line.strip("\ufeff ")
        if not line.strip("\t "):
            rows.add_blank_line()
        elif line[0] == "#" and (
            has_index or _COMMENT.match(line) or (has_tabs and _REMARK.fullmatch(line))
        ):
            rows.add_before_next(line.rstrip("\t "))
        elif line[0] in "-dD" and _DOCUMENT_START.match(line):
            rows.in_sentence = False
            rows.add_before_next(line.rstrip("\t "))
        else:
            rows.add_row(number, [line])
    return _split(rows.finish(), width)


def _split(table: Table, width: int) -> Table:
    codes, lines = table.columns["line"]
    cells = [list(filter(None, _cells(line))) for line in lines]
    has_tabs = any("\t" in line for line in lines)
    if not has_tabs and len(set(map(len, cells))) > 1:
        cells = with_labels_joined(cells, np.bincount(codes, minlength=len(lines)).tolist())
    counts = np.fromiter(map(len, cells), np.int64, len(cells))
    occurrences = np.bincount(counts[codes], minlength=2)
    usual = occurrences[counts[codes]] == occurrences.max()
    others = "the table has" if width else "most have"
    width = width or (int(counts[codes[usual.argmax()]]) if table.size else 1)
    for short in np.flatnonzero(counts < width).tolist():
        spaced = _cells(lines[short])
        if "\t" in lines[short] and len(spaced) >= width and not any(spaced[width:]):
            cells[short], counts[short] = [cell or UNKNOWN for cell in spaced[:width]], width
    table.refuse(
        counts[codes] != width,
        lambda token: (
            f"this row has {(n := int(counts[codes[token]]))} column{'s' * (n > 1)} and "
            f"{others} {width}; write _ for an "
            "unknown value, and put tabs between columns if a word holds a space; "
            + IF_RUNNING_TEXT
        ),
    )
    columns = {
        column_name(1 + position): Column.of([row[position] for row in cells]).take(codes)
        for position in range(width)
    }
    return replace(table, columns=columns, separator=" " if width > 1 and not has_tabs else "\t")


def _cells(line: str) -> list[str]:
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else line.split(" ")
