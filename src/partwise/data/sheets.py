"""Documents as the rows of a spreadsheet: CSV or TSV, with a header."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from partwise.data.documents import Document, leaf_texts
from partwise.runtime.errors import PartwiseError

_USUAL_TITLES = {
    "text": ("text", "review", "document", "content", "body", "comment", "message"),
    "label": ("label", "sentiment", "class", "category"),
}
_RESERVED = ("text", "label", "children", "vector", "")
# What a spreadsheet would run, after any apostrophes. One more apostrophe keeps it text.
_FORMULA = re.compile(r"(?![-+][0-9]+([.,][0-9]+)?$)'*\s*[-+=@]")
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


class Sheet(NamedTuple):
    """`titles` has, in order, each column's title under its key in a document."""

    delimiter: str
    titles: Mapping[str, str]


def header_of(lines: Sequence[str], titles: Titles) -> tuple[str, list[str]] | None:
    """The delimiter with which the first row names a text column, and that row."""
    first = next((line for line in lines if line.strip('\ufeff \t,;"')), "").lstrip("\ufeff")
    for delimiter in ",;\t":
        header = next(csv.reader([first[:10_000]], delimiter=delimiter), [])
        if titles.find("text", header):
            return delimiter, header
    return None


def parse_sheet(lines: Sequence[str], source: str, titles: Titles) -> list[Document]:
    found = header_of(lines, titles)
    if not found:
        raise PartwiseError(
            f"{source}: the first row, {next(filter(str.strip, lines), ''):.60}, names no column "
            f"{titles.text or 'text'!r}; start with a header, or name the column with --text-column"
        )
    delimiter, header = found
    keys = [
        f"column {at + 1}" if title in _RESERVED or title in header[:at] else title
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
    if titles.label and "label" not in keys:  # Predictions get a column of this name.
        keys, header = [*keys, "label"], [*header, titles.label]
    sheet, documents = Sheet(delimiter, dict(zip(keys, header, strict=True))), []
    for number, row in _rows([line.lstrip("\ufeff") for line in lines], delimiter, source):
        if any(map(str.strip, row[len(found[1]) :])):
            raise PartwiseError(
                f"{source}, line {number}: this row has {len(row)} cells and the header "
                f"{len(found[1])}; put quotes around a text that holds {delimiter!r}"
            )
        if row != found[1] and any(map(str.strip, row)):  # Joined files repeat their header.
            cells = dict(zip(keys, map(_unguarded, row + [""] * len(keys)), strict=False))
            if label := cells.pop("label", "").strip():
                cells["label"] = label
            documents.append(Document.at(f"{source}, line {number}", cells, sheet))
    return documents


def render_sheet(documents: Sequence[Mapping[str, Any]], delimiter: str | None) -> Iterator[str]:
    """With the columns and, by default, the delimiter that the first document was read with."""
    sheet = getattr(documents[0], "sheet", None) or Sheet(",", {})
    titles = dict(sheet.titles)
    for key in dict.fromkeys(chain(*documents, ["text"])):
        if key != "children":
            titles.setdefault(key, key)

    def line(cells: list[Any]) -> str:
        row = io.StringIO()
        writer = csv.writer(row, delimiter=delimiter or sheet.delimiter, lineterminator="\r\n")
        writer.writerow(_guarded("" if cell is None else str(cell)) for cell in cells)
        return row.getvalue().removesuffix("\r\n") + "\n"

    yield line(list(titles.values()))
    for document in documents:
        cells = {"text": " ".join(leaf_texts(document, "a document")), **document}
        yield line(list(map(cells.get, titles)))


def _rows(lines: Sequence[str], delimiter: str, source: str) -> list[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=True)
    rows, number = [], 1
    with suppress(csv.Error):
        for row in reader:
            rows.append((number, row))
            number = reader.line_num + 1
        # A cell that has swallowed whole rows was opened by a stray quote.
        if delimiter != "\t" or not any("\t" in c and "\n" in c for _, row in rows for c in row):
            return rows
    if delimiter == "\t":  # Most programs but spreadsheets write tabs with no quoting at all.
        return [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    raise PartwiseError(
        f"{source}, line {number}: a quote is not closed at the end of its cell; inside a quoted "
        'text, write each " twice'
    )


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell
