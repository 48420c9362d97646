"""JSON Lines: a document a line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from partwise.data.documents import Document, as_json, leaf_texts
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.tokens import Conventions
from partwise.data.values import Number
from partwise.runtime.errors import PartwiseError

_DOCUMENT = re.compile(r'\{ *"[^"]+" *:')
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class JsonLines(Format):
    name, content, suffixes = "jsonl", "documents", (".jsonl", ".json")
    gives_documents = True

    @staticmethod
    def detect(head: Head) -> bool:
        is_json = head.suffix == ".json" and head.first_row.startswith(("[", "{"))
        return head.suffix == ".jsonl" or is_json or bool(_DOCUMENT.match(head.first_row))

    @staticmethod
    def is_origin_of(items: Any) -> bool:
        return not getattr(items[0], "sheet", None)

    def parse(self, block: LineBlock, conventions: Conventions | None) -> list[Document]:
        documents = []
        for number, line in enumerate(block.lines, block.first_line):
            if line := line.strip().removeprefix("\ufeff"):
                place = f"{self.source}, line {number}"
                try:
                    content = json.loads(line, parse_float=_number)
                except (ValueError, RecursionError) as error:
                    cause = getattr(error, "msg", "it is too large or too deep")
                    raise PartwiseError(
                        f"{place}: this is not JSON ({cause}); write one document a line"
                    ) from None
                if isinstance(content, list):
                    raise PartwiseError(f"{place}: this is a JSON array; write one document a line")
                leaf_texts(content, place)
                documents.append(Document.at(place, content))
        return documents

    @staticmethod
    def render(items: Iterable[Mapping[str, Any]], suffix: str, encoding: str) -> Iterator[str]:
        for document in items:
            line = as_json(document) + "\n"
            # Text that was cut in the middle of an emoji can be written only as it came: escaped.
            yield _HALF_A_CHARACTER.sub(lambda half: f"\\u{ord(half[0]):x}", line)


def _number(written: str) -> float:
    return value if repr(value := float(written)) == written else Number(written)
