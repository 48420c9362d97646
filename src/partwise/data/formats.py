"""ReadOptions files, in whichever format they have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from partwise.data import blocks
from partwise.data.column_layout import ColumnLayout
from partwise.data.columns import IF_RUNNING_TEXT, confidence_column
from partwise.data.conllu import as_conllu, parse_conllu
from partwise.data.corpus import Corpus, as_corpus, as_table
from partwise.data.detection import DELIMITERS, first_row, format_of, is_prose
from partwise.data.documents import Document, parse_documents
from partwise.data.prose import ends_sentence, language_code, within_line_limit
from partwise.data.results import name_files
from partwise.data.rows import is_from_spreadsheet, unquoted
from partwise.data.running_text import TEXT_FORMATS, Conventions, parse_text
from partwise.data.sheets import Titles, parse_sheet
from partwise.data.table import UNKNOWN, Table
from partwise.runtime.errors import PartwiseError, check_choice, warn, warn_of_items
from partwise.runtime.files import LONGEST_LINE, File, files_in, name_of, stream_lines, suffix_of

FORMATS = ("conllu", "columns", "jsonl", "sheet", *TEXT_FORMATS)
_TOKEN_FORMATS = ("conllu", "columns")
# A tagger holds the features and scores of a whole sentence at once.
LONGEST_SENTENCE = 250_000
# The size of a block at which a sentence that has not ended must be past that limit, or near it.
_LARGEST_BLOCK = 30_000_000
_RUN_ON = 200_000
_TOO_LONG = (
    f"a sentence may have {LONGEST_SENTENCE:,} words at most; put a blank line after each sentence"
)
# A format is told by this many lines, from the first that is no comment.
_HEAD = 1000


class ReadOptions(NamedTuple):
    """How to read. With `plain`, every file gives documents, and plain text has that format.

    With `refuses_prose`, columns that look like running text are an error and no mere warning.
    """

    encoding: str = "utf-8"
    format: str | None = None
    titles: Titles = Titles()
    plain: str | None = None
    language: str = "en"
    refuses_prose: bool = False
    limits_sentences: bool = True


def read(
    file: File,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    language: str = "en",
    tagger: Any = None,
) -> Any:
    """Read a path, a folder or an open file. The path `-` is standard input, and `.gz` works.

    The formats "conllu" and "columns" give a `Corpus`, and "jsonl" and "sheet" (CSV or TSV) a list
    of dicts. By default the name and the first row decide.

    Plain text gives a `Corpus` too: "text" is split into sentences by the rules of `language`,
    "lines" has a sentence a line, and so has "tokens", with spaces between all its words. A
    `tagger` cuts the text into words as its treebank did, and tags them.
    """
    if isinstance(file, list | tuple):
        raise PartwiseError("read takes one file or folder; read each, and join the results with +")
    titles = Titles(text_column, label_column)
    reading = ReadOptions(encoding, format, titles, None, language_code(language))
    if tagger is None:
        return read_all([file], reading)
    if not hasattr(tagger, "_segmenter"):
        raise PartwiseError(f"tagger must be a Tagger, from fit or load; got {tagger!r:.60}")
    table = as_table(read_all([file], reading, tagger._segmenter))
    if not tagger._labels_spans:
        table = as_conllu(table)
    elif format in TEXT_FORMATS:
        table = table.words_alone()
    return tagger.predict(as_corpus(table))


def read_all(
    files: Sequence[File],
    reading: ReadOptions,
    conventions: Conventions | None = None,
    words_suffice: bool = False,
) -> Any:
    """Several files and folders as one corpus, or as one list of documents.

    If `words_suffice`, files may differ in their columns, and then only the words are kept.
    """
    each = [piece for source in open_all(files, reading) for piece in source.all(conventions)]
    if all(isinstance(piece, list) for piece in each):
        return list(chain.from_iterable(each))
    tables = list(map(as_table, each))
    if _differ(tables):
        tables = [table.without_columns([confidence_column(table)]) for table in tables]
    if words_suffice and _differ(tables):
        tables = [table.words_alone() for table in tables]
    return as_corpus(Table.concatenate(tables))


def _differ(tables: Sequence[Table]) -> bool:
    return len({table.format for table in tables if len(table)}) > 1


def read_blocks(file: File, reading: ReadOptions, output: str) -> Iterator[Callable[..., Any]]:
    """A file or folder in pieces, each as a function that parses it, given any conventions.

    A sheet's columns depend on all its documents, so an `output` of that kind gets one piece.
    """
    if reading.plain and files_in([file]) != [file]:
        return iter([partial(_read_folder, file, reading)])
    if reading.plain and suffix_of(output) in DELIMITERS:
        return iter([partial(read_all, [file], reading)])
    return chain.from_iterable(source.blocks() for source in open_all([file], reading))


def _read_folder(folder: File, reading: ReadOptions, conventions: Conventions | None) -> Any:
    name_files(documents := read_all([folder], reading))
    return documents


def open_all(files: Sequence[File], reading: ReadOptions) -> Iterator["Opened"]:
    """Each of some files and folders. Empty files among others are named in one warning."""
    found = [(file, given) for given in files for file in files_in([given])]
    empty = []
    for file, given in found:
        source = opened(file, reading, given)
        # Where a text is one document, an empty one is passed on, and is reported there.
        if source.is_empty and len(found) > 1 and not (reading.plain and source.format == "text"):
            empty.append(source.name)
        yield source
    warn_of_items(empty, "the file is empty", "it is passed over")


def read_dictionary(file: File, encoding: str) -> dict[str, set[str]]:
    """A word and one of its labels on each line. `A|B` gives several."""
    table = as_table(read_all([file], ReadOptions(encoding, "columns", limits_sentences=False)))
    if table.size and len(table.fields) != 2:
        raise PartwiseError(f"{table.name}: a dictionary has a word and a label on each line")
    dictionary: dict[str, set[str]] = {}
    for word, labels in zip(*(table.columns[name].strings() for name in table.fields), strict=True):
        dictionary.setdefault(word, set()).update(set(labels.split("|")) - {UNKNOWN, ""})
    return dictionary


class Opened(NamedTuple):
    name: str
    title: str
    format: str
    reading: ReadOptions
    lines: Iterator[str]
    layout: ColumnLayout
    is_empty: bool

    def all(self, conventions: Conventions | None = None) -> list[Any]:
        """The whole file, in one piece unless splitting it into words takes much memory."""
        if self.format in TEXT_FORMATS:
            return [parse(conventions) for parse in self.blocks()]
        return [self._parsed(self.lines, 1)]

    def blocks(self) -> Iterator[Callable[..., Any]]:
        parse = self._replace(lines=iter(()))._parsed  # Without the open file, it pickles.
        if self.format == "sheet" or (self.format == "text" and self.reading.plain):
            return iter([partial(parse, list(self.lines), 1)])
        return (
            partial(parse, lines, first) for first, lines in blocks.cut(self.lines, self._may_end)
        )

    def _may_end(self, line: str, size: int) -> bool:
        if not line.strip() or self.format not in (*_TOKEN_FORMATS, "text"):
            return True
        if self.format == "text":
            # Text that runs on for this long is a list, and is cut at line ends anyway.
            return size > blocks.BLOCK_SIZE + _RUN_ON or ends_sentence(line, self.reading.language)
        if size > _LARGEST_BLOCK:
            raise PartwiseError(f"{self.name}: {_TOO_LONG}")
        return False

    def _within_limit(self, table: Table) -> Corpus:
        if self.reading.limits_sentences and (too_long := table.lengths > LONGEST_SENTENCE).any():
            raise PartwiseError(f"{table.place(table.offsets[too_long.argmax()])}: {_TOO_LONG}")
        return as_corpus(table)

    def _parsed(
        self, lines: Iterable[str], first: int, conventions: Conventions | None = None
    ) -> Any:
        name, format, reading = self.name, self.format, self.reading
        if format == "jsonl":
            return parse_documents(lines, name, first)
        if format == "sheet":
            return parse_sheet(list(lines), name, reading.titles)
        if format in _TOKEN_FORMATS:
            parse = parse_conllu if format == "conllu" else self.layout.parse
            corpus = self._within_limit(parse(lines, name, first))
            if reading.plain:
                return [Document.at(name, {"text": " ".join(each.words)}) for each in corpus]
            return corpus
        lines = within_line_limit(lines, name, first)
        if not reading.plain:
            table = parse_text(
                lines, name, first, format, reading.language, conventions, self.title
            )
            return self._within_limit(table)
        if format == "text":
            return [Document.at(name, {"text": "\n".join(lines).replace("\ufeff", "")})]
        texts = enumerate((line.strip().removeprefix("\ufeff") for line in lines), first)
        return [Document.at(f"{name}, line {at}", {"text": t}) for at, t in texts if t]


def opened(file: File, reading: ReadOptions, given: File | None = None) -> Opened:
    """`given` is the folder in which the file was found."""
    unfit = ("columns", "tokens") if reading.plain else ()
    if reading.format is not None:
        check_choice("format", reading.format, [f for f in FORMATS if f not in unfit])
    name, rest = name_of(file), stream_lines(file, reading.encoding)
    head = _head(rest)
    format = reading.format or format_of(name, head, reading.titles, reading.plain)
    if format in TEXT_FORMATS and not reading.plain and suffix_of(name) == ".conllu":
        format = "conllu"  # So that one --format serves for a treebank and the text beside it.
    if format == "columns" and not reading.format and is_prose(head):
        if reading.refuses_prose:
            raise PartwiseError(
                f"{name} looks like running text; say --format text, or else --format columns"
            )
        warn(f"{name} is read as columns; {IF_RUNNING_TEXT}")
    if format in _TOKEN_FORMATS and is_from_spreadsheet(head):
        head, rest = list(map(unquoted, head)), map(unquoted, rest)
    layout = ColumnLayout.of(head, name) if format == "columns" else ColumnLayout()
    title, is_empty = _title(name, name_of(given or file)), not "".join(head).strip("\ufeff \t")
    return Opened(name, title, format, reading, chain(head, rest), layout, is_empty)


def _head(lines: Iterator[str]) -> list[str]:
    head, size, wanted = [], 0, _HEAD
    for line in lines:
        head.append(line)
        size += len(line) + 1
        wanted -= wanted < _HEAD or bool(first_row([line]))
        if not wanted or size > LONGEST_LINE:
            break
    return head


def _title(name: str, given: str) -> str:
    """A file's name in sentence IDs, which should not tell where on the disk it lies."""
    path = PurePath(name)
    return str(path.relative_to(PurePath(given).parent)) if path.is_absolute() else name
