"""Cells of CSV and TSV files, written so that a spreadsheet does not run them as formulas."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from partwise.data.values import Cell

_NUMBER = r"[-+]([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?%?$"
# What a spreadsheet would run, after any apostrophes. One more apostrophe keeps it text.
_FORMULA = re.compile(rf"(?!{_NUMBER})'*\s*[-+=@]")
# Without a letter or an equals sign, a cell can name no function and no other cell.
_HARMLESS = re.compile(r"'.*|[-+0-9\s().,/:]*", re.DOTALL)
_DECLARED_DELIMITER = re.compile(r'\ufeff?"?sep=(.)"?[,;\t ]*', re.IGNORECASE)


def declared_delimiter(lines: Sequence[str]) -> str:
    """The one that a first line such as `sep=;` names for Excel, or nothing."""
    return found[1] if lines and (found := _DECLARED_DELIMITER.fullmatch(lines[0])) else ""


def guarded(cell: str) -> str:
    if isinstance(cell, Cell):
        return cell.written
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Undo `guarded`. A harmless cell, such as a phone number, is later written back unchanged."""
    if not (_FORMULA.match(cell) and _HARMLESS.fullmatch(cell)):
        return cell
    return Cell.of(cell[1:] if cell[0] == "'" and _FORMULA.match(cell[1:]) else cell, cell)


def csv_row(cells: Iterable[str], delimiter: str) -> str:
    """One CSV row without a line end. It is written with CRLF first, since the `csv` module quotes
    only the line breaks that are in its line terminator.
    """
    row = io.StringIO()
    csv.writer(row, delimiter=delimiter, lineterminator="\r\n").writerow(cells)
    return row.getvalue().removesuffix("\r\n")


def token_cell(cell: str, delimiter: str) -> str:
    return cell and csv_row(
        [cell if _HARMLESS.fullmatch(cell) and cell[0] != "'" else guarded(cell)], delimiter
    )
