"""Reading and writing files, in whichever format they have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, NamedTuple

from partwise.data.blocks import cut
from partwise.data.columns import IF_RUNNING_TEXT, parse_columns
from partwise.data.conllu import as_conllu, parse_conllu
from partwise.data.corpus import as_corpus, as_table, listed
from partwise.data.detection import DELIMITERS, first_row, format_of, is_prose, suffix_of
from partwise.data.documents import Document, are_documents, parse_documents, render_documents
from partwise.data.prose import ends_sentence, language_code
from partwise.data.rows import is_from_spreadsheet, render_rows, unquoted
from partwise.data.running_text import TEXT_FORMATS, Conventions, parse_text
from partwise.data.sheets import Titles, parse_sheet, render_sheet
from partwise.data.table import UNKNOWN, Table
from partwise.runtime.errors import PartwiseError, check_choice, warn
from partwise.runtime.files import File, files_in, name_of, stream_lines
from partwise.runtime.outputs import write_text

FORMATS = ("conllu", "columns", "jsonl", "sheet", *TEXT_FORMATS)
_TOKEN_FORMATS = ("conllu", "columns")
# The lines by which a format is told.
_HEAD = 1000


class Reading(NamedTuple):
    """How to read. With `plain`, every file gives documents, and plain text has that format.

    With `refuses_prose`, columns that look like running text are an error and no mere warning.
    """

    encoding: str = "utf-8"
    format: str | None = None
    titles: Titles = Titles()
    plain: str | None = None
    language: str = "en"
    refuses_prose: bool = False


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
    reading = Reading(encoding, format, titles, None, language_code(language))
    if tagger is None:
        return read_all([file], reading)
    if not hasattr(tagger, "_segmenter"):
        raise PartwiseError(f"tagger must be a Tagger, from fit or load; got {tagger!r:.60}")
    table = as_table(read_all([file], reading, tagger._segmenter))
    return tagger.predict(as_corpus(as_conllu(table)))


def write(sentences: Iterable[Any], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences or documents in their own format. A path is replaced whole or not at all.

    For documents, a name that ends in `.jsonl`, `.csv` or `.tsv` chooses that format.
    """
    write_text(file, rendered(listed(sentences), name_of(file)), encoding)


def rendered(items: Any, name: str) -> Iterator[str]:
    """The text of an output with this name."""
    suffix = suffix_of(name)
    if not are_documents(items):
        return render_rows(as_table(items))
    if getattr(items[0], "sheet", None) and not suffix.startswith(".json"):
        return render_sheet(items, "\t" if suffix == ".tsv" else None)
    if suffix in DELIMITERS:
        return render_sheet(items, DELIMITERS[suffix])
    return render_documents(items)


def read_all(
    files: Sequence[File],
    reading: Reading,
    conventions: Conventions | None = None,
    words_suffice: bool = False,
) -> Any:
    """Several files and folders as one corpus, or as one list of documents.

    If `words_suffice`, files may differ in their columns, and then only the words are kept.
    """
    sources = (opened(file, reading, given) for given in files for file in files_in([given]))
    each = [piece for source in sources for piece in source.all(conventions)]
    if all(isinstance(piece, list) for piece in each):
        return list(chain.from_iterable(each))
    tables = list(map(as_table, each))
    if words_suffice and len({table.format for table in tables if len(table)}) > 1:
        tables = [table.words_alone() for table in tables]
    return as_corpus(Table.concatenate(tables))


def read_blocks(file: File, reading: Reading, output: str) -> Iterator[Callable[..., Any]]:
    """A file or folder in pieces, each as a function that parses it, given any conventions.

    A sheet's columns depend on all its documents, so an `output` of that kind gets one piece.
    """
    files = files_in([file])
    if reading.plain and (len(files) > 1 or suffix_of(output) in DELIMITERS):
        return iter([partial(read_all, files, reading)])
    return chain.from_iterable(opened(each, reading, file).blocks() for each in files)


def read_dictionary(file: File, encoding: str) -> dict[str, set[str]]:
    """A word and one of its labels on each line. `A|B` gives several."""
    table = as_table(read_all([file], Reading(encoding, "columns")))
    if table.size and len(table.columns) != 2:
        raise PartwiseError(f"{table.name}: a dictionary has a word and a label on each line")
    dictionary: dict[str, set[str]] = {}
    for word, labels in zip(*(column.strings() for column in table.columns.values()), strict=True):
        dictionary.setdefault(word, set()).update(set(labels.split("|")) - {UNKNOWN, ""})
    return dictionary


class Opened(NamedTuple):
    name: str
    title: str
    format: str
    reading: Reading
    lines: Iterator[str]

    def all(self, conventions: Conventions | None = None) -> list[Any]:
        """The whole file, in one piece unless splitting it into words takes much memory."""
        if self.format in TEXT_FORMATS:
            return [parse(conventions) for parse in self.blocks()]
        return [self._parsed(self.lines, 1)]

    def blocks(self) -> Iterator[Callable[..., Any]]:
        parse = self._replace(lines=iter(()))._parsed  # Without the open file, it pickles.
        if self.format == "sheet" or (self.format == "text" and self.reading.plain):
            return iter([partial(parse, list(self.lines), 1)])
        return (partial(parse, lines, first) for first, lines in cut(self.lines, self._may_end))

    def _may_end(self, line: str) -> bool:
        if self.format == "text":
            return not line.strip() or ends_sentence(line, self.reading.language)
        return not (self.format in _TOKEN_FORMATS and line.strip())

    def _parsed(
        self, lines: Iterable[str], first: int, conventions: Conventions | None = None
    ) -> Any:
        name, format, reading = self.name, self.format, self.reading
        if format == "jsonl":
            return parse_documents(lines, name, first)
        if format == "sheet":
            return parse_sheet(list(lines), name, reading.titles)
        if format in _TOKEN_FORMATS:
            parse = parse_conllu if format == "conllu" else parse_columns
            corpus = as_corpus(parse(lines, name, first))
            if reading.plain:
                return [Document.at(name, {"text": " ".join(each.words)}) for each in corpus]
            return corpus
        if not reading.plain:
            table = parse_text(
                lines, name, first, format, reading.language, conventions, self.title
            )
            return as_corpus(table)
        if format == "text":
            return [Document.at(name, {"text": "\n".join(lines).replace("\ufeff", "")})]
        texts = enumerate((line.strip().removeprefix("\ufeff") for line in lines), first)
        return [Document.at(f"{name}, line {at}", {"text": t}) for at, t in texts if t]


def opened(file: File, reading: Reading, given: File | None = None) -> Opened:
    """`given` is the folder in which the file was found."""
    unfit = ("columns", "tokens") if reading.plain else ()
    if reading.format is not None:
        check_choice("format", reading.format, [f for f in FORMATS if f not in unfit])
    name, rest = name_of(file), stream_lines(file, reading.encoding)
    head = list(islice(rest, _HEAD))
    while not first_row(head[-_HEAD:]) and (more := list(islice(rest, _HEAD))):
        head += more
    format = reading.format or format_of(name, head, reading.titles, reading.plain)
    if format in TEXT_FORMATS and not reading.plain and suffix_of(name) == ".conllu":
        format = "conllu"  # So that one --format serves for a treebank and the text beside it.
    if format == "columns" and not reading.format and is_prose(head):
        if reading.refuses_prose:
            raise PartwiseError(
                f"{name} looks like running text; say --format text, or else --format columns"
            )
        warn(f"{name} is read as columns; {IF_RUNNING_TEXT}")
    lines: Iterator[str] = chain(head, rest)
    if format in _TOKEN_FORMATS and is_from_spreadsheet(head):
        lines = map(unquoted, lines)
    return Opened(name, _title(name, name_of(given or file)), format, reading, lines)


def _title(name: str, given: str) -> str:
    """A file's name in sentence IDs, which should not tell where on the disk it lies."""
    path = PurePath(name)
    return str(path.relative_to(PurePath(given).parent)) if path.is_absolute() else name
