"""The raw sentences or documents of a file."""

import re
from collections.abc import Iterator
from typing import Any

from partwise.data.corpus import as_table
from partwise.data.documents import leaf_texts
from partwise.data.entity_shapes import text_of
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.table import Table

_TEXT = re.compile("^# text = (.*)", re.MULTILINE)


def read_raw(file: str, options: ReadOptions, segmenter: Any) -> Table | list[Any]:
    """Plain text is running text, and gives sentences."""
    found = read_all([file], options._replace(expects_text=True), segmenter)
    return found if isinstance(found, list) else as_table(found)


def raw_sentences(table: Table) -> Iterator[str]:
    comments = table.before.take(table.offsets[:-1]).strings()
    for (start, stop), comment in zip(table.bounds(), comments, strict=True):
        found = _TEXT.search(comment)
        yield found[1] if found else " ".join(table.columns["form"].strings(start, stop))


def document_text(document: Any) -> str:
    text = text_of(document)
    return " ".join(leaf_texts(document, document.place)) if text is None else text
