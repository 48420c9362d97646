"""What every file format does: it detects, reads and writes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from partwise.data.documents import Document
from partwise.data.formats import blocks
from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.workbook import is_workbook
from partwise.data.table import Table
from partwise.data.tokens import Conventions
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import suffix_of

USUAL_TITLES = {
    "text": ("text", "review", "document", "content", "body", "comment", "message"),
    "label": ("label", "sentiment", "class", "category"),
}


class Titles(NamedTuple):
    """The text and label columns that a user named.

    When predicting, `trained` has the titles used in training. No other column is then guessed to
    be the label's, since it would be overwritten.
    """

    text: str | None = None
    label: str | None = None
    trained: Mapping[str, str] | None = None

    def find(self, role: str, header: Sequence[str]) -> list[int]:
        named = getattr(self, role)
        plain = [title.strip().casefold() for title in header]
        usual = list(USUAL_TITLES[role])
        if self.trained is not None:
            usual = [self.trained.get(role, role), *(usual if role == "text" else [role])]
        for wanted in (title.strip().casefold() for title in ([named] if named else usual)):
            if wanted in plain:
                return [at for at, title in enumerate(plain) if title == wanted]
        return []


class ReadOptions(NamedTuple):
    """With `plain`, every file gives documents, and plain text has the format of that name.

    With `refuses_prose`, columns that look like running text are an error and no mere warning.
    With `expects_text`, a file that is not CoNLL-U is running text unless its name says otherwise.
    With `shows_sentences`, marked-up text gives a document that has its sentences as children.
    A `title` is the file's name in sentence IDs.
    """

    encoding: str = "utf-8"
    format: str | None = None
    titles: Titles = Titles()
    plain: str | None = None
    language: str = "en"
    refuses_prose: bool = False
    limits_sentences: bool = True
    has_several_files: bool = False
    expects_text: bool = False
    shows_sentences: bool = False
    title: str = ""


class Head(NamedTuple):
    """A file's first lines, from which its format is detected. `title` names it in sentence IDs."""

    name: str
    title: str
    lines: Sequence[str]
    options: ReadOptions

    @property
    def suffix(self) -> str:
        """A workbook's lines are those of a CSV file."""
        return ".csv" if is_workbook(self.name) else suffix_of(self.name)

    @property
    def first_row(self) -> str:
        return next(filter(None, map(row_in, self.lines)), "")


class Format:
    """An instance reads one file. A new format subclasses this, and is listed in `registry`.

    `content` names what it holds: "CoNLL-U", "columns", "documents", "plain text" or "marked-up
    text". `suffixes` are its file name extensions. A format that `gives_documents` returns those
    from `parse` when `options.plain` is set. One that `is_whole` cannot be read in blocks.
    """

    name: ClassVar[str]
    content: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()
    gives_documents: ClassVar[bool] = False
    is_whole = False

    def __init__(self, head: Head) -> None:
        self.source, self.title, self.options = head.name, head.title, head.options

    @staticmethod
    def detect(head: Head) -> bool:
        return False

    @property
    def block_size(self) -> int:
        return blocks.BLOCK_SIZE

    def may_end(self, line: str, size: int) -> bool:
        """Whether a block that has reached this size may end with this line."""
        return True

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table | list[Document]:
        """`conventions` say how plain text is cut into words."""
        raise NotImplementedError

    @staticmethod
    def is_origin_of(items: Any) -> bool:
        """Whether to write these items in this format when the output's name allows several."""
        return False

    @staticmethod
    def render(items: Any, suffix: str, encoding: str) -> Iterator[str]:
        """The text of a table or of documents, in pieces."""
        raise PartwiseError(f"partwise reads {suffix} files, but does not write them")


def row_in(line: str) -> str:
    """The stripped line, or an empty string if it is blank or a comment."""
    return "" if (row := line.strip("\ufeff \t")).startswith(("#", '"# ')) else row


def delimiter_for(suffix: str, usual: str) -> str:
    if suffix == ".csv":
        return usual if usual in ",;" else ","
    return "\t" if suffix == ".tsv" else usual
