"""Documents in JSON: one a line, or all in one array, as Label Studio exports them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from partwise.data.documents import Document, leaf_texts
from partwise.data.entity_shapes import text_of
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.formats.json_objects import json_line, objects_in_array, objects_on_lines
from partwise.data.tokens import Conventions

_DOCUMENT, _ARRAY = re.compile(r'\{ *"[^"]+" *:'), re.compile(r'\[\s*\{\s*"[^"]+"\s*:')


class JsonLines(Format):
    name, content, suffixes = "jsonl", "documents", (".jsonl", ".json")
    gives_documents = True

    @staticmethod
    def detect(head: Head) -> bool:
        is_json = head.suffix == ".json" and head.first_row.startswith("{")
        return head.suffix == ".jsonl" or is_json or bool(_DOCUMENT.match(head.first_row))

    @staticmethod
    def is_origin_of(items: Any) -> bool:
        return not getattr(items[0], "sheet", None)

    def parse(self, block: LineBlock, conventions: Conventions | None) -> list[Document]:
        found = objects_on_lines(block, self.source)
        return [_document(f"{self.source}, line {line}", content) for line, content in found]

    @staticmethod
    def render(items: Iterable[Mapping[str, Any]], suffix: str, encoding: str) -> Iterator[str]:
        return (json_line(document) + "\n" for document in items)


class JsonArray(Format):
    name, content, suffixes = "json", "documents", (".json",)
    gives_documents = True
    is_whole = True

    @staticmethod
    def detect(head: Head) -> bool:
        start = "".join(line[:200] for line in head.lines[:9]).lstrip("\ufeff \t")
        is_named = head.suffix == ".json" and start.startswith("[")
        return is_named or (head.suffix != ".jsonl" and bool(_ARRAY.match(start)))

    @staticmethod
    def is_origin_of(items: Any) -> bool:
        return getattr(items[0], "format", "") == JsonArray.name

    def parse(self, block: LineBlock, conventions: Conventions | None) -> list[Document]:
        found = enumerate(objects_in_array(list(block.lines), self.source), 1)
        documents = [_document(f"{self.source}, line {at}, item {n}", c) for n, (at, c) in found]
        for document in documents:
            document.format, document.text_key = self.name, self.options.titles.text
        return documents

    @staticmethod
    def render(items: Iterable[Mapping[str, Any]], suffix: str, encoding: str) -> Iterator[str]:
        for number, document in enumerate(items):
            yield (",\n" if number else "[\n") + json_line(document)
        yield "\n]\n"


def _document(place: str, content: Any) -> Document:
    # Label Studio has the text under a key of its own.
    if not isinstance(content, dict) or "text" in content or text_of(content) is None:
        leaf_texts(content, place)
    return Document.at(place, content)
