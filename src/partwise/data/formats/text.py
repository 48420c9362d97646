"""Plain text: running, a sentence a line, or a sentence a line with spaces between all words."""

from collections.abc import Iterable, Sequence

from partwise.data.documents import Document
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.format import Format, Head
from partwise.data.formats.token_rows import check_lengths
from partwise.data.prose import ends_sentence, within_line_limit
from partwise.data.running_text import Place, table_of_texts
from partwise.data.table import Table
from partwise.data.tokens import Conventions
from partwise.data.transcripts import spoken_lines
from partwise.runtime.arrays import offsets_of, runs
from partwise.runtime.errors import PartwiseError

# Text that runs on for this many characters past a block is a list, which is cut at line ends.
_RUN_ON = 200_000
_CHARACTERS_AT_ONCE = 1_000_000


class Lines(Format):
    name, content, suffixes = "lines", "plain text", (".txt",)
    gives_documents = True

    @property
    def block_size(self) -> int:
        """A word that takes six characters here becomes a whole row of a table."""
        return super().block_size // (1 if self.options.plain else 8)

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table | list[Document]:
        if self.options.plain:
            lines = within_line_limit(block.lines, self.source, block.first_line)
            return self._documents(list(lines), block.first_line)
        return table_of_blocks([(self, block)], conventions)

    def text_of(self, block: LineBlock) -> tuple[str, Place]:
        lines = within_line_limit(block.lines, self.source, block.first_line)
        start = block.first_line, block.first_offset, block.follows_blank_line
        place = Place(self.source, self.title, *start, self.options.has_several_files)
        return "\n".join(lines) + "\n" * (not block.is_last), place

    def _documents(self, lines: list[str], first_line: int) -> list[Document]:
        texts = [line.strip().removeprefix("\ufeff") for line in lines]
        return [
            Document.at(f"{self.source}, line {at.line}", {"text": text, **at.as_keys()})
            for text, at in spoken_lines(texts, first_line)
        ]


def table_of_blocks(
    blocks: Sequence[tuple[Lines, LineBlock]], conventions: Conventions | None
) -> Table:
    """They all have the same format and options."""
    first, texts = blocks[0][0], [format.text_of(block) for format, block in blocks]
    table = table_of_texts(texts, first.name, first.options.language, conventions)
    check_lengths(table)
    return table


def table_of_strings(
    texts: str | Iterable[str], language: str, conventions: Conventions | None
) -> Table:
    """Running texts as they are, so that offsets count even the two characters of a CRLF."""
    listed = (
        list(texts)
        if isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
        else [texts]
    )
    placed = []
    for number, text in enumerate(listed or [""], 1):
        if not isinstance(text, str):
            raise PartwiseError(f"expected a text as a string, or several; got {text!r:.60}")
        name = f"text{number}" if len(listed) > 1 else "text"
        placed.append((text, Place(name, name, is_followed=number < len(listed))))
    lengths = offsets_of([len(text) for text, _ in placed])
    batches = (placed[run.start : run.stop - 1] for run in runs(lengths, _CHARACTERS_AT_ONCE))
    return Table.concatenate([table_of_texts(b, "text", language, conventions) for b in batches])


class SplitLines(Lines):
    name, gives_documents = "tokens", False


class Text(Lines):
    name = "text"

    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self.is_whole = bool(head.options.plain)

    def may_end(self, line: str, size: int) -> bool:
        is_list = size > self.block_size + _RUN_ON
        return not line.strip() or is_list or ends_sentence(line, self.options.language)

    def _documents(self, lines: list[str], first_line: int) -> list[Document]:
        return [Document.at(self.source, {"text": "\n".join(lines).replace("\ufeff", "")})]
