"""Documents as the rows of a spreadsheet: CSV or TSV, with a header."""

import codecs
import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from partwise.data.cells import csv_row, declared_delimiter, guarded, unguarded
from partwise.data.documents import Document, Sheet, as_json, leaf_texts
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import USUAL_TITLES, Format, Head, Titles, delimiter_for
from partwise.data.formats.sheet_header import csv_reader, header_of
from partwise.data.tokens import Conventions
from partwise.data.values import Cell, without_decimals
from partwise.runtime.errors import PartwiseError

_RESERVED = ("text", "label", "children", "vector", "")


class Spreadsheet(Format):
    name, content, suffixes = "sheet", "documents", (".csv", ".tsv")
    gives_documents = True
    is_whole = True

    @staticmethod
    def detect(head: Head) -> bool:
        titles, plain = head.options.titles, head.options.plain
        found = header_of(head.lines, titles, head.name)
        delimiter, header = (found.delimiter, found.cells) if found else ("", [])
        if plain and head.suffix in Spreadsheet.suffixes:
            # Where a line is a document anyway, a table needs no header.
            return bool(header or plain != "lines" or any(titles[:2]))
        if any(titles[:2]):
            return bool(head.first_row)
        if delimiter == "\t":  # A column file may have a header too, but it has sentences.
            texts = titles.find("text", header)[0]
            return bool(titles.find("label", header)) and _has_phrases(head.lines, texts)
        return bool(titles.find("label", header) or (header and head.suffix == ".csv"))

    def parse(self, block: LineBlock, conventions: Conventions | None) -> list[Document]:
        return _parse(list(block.lines), self.source, self.options.titles)

    @staticmethod
    def is_origin_of(items: Any) -> bool:
        return bool(getattr(items[0], "sheet", None))

    @staticmethod
    def render(items: Sequence[Mapping[str, Any]], suffix: str, encoding: str) -> Iterator[str]:
        """With the columns that the first document was read with."""
        sheet = getattr(items[0], "sheet", None) or Sheet(",", {})
        titles, delimiter = dict(sheet.titles), delimiter_for(suffix, sheet.delimiter)
        for key in dict.fromkeys(chain(*items, ["text"])):
            if key != "children":
                titles.setdefault(key, key)
        # Other encodings write their own byte-order mark, or have none.
        mark = "\ufeff" * (sheet.has_byte_order_mark and codecs.lookup(encoding).name == "utf-8")
        yield mark + f"sep={delimiter}\n" * (sheet.declares_delimiter and delimiter != "\t")
        for row in [*(map(unguarded, each) for each in sheet.above), titles.values()]:
            yield csv_row(map(_cell, row), delimiter) + "\n"
        for document in items:
            cells = {"text": " ".join(leaf_texts(document, "a document")), **document}
            yield csv_row((_cell(cells.get(key)) for key in titles), delimiter) + "\n"


def _has_phrases(lines: Sequence[str], at: int) -> bool:
    """Whether many texts, in column `at`, hold a space, or no row is set off by a blank line."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    spaced = sum(" " in "".join(lines[n].split("\t")[at : at + 1]).strip() for n in filled)
    return 10 * spaced > len(filled) or filled[-1] - filled[0] < len(filled)


def _parse(lines: Sequence[str], source: str, titles: Titles) -> list[Document]:
    found = header_of(lines, titles, source)
    if not found:
        rows = filter(str.strip, lines[bool(declared_delimiter(lines)) :])
        raise PartwiseError(
            f"{source}: the first row, {next(rows, ''):.60}, names no column "
            f"{titles.text or 'text'!r}; start with a header, or name the column with --text-column"
        )
    delimiter, header, above, skipped = found
    keys = [
        f"column {at + 1}" if title in _RESERVED or title in header[:at] else str(unguarded(title))
        for at, title in enumerate(header)
    ]
    for role in USUAL_TITLES:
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
    has_mark, is_declared = lines[0].startswith("\ufeff"), bool(declared_delimiter(lines))
    sheet, documents = Sheet(delimiter, written, has_mark, is_declared, above), []
    lines = [""] * skipped + [line.lstrip("\ufeff") for line in lines[skipped:]]
    for number, row in _rows(lines, delimiter, len(header), source):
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


def _cell(value: Any) -> str:
    if isinstance(value, bool | float | list | dict):
        return "" if value != value else guarded(as_json(value))
    return "" if value is None else guarded(value if isinstance(value, str) else str(value))


def _rows(
    lines: Sequence[str], delimiter: str, width: int, source: str
) -> list[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader, rows, number = csv_reader(lines, delimiter, True), [], 1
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
