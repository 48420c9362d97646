"""Plain text: running, a sentence a line, or a sentence a line with spaces between all words."""

from partwise.data.documents import Document
from partwise.data.formats import blocks
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.formats.token_rows import check_lengths
from partwise.data.offsets import with_offsets
from partwise.data.prose import ends_sentence, within_line_limit
from partwise.data.running_text import Conventions, cut_into_words, sentences_in
from partwise.data.table import Table

# Text that runs on for this many characters past a block is a list, which is cut at line ends.
_RUN_ON = 200_000


class Lines(Format):
    name, content, suffixes = "lines", "plain text", (".txt",)
    gives_documents = True

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table | list[Document]:
        lines = list(within_line_limit(block.lines, self.source, block.first_line))
        if self.options.plain:
            return self._documents(lines, block.first_line)
        found = sentences_in(
            lines, block.first_line, self.options.language if self.name == "text" else None
        )
        table = cut_into_words(found, self.source, self.title, conventions, self.name == "tokens")
        check_lengths(table)
        return with_offsets(
            table, "\n".join(lines), block.first_offset, not conventions and self.name != "tokens"
        )

    def _documents(self, lines: list[str], first_line: int) -> list[Document]:
        texts = enumerate((line.strip().removeprefix("\ufeff") for line in lines), first_line)
        return [Document.at(f"{self.source}, line {at}", {"text": t}) for at, t in texts if t]


class Tokens(Lines):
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
