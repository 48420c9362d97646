"""CoNLL-U, and CoNLL-X, which has the same ten columns."""

import re
from collections.abc import Iterable

from partwise.data.rows import RowCollector
from partwise.data.table import UNKNOWN, Table
from partwise.data.trees import check_heads

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")


def parse_conllu(lines: Iterable[str], source: str, first_line: int = 1) -> Table:
    rows = RowCollector(source, COLUMNS)
    for number, line in enumerate(lines, first_line):
        line = line.lstrip("\ufeff ").rstrip(" \t")
        if not line:
            rows.add_blank_line()
        elif line[0] == "#":
            rows.add_before_next(line)
        elif len(cells := line.split("\t")) != len(COLUMNS):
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


def _explain_ragged(line: str, found: int) -> str:
    if len(line.split()) >= len(COLUMNS) > found and "\t" not in line and line[0].isdigit():
        return "the columns are separated by spaces, and CoNLL-U needs tabs"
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
            "number the words of each sentence 1, 2, 3 and so on"
        ),
    )
