"""CoNLL-U; CoNLL-X, which has the same ten columns; and CoNLL-U Plus, which declares its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from partwise.data.conllu import COLUMNS
from partwise.data.formats import conllu_plus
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
    name, content = "conllu", "CoNLL-U"
    suffixes = (".conllu", ".conll", ".tsv", *conllu_plus.PLUS_SUFFIXES)
    gives_documents = True

    def __init__(self, head: Head) -> None:
        super().__init__(head)
        declared = conllu_plus.declared_titles(list(self.unquoted(head.lines)))
        self._titles = conllu_plus.titles_by_name(declared, head.name)
        # The declaration is written first, and must name every column that any block will fill.
        self.is_whole = bool(self._titles)

    @staticmethod
    def detect(head: Head) -> bool:
        first, options = head.first_row, head.options
        if conllu_plus.declared_titles(head.lines):
            return True
        if options.plain and (head.suffix in (".csv", ".tsv") or "\t" not in first):
            return False
        # Commas are not CoNLL-U's, and its reader says so.
        has_commas = (
            head.suffix == ".csv" and _COMMA_ROW.match(first) and not any(options.titles[:2])
        )
        return bool(head.suffix == ".conllu" or not first or _ROW.match(first) or has_commas)

    def parse_rows(self, lines: Iterable[str], first_line: int) -> Table:
        if not (titles := self._titles):
            return _parse(lines, self.source, first_line, COLUMNS)
        rows = conllu_plus.in_usual_order(lines, titles, self.source, first_line)
        table = _parse(rows, self.source, first_line, conllu_plus.table_names(titles))
        return replace(table, titles=titles)

    @staticmethod
    def render(items: Table, suffix: str, encoding: str) -> Iterator[str]:
        is_declared = "global.columns" in items.before.at(0)
        has_extras = len(items.columns) > len(COLUMNS)
        if items.titles or has_extras or (suffix in conllu_plus.PLUS_SUFFIXES and not is_declared):
            return conllu_plus.render_declared(items)
        return TokenRows.render(items, suffix, encoding)


def has_ten_columns(head: Head) -> bool:
    """Stricter than `detect`, for where the file may as well be prose that starts with a number."""
    is_declared = bool(conllu_plus.declared_titles(head.lines))
    return is_declared or (bool(_ROW.match(row := head.first_row)) and row.count("\t") >= 6)


def _parse(
    lines: Iterable[str | None], source: str, first_line: int, names: Sequence[str]
) -> Table:
    """None stands for a line that is left out."""
    rows = RowCollector(source, names)
    for number, whole in enumerate(lines, first_line):
        if whole is None:
            continue
        line = whole.lstrip("\ufeff ").rstrip(" \t")
        if not line:
            rows.add_blank_line()
        elif line[0] == "#":
            rows.add_before_next(line)
        elif len(cells := line.split("\t")) != len(names) and not _filled_up(cells, whole):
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
