"""Writing sentences and documents, in a format that agrees with the output's name."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from partwise.data.columns import confidence_column
from partwise.data.corpus import as_table, listed
from partwise.data.documents import are_documents, render_documents
from partwise.data.rows import render_rows
from partwise.data.sheets import render_sheet
from partwise.data.table import Table
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import File, check_encoding, name_of, suffix_of
from partwise.runtime.outputs import write_text

# The endings that promise a format. Any other, such as `.txt`, takes whatever is written.
_ENDINGS = {
    "CoNLL-U": (".conllu", ".conll", ".tsv"),
    "columns": (".tsv", ".csv", ".conll", ".iob", ".bio"),
    "documents": (".jsonl", ".csv", ".tsv", ".json"),
    "plain text": (".txt",),
    "never": (".pw", ".xlsx", ".xls", ".ods", ".docx", ".xml", ".html", ".pdf", ".svg", ".png"),
}


def write(sentences: Iterable[Any], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences or documents in their own format. A path is replaced whole or not at all.

    For documents, a name that ends in `.jsonl`, `.csv` or `.tsv` chooses that format. A name that
    promises a format which cannot hold them is refused.
    """
    write_text(file, rendered(listed(sentences), name_of(file), encoding), encoding)


def rendered(items: Any, name: str, encoding: str) -> Iterator[str]:
    """The text of an output with this name."""
    suffix = suffix_of(name)
    if not are_documents(items):
        return _rendered_sentences(as_table(items), name)
    check_name(name, "documents")
    sheet = getattr(items[0], "sheet", None)
    if suffix.startswith(".json") or not (sheet or suffix in (".csv", ".tsv")):
        return render_documents(items)
    header, *rows = render_sheet(items, _delimiter(suffix, sheet.delimiter if sheet else ","))
    check_encoding(encoding)
    # Other encodings write their own byte-order mark, or have none.
    is_plain_utf8 = codecs.lookup(encoding).name == "utf-8"
    return iter([header if is_plain_utf8 else header.removeprefix("\ufeff"), *rows])


def check_name(name: str, content: str) -> None:
    """Refuse a name whose ending promises another format than that of the `content`."""
    promising = {*chain(*_ENDINGS.values())} - {".txt"}
    if (suffix := suffix_of(name)) in promising and suffix not in _ENDINGS[content]:
        raise PartwiseError(
            f"{name}: the output is {content}, which a {suffix} file does not hold; name it "
            f"{_ENDINGS[content][0]}"
        )


def _rendered_sentences(table: Table, name: str) -> Iterator[str]:
    if not len(table):
        return iter([])
    check_name(name, "CoNLL-U" if table.is_conllu else "columns")
    if len(table.columns) > 1:
        table = replace(table, separator=_delimiter(suffix_of(name), table.separator))
    if not table.titles:
        return render_rows(table)
    added = {confidence_column(table): "confidence"}
    titles = (table.titles.get(name) or added.get(name, "label") for name in table.columns)
    return chain([table.separator.join(titles) + "\n"], render_rows(table))


def _delimiter(suffix: str, own: str) -> str:
    if suffix == ".csv":
        return own if own in ",;" else ","
    return "\t" if suffix == ".tsv" else own
