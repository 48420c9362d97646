"""Documents as the rows of a spreadsheet: CSV or TSV, with a header."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile
from typing import Any, NamedTuple

from partwise.data.cells import csv_row, guarded, unguarded
from partwise.data.documents import Document, Sheet, as_json, leaf_texts
from partwise.data.values import Cell, without_decimals
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import suffix_of

_USUAL_TITLES = {
    "text": ("text", "review", "document", "content", "body", "comment", "message"),
    "label": ("label", "sentiment", "class", "category"),
}
_RESERVED = ("text", "label", "children", "vector", "")
_LONGEST_CELL = 2**31 - 1


class Titles(NamedTuple):
    """The columns that a user named. For a model's input, `trained` has those of its training:
    then no other column is taken for the label's, since it would be overwritten.
    """

    text: str | None = None
    label: str | None = None
    trained: Mapping[str, str] | None = None

    def find(self, role: str, header: Sequence[str]) -> list[int]:
        own = getattr(self, role)
        plain = [title.strip().casefold() for title in header]
        usual = list(_USUAL_TITLES[role])
        if self.trained is not None:
            usual = [self.trained.get(role, role), *(usual if role == "text" else [role])]
        for wanted in (title.strip().casefold() for title in ([own] if own else usual)):
            if wanted in plain:
                return [at for at, title in enumerate(plain) if title == wanted]
        return []


def header_of(lines: Sequence[str], titles: Titles, source: str) -> tuple[str, list[str]] | None:
    """The delimiter with which the first row names a text column, and that row."""
    for delimiter in "\t,;" if suffix_of(source) == ".tsv" else ",;\t":
        rest = dropwhile(lambda line: not line.strip('\ufeff \t,;"'), lines)
        header: list[str] = next(
            _reader((line.lstrip("\ufeff") for line in rest), delimiter, False), []
        )
        if titles.find("text", header):
            return delimiter, header
    return None


def parse_sheet(lines: Sequence[str], source: str, titles: Titles) -> list[Document]:
    found = header_of(lines, titles, source)
    if not found:
        raise PartwiseError(
            f"{source}: the first row, {next(filter(str.strip, lines), ''):.60}, names no column "
            f"{titles.text or 'text'!r}; start with a header, or name the column with --text-column"
        )
    delimiter, header = found
    keys = [
        f"column {at + 1}" if title in _RESERVED or title in header[:at] else str(unguarded(title))
        for at, title in enumerate(header)
    ]
    for role in _USUAL_TITLES:
        columns = titles.find(role, header)
        if len(columns) > 1:
            raise PartwiseError(
                f"{source}: {len(columns)} columns are named {getattr(titles, role) or role!r}; "
                "rename all but one"
            )
        for at in columns:
            keys[at] = role
    written: dict[str, str] = {key: Cell.of(t, t) for key, t in zip(keys, header, strict=True)}
    if titles.label:  # Predictions get a column of this name.
        written.setdefault("label", titles.label)
    sheet, documents = Sheet(delimiter, written, lines[0].startswith("\ufeff")), []
    for number, row in _rows(
        [line.lstrip("\ufeff") for line in lines], delimiter, len(header), source
    ):
        if any(map(str.strip, row[len(header) :])):
            raise PartwiseError(
                f"{source}, line {number}: this row has {len(row)} cells and the header "
                f"{len(header)}; put quotes around a text that holds {delimiter!r}"
            )
        if row != header and any(map(str.strip, row)):  # Joined files repeat their header.
            cells = dict(zip(keys, map(unguarded, row + [""] * len(keys)), strict=False))
            if label := (cell := cells.pop("label", "")).strip():
                meaning = without_decimals(label)
                cells["label"] = cell if meaning == cell else Cell.of(meaning, guarded(cell))
            documents.append(Document.at(f"{source}, line {number}", cells, sheet))
    return documents


def render_sheet(documents: Sequence[Mapping[str, Any]], delimiter: str) -> Iterator[str]:
    """With the columns that the first document was read with."""
    sheet = getattr(documents[0], "sheet", None) or Sheet(",", {})
    titles = dict(sheet.titles)
    for key in dict.fromkeys(chain(*documents, ["text"])):
        if key != "children":
            titles.setdefault(key, key)

    def line(values: Iterable[Any]) -> str:
        return csv_row(map(_cell, values), delimiter) + "\n"

    yield "\ufeff" * sheet.has_byte_order_mark + line(titles.values())
    for document in documents:
        cells = {"text": " ".join(leaf_texts(document, "a document")), **document}
        yield line(map(cells.get, titles))


def _cell(value: Any) -> str:
    if isinstance(value, bool | float | list | dict):
        return "" if value != value else guarded(as_json(value))
    return "" if value is None else guarded(value if isinstance(value, str) else str(value))


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=strict)


def _rows(
    lines: Sequence[str], delimiter: str, width: int, source: str
) -> list[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader, rows, number = _reader(lines, delimiter, True), [], 1
    try:
        for row in reader:
            rows.append((number, row))
            number = reader.line_num + 1
    except csv.Error:
        if delimiter != "\t":
            raise PartwiseError(
                f"{source}, line {number}: a quote is not closed at the end of its cell; inside a "
                'quoted text, write each " twice'
            ) from None
    else:
        if delimiter != "\t" or not _has_stray_quotes(rows, lines, width, source):
            return rows
    # Most programs but spreadsheets write tabs with no quoting at all.
    return [(number, line.split("\t")) for number, line in enumerate(lines, 1)]


def _has_stray_quotes(
    rows: Sequence[tuple[int, list[str]]], lines: Sequence[str], width: int, source: str
) -> bool:
    """Whether a cell between tabs has swallowed whole rows, since its text starts with a quote."""
    broken = [(number, cell) for number, row in rows for cell in row if "\n" in cell]
    if broken and width == 1:
        raise PartwiseError(
            f"{source}, line {broken[0][0]}: a quote opens here and closes on a later line, so "
            "this may be one text or several; if each line is a text, delete the header and say "
            "--format lines, and otherwise save the file as .csv"
        )
    would_fit = all(line.rstrip("\t ").count("\t") < width for line in lines)
    return would_fit and any("\t" in cell for _, cell in broken)
