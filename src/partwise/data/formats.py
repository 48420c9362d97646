"""Which format a file is in, and reading and writing it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, NamedTuple

from partwise.data.blocks import cut
from partwise.data.columns import parse_columns
from partwise.data.conllu import parse_conllu
from partwise.data.corpus import as_corpus, as_table, listed
from partwise.data.documents import Document, are_documents, parse_documents, render_documents
from partwise.data.rows import render_rows
from partwise.data.sheets import Titles, header_of, parse_sheet, render_sheet
from partwise.data.table import UNKNOWN
from partwise.runtime.errors import PartwiseError, check_choice
from partwise.runtime.files import File, name_of, read_lines, stream_lines, write_text

FORMATS = ("conllu", "columns", "jsonl", "sheet", "text", "lines")

# An ID and most of the columns, so that a faulty first row is still reported as CoNLL-U.
_CONLLU_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){6}")
_DOCUMENT = re.compile(r'\{ *"[^"]+" *:')
# The lines by which a format is told.
_HEAD = 1000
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
    return _opened(file, encoding, format, Titles(text_column, label_column), None).whole()


def write(sentences: Iterable[Any], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences or documents in their own format. A path is replaced whole or not at all.

    For documents, a name that ends in `.jsonl`, `.csv` or `.tsv` chooses that format.
    """
    write_text(file, rendered(listed(sentences), name_of(file)), encoding)


def rendered(items: Any, name: str) -> Iterator[str]:
    """The text of an output with this name."""
    suffix = suffix_of(name)
    if not are_documents(items):
        return render_rows(as_table(items))
    if getattr(items[0], "sheet", None) and not suffix.startswith(".json"):
        return render_sheet(items, "\t" if suffix == ".tsv" else None)
    if suffix in _DELIMITERS:
        return render_sheet(items, _DELIMITERS[suffix])
    return render_documents(items)


def read_documents(
    file: File, encoding: str, format: str | None, titles: Titles, plain: str
) -> tuple[list[Document], str]:
    """A file's documents, and its format. One that shows no other has the `plain` format."""
    opened = _opened(file, encoding, format, titles, plain)
    return opened.whole(), opened.format


def read_blocks(
    file: File, encoding: str, format: str | None, titles: Titles, plain: str | None, output: str
) -> Iterator[Callable[[], Any]]:
    """A file in pieces, each as a function that parses it. With `plain`, they hold documents.

    A sheet's columns depend on all its documents, so an `output` of that kind gets one piece.
    """
    opened = _opened(file, encoding, format, titles, plain)
    if opened.format in ("sheet", "text") or (plain and suffix_of(output) in _DELIMITERS):
        return iter([opened.whole])
    blocks = cut(opened.lines, by_sentences=opened.format in ("conllu", "columns"))
    parse = opened._replace(lines=iter(())).parsed  # Without the open file, it pickles.
    return (partial(parse, lines, first) for first, lines in blocks)


class _Opened(NamedTuple):
    name: str
    format: str
    titles: Titles
    as_documents: bool
    lines: Iterator[str]

    def whole(self) -> Any:
        return self.parsed(self.lines, 1)

    def parsed(self, lines: Iterable[str], first: int) -> Any:
        name, format = self.name, self.format
        if format == "jsonl":
            return parse_documents(lines, name, first)
        if format == "sheet":
            return parse_sheet(list(lines), name, self.titles)
        if format == "text":
            return [Document.at(name, {"text": "\n".join(lines).replace("\ufeff", "")})]
        if format == "lines":
            texts = enumerate((line.strip().removeprefix("\ufeff") for line in lines), first)
            return [Document.at(f"{name}, line {at}", {"text": t}) for at, t in texts if t]
        parse = parse_conllu if format == "conllu" else parse_columns
        corpus = as_corpus(parse(lines, name, first))
        if self.as_documents:
            return [Document.at(name, {"text": " ".join(each.words)}) for each in corpus]
        return corpus


def _opened(
    file: File, encoding: str, format: str | None, titles: Titles, plain: str | None
) -> _Opened:
    offered = [each for each in FORMATS if each != "columns"] if plain else FORMATS[:4]
    check_choice("format", format, (None, *offered))
    name, rest = name_of(file), stream_lines(file, encoding)
    head = list(islice(rest, _HEAD))
    while not _first_row(head[-_HEAD:]) and (more := list(islice(rest, _HEAD))):
        head += more
    if format is None:
        format = _format_of(name, head, titles)
        if plain and (format == "columns" or (format == "conllu" and "\t" not in _first_row(head))):
            format = plain
        if plain and format != "jsonl" and suffix_of(name) in _DELIMITERS:
            # Where a line is a document anyway, a table needs no header.
            is_table = header_of(head, titles) or plain != "lines" or any(titles[:2])
            format = "sheet" if is_table else plain
    return _Opened(name, format, titles, bool(plain), chain(head, rest))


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
    if (
        suffix == ".jsonl"
        or (suffix == ".json" and first.startswith(("[", "{")))
        or _DOCUMENT.match(first)
    ):
        return "jsonl"
    if suffix == ".conllu" or not first or _CONLLU_ROW.match(first):
        return "conllu"
    delimiter, header = header_of(lines, titles) or ("", [])
    if delimiter == "\t":  # A column file may have a header too, but it has sentences.
        is_sheet = bool(titles.find("label", header)) and _has_phrases(lines)
    else:
        is_sheet = bool(titles.find("label", header) or (header and suffix == ".csv"))
    return "sheet" if is_sheet or any(titles[:2]) else "columns"


def _has_phrases(lines: Sequence[str]) -> bool:
    """Whether many rows hold a space, or none is set off by a blank line."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    spaced = sum(" " in lines[at].strip() for at in filled)
    return 10 * spaced > len(filled) or filled[-1] - filled[0] < len(filled)
