"""CoNLL-U, and CoNLL-X, which has the same ten columns."""

import re
from collections.abc import Iterable

from partwise.data.conllu import COLUMNS
from partwise.data.formats.format import Head
from partwise.data.formats.token_rows import TokenRows
from partwise.data.rows import RowCollector
from partwise.data.table import UNKNOWN, Table
from partwise.data.trees import check_heads

# What a spreadsheet makes of the range 1-2.
_DATE = re.compile(
    r"[0-9]+[-. ]+[^\W0-9]{3,}\.?|[^\W0-9]{3,}[-. ]+[0-9]+|[0-9]+([-/.][0-9]+){2}|[0-9]{5}"
)
# An ID and most of the columns, so that a faulty first row is still reported as CoNLL-U.
_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){6}")
_COMMA_ROW = re.compile(r"1(-[0-9]+)?([,;])(.*\2){8}")
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")


class Conllu(TokenRows):
    name, content, suffixes = "conllu", "CoNLL-U", (".conllu", ".conll", ".tsv")
    gives_documents = True

    @staticmethod
    def detect(head: Head) -> bool:
        first, options = head.first_row, head.options
        if options.plain and (head.suffix in (".csv", ".tsv") or "\t" not in first):
            return False
        # Commas are not CoNLL-U's, and its reader says so.
        has_commas = (
            head.suffix == ".csv" and _COMMA_ROW.match(first) and not any(options.titles[:2])
        )
        return bool(head.suffix == ".conllu" or not first or _ROW.match(first) or has_commas)

    def parse_rows(self, lines: Iterable[str], first_line: int) -> Table:
        return _parse(lines, self.source, first_line)


def has_ten_columns(head: Head) -> bool:
    """Stricter than `detect`, for where the file may as well be prose that starts with a number."""
    return bool(_ROW.match(row := head.first_row)) and row.count("\t") >= 6


def _parse(lines: Iterable[str], source: str, first_line: int) -> Table:
    rows = RowCollector(source, COLUMNS)
    for number, whole in enumerate(lines, first_line):
        line = whole.lstrip("\ufeff ").rstrip(" \t")
        if not line:
            rows.add_blank_line()
        elif line[0] == "#":
            rows.add_before_next(line)
        elif len(cells := line.split("\t")) != len(COLUMNS) and not _filled_up(cells, whole):
            raise rows.error(number, _explain_ragged(line, len(cells)))
        elif cells[0].isdigit() or not _NOT_A_WORD.fullmatch(cells[0]):
            if cells[0] == "1":  # Files joined by `cat` may lack the blank line between them.
                rows.in_sentence = False
            rows.add_row(number, cells)
        elif "." in cells[0] and rows.in_sentence:
            rows.add_after_last(line)
        else:
            rows.add_before_next(line)
    table = _tidy(rows.finish())
    _check_ids(table)
    check_heads(table)
    return table


def _filled_up(cells: list[str], line: str) -> bool:
    """Whether the line is short only of empty cells at its end, which are then added."""
    if is_short := len(cells) < len(COLUMNS) <= line.count("\t") + 1:
        cells += [UNKNOWN] * (len(COLUMNS) - len(cells))
    return is_short


def _explain_ragged(line: str, found: int) -> str:
    if len(line.split()) >= len(COLUMNS) > found and "\t" not in line and line[0].isdigit():
        return "the columns are separated by spaces, and CoNLL-U needs tabs"
    if "\t" not in line and max(line.count(","), line.count(";")) >= len(COLUMNS) - 1:
        return "the columns are separated by commas or semicolons; save the file with tabs"
    return (
        f"a CoNLL-U row has 10 tab-separated columns, and this has {found}; "
        "write _ for an empty one, and start a comment with #"
    )


def _tidy(table: Table) -> Table:
    """An empty cell means `_`, and spaces around a label mean nothing."""
    return table.with_columns(
        {
            name: column.map(lambda cell: cell.strip(" ") or UNKNOWN)
            for name, column in table.columns.items()
            if name not in ("form", "lemma", "misc")
        }
    )


def _check_ids(table: Table) -> None:
    column, expected = table.columns["id"], table.positions()
    numerals = [str(number) for number in range(int(expected.max(initial=0)) + 1)]
    table.refuse(
        column.indices_in(numerals) != expected,
        lambda token: (
            f"the ID is {column.at(token)!r} where {expected[token]} is expected; "
            + (
                "if a spreadsheet has turned a range such as 1-2 into a date, import the file "
                "there again with every column as text"
                if _DATE.fullmatch(column.at(token))
                else "number the words of each sentence 1, 2, 3 and so on"
            )
        ),
    )
