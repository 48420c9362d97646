"""Reading and writing corpora."""

import re
from collections.abc import Iterable
from typing import Any

from partwise.data.columns import parse_columns
from partwise.data.conllu import parse_conllu
from partwise.data.corpus import as_corpus, as_table, listed
from partwise.data.documents import Document, are_documents, parse_documents, render_documents
from partwise.data.rows import render_rows
from partwise.data.table import UNKNOWN
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import File, name_of, read_lines, write_text

# An ID and most of the columns, so that a faulty first row is still reported as CoNLL-U.
_CONLLU_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){6}")
_DOCUMENT = re.compile(r'\{ *"[^"]+" *:')


def read(file: File, *, encoding: str = "utf-8") -> Any:
    """Read a path or an open file. The path `-` is standard input, and `.gz` works.

    CoNLL-U, CoNLL-X and column files give a `Corpus`. JSON Lines give a list of dicts.
    """
    name, lines = name_of(file), read_lines(file, encoding)
    stripped = (line.strip("\ufeff \t") for line in lines)
    first = next((line for line in stripped if line and line[0] != "#"), None)
    plain_name = name.lower().removesuffix(".gz")
    if plain_name.endswith(".jsonl") or _DOCUMENT.match(first or ""):
        return parse_documents(lines, name)
    is_conllu = plain_name.endswith(".conllu") or first is None or _CONLLU_ROW.match(first)
    return as_corpus((parse_conllu if is_conllu else parse_columns)(lines, name))


def write(sentences: Iterable[Any], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences or documents in their own format. A path is replaced whole or not at all."""
    items = listed(sentences)
    lines = render_documents(items) if are_documents(items) else render_rows(as_table(items))
    write_text(file, lines, encoding)


def read_documents(file: File, encoding: str) -> list[Document]:
    """JSON Lines; CoNLL-U, with a document a sentence; or plain text, with a document a line."""
    name, lines = name_of(file), read_lines(file, encoding)
    texts = list(filter(None, (line.strip().removeprefix("\ufeff") for line in lines)))
    if name.lower().removesuffix(".gz").endswith(".jsonl") or _DOCUMENT.match("".join(texts[:1])):
        return parse_documents(lines, name)
    if (
        _CONLLU_ROW.match(row := next((text for text in texts if text[0] != "#"), ""))
        and "\t" in row
    ):
        texts = [" ".join(sentence.words) for sentence in as_corpus(parse_conllu(lines, name))]
    return [{"text": text} for text in texts]


def read_dictionary(file: File, encoding: str) -> dict[str, set[str]]:
    """A word and one of its labels on each line. `A|B` gives several."""
    table = parse_columns(read_lines(file, encoding), name_of(file))
    if table.size and len(table.columns) != 2:
        raise PartwiseError(f"{table.name}: a dictionary has a word and a label on each line")
    dictionary: dict[str, set[str]] = {}
    for word, labels in zip(*(column.strings() for column in table.columns.values()), strict=True):
        dictionary.setdefault(word, set()).update(set(labels.split("|")) - {UNKNOWN, ""})
    return dictionary
