"""Plain text: running, a sentence a line, or a sentence a line with spaces between all words."""

from collections.abc import Iterable

from partwise.data.documents import Document
from partwise.data.formats import blocks
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.formats.token_rows import check_lengths
from partwise.data.prose import ends_sentence, within_line_limit
from partwise.data.running_text import Place, table_of_text
from partwise.data.table import Table
from partwise.data.tokens import Conventions
from partwise.data.transcripts import spoken_lines
from partwise.runtime.errors import PartwiseError

# Text that runs on for this many characters past a block is a list, which is cut at line ends.
_RUN_ON = 200_000


class Lines(Format):
    name, content, suffixes = "lines", "plain text", (".txt",)
    gives_documents = True

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table | list[Document]:
        lines = list(within_line_limit(block.lines, self.source, block.first_line))
        if self.options.plain:
            return self._documents(lines, block.first_line)
        text = "\n".join(lines) + "\n" * (not block.is_last)
        place = Place(self.source, self.title, *block[1:4], self.options.has_several_files)
        table = table_of_text(text, place, self.name, self.options.language, conventions)
        check_lengths(table)
        return table

    def _documents(self, lines: list[str], first_line: int) -> list[Document]:
        texts = [line.strip().removeprefix("\ufeff") for line in lines]
        return [
            Document.at(f"{self.source}, line {at.line}", {"text": text, **at.as_keys()})
            for text, at in spoken_lines(texts, first_line)
        ]


def table_of_strings(
    texts: str | Iterable[str], language: str, conventions: Conventions | None
) -> Table:
    """Running texts as they are, so that offsets count even the two characters of a CRLF."""
    listed = (
        list(texts)
        if isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
        else [texts]
    )
    tables = []
    for number, text in enumerate(listed or [""], 1):
        if not isinstance(text, str):
            raise PartwiseError(f"expected a text as a string, or several; got {text!r:.60}")
        name = f"text{number}" if len(listed) > 1 else "text"
        place = Place(name, name, is_followed=number < len(listed))
        tables.append(table_of_text(text, place, "text", language, conventions))
    return Table.concatenate(tables)


class SplitLines(Lines):
    name, gives_documents = "tokens", False


class Text(Lines):
    name = "text"

    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self.is_whole = bool(head.options.plain)

    def may_end(self, line: str, size: int) -> bool:
        is_list = size > blocks.BLOCK_SIZE + _RUN_ON
        return not line.strip() or is_list or ends_sentence(line, self.options.language)

    def _documents(self, lines: list[str], first_line: int) -> list[Document]:
        return [Document.at(self.source, {"text": "\n".join(lines).replace("\ufeff", "")})]
