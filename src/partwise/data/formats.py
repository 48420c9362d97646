"""Which format a file is in, and reading and writing it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from partwise.data.columns import parse_columns
from partwise.data.conllu import parse_conllu
from partwise.data.corpus import as_corpus, as_table, listed
from partwise.data.documents import Document, are_documents, parse_documents, render_documents
from partwise.data.rows import render_rows
from partwise.data.sheets import Titles, header_of, parse_sheet, render_sheet
from partwise.data.table import UNKNOWN
from partwise.runtime.errors import PartwiseError, check_choice
from partwise.runtime.files import File, name_of, read_lines, write_text

FORMATS = ("conllu", "columns", "jsonl", "sheet", "text", "lines")

# An ID and most of the columns, so that a faulty first row is still reported as CoNLL-U.
_CONLLU_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){6}")
_DOCUMENT = re.compile(r'\{ *"[^"]+" *:')
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def read(
    file: File,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
) -> Any:
    """Read a path or an open file. The path `-` is standard input, and `.gz` works.

    The formats "conllu" and "columns" give a `Corpus`, and "jsonl" and "sheet" (CSV or TSV) a list
    of dicts. By default the name and the first row decide.
    """
    name, lines = name_of(file), read_lines(file, encoding)
    titles = Titles(text_column, label_column)
    check_choice("format", format, (None, *FORMATS[:4]))
    format = format or _format_of(name, lines, titles)
    if format in ("jsonl", "sheet"):
        return _documents(lines, name, format, titles)
    return as_corpus((parse_conllu if format == "conllu" else parse_columns)(lines, name))


def write(sentences: Iterable[Any], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences or documents in their own format. A path is replaced whole or not at all.

    For documents, a name that ends in `.jsonl`, `.csv` or `.tsv` chooses that format.
    """
    items, suffix = listed(sentences), suffix_of(name_of(file))
    if not are_documents(items):
        lines = render_rows(as_table(items))
    elif getattr(items[0], "sheet", None) and not suffix.startswith(".json"):
        lines = render_sheet(items, "\t" if suffix == ".tsv" else None)
    elif suffix in _DELIMITERS:
        lines = render_sheet(items, _DELIMITERS[suffix])
    else:
        lines = render_documents(items)
    write_text(file, lines, encoding)


def read_documents(
    file: File, encoding: str, format: str | None, titles: Titles, plain: str
) -> tuple[list[Document], str]:
    """A file's documents, and its format. One that shows no other has the `plain` format."""
    name, lines = name_of(file), read_lines(file, encoding)
    check_choice("format", format, (None, *(each for each in FORMATS if each != "columns")))
    if format is None:
        format = _format_of(name, lines, titles)
        if format == "columns" or (format == "conllu" and "\t" not in _first_row(lines)):
            format = plain
        # Where a line is a document anyway, a table needs no header.
        is_table = header_of(lines, titles) or plain != "lines" or any(titles)
        if format != "jsonl" and suffix_of(name) in _DELIMITERS:
            format = "sheet" if is_table else plain
    return _documents(lines, name, format, titles), format


def read_dictionary(file: File, encoding: str) -> dict[str, set[str]]:
    """A word and one of its labels on each line. `A|B` gives several."""
    table = parse_columns(read_lines(file, encoding), name_of(file))
    if table.size and len(table.columns) != 2:
        raise PartwiseError(f"{table.name}: a dictionary has a word and a label on each line")
    dictionary: dict[str, set[str]] = {}
    for word, labels in zip(*(column.strings() for column in table.columns.values()), strict=True):
        dictionary.setdefault(word, set()).update(set(labels.split("|")) - {UNKNOWN, ""})
    return dictionary


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _first_row(lines: Sequence[str]) -> str:
    stripped = (line.strip("\ufeff \t") for line in lines)
    return next((line for line in stripped if line and line[0] != "#"), "")


def _format_of(name: str, lines: Sequence[str], titles: Titles) -> str:
    first, suffix = _first_row(lines), suffix_of(name)
    if suffix == ".jsonl" or _DOCUMENT.match(first):
        return "jsonl"
    if suffix == ".conllu" or not first or _CONLLU_ROW.match(first):
        return "conllu"
    delimiter, header = header_of(lines, titles) or ("", [])
    if delimiter == "\t":  # A column file may have a header too, but it has sentences.
        is_sheet = bool(titles.find("label", header)) and _has_phrases(lines)
    else:
        is_sheet = bool(titles.find("label", header) or (header and suffix == ".csv"))
    return "sheet" if is_sheet or any(titles) else "columns"


def _has_phrases(lines: Sequence[str]) -> bool:
    """Whether many rows hold a space, or none is set off by a blank line."""
    filled = [at for at, line in enumerate(lines[:1000]) if line.strip()]
    spaced = sum(" " in lines[at].strip() for at in filled)
    return 10 * spaced > len(filled) or filled[-1] - filled[0] < len(filled)


def _documents(lines: Sequence[str], name: str, format: str, titles: Titles) -> list[Document]:
    if format == "jsonl":
        return parse_documents(lines, name)
    if format == "sheet":
        return parse_sheet(lines, name, titles)
    if format == "text":
        return [Document.at(name, {"text": "\n".join(lines).replace("\ufeff", "")})]
    if format == "conllu":
        corpus = as_corpus(parse_conllu(lines, name))
        return [Document.at(name, {"text": " ".join(each.words)}) for each in corpus]
    texts = enumerate((line.strip().removeprefix("\ufeff") for line in lines), 1)
    return [Document.at(f"{name}, line {at}", {"text": text}) for at, text in texts if text]
