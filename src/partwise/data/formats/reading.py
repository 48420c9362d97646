"""Reading files, in whichever format they have."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from partwise.data.corpus import as_corpus, as_table
from partwise.data.formats.blocks import LineBlock, cut
from partwise.data.formats.brat import Brat, in_collection
from partwise.data.formats.column_layout import has_header
from partwise.data.formats.conllu import Conllu, has_ten_columns
from partwise.data.formats.foreign import check_head_is_read, check_suffix_is_read
from partwise.data.formats.format import Format, Head, ReadOptions, row_in
from partwise.data.formats.marked_up import MarkedUp
from partwise.data.formats.registry import (
    format_named,
    formats,
    is_plain_text,
    marked_up_format_of,
    marked_up_formats,
)
from partwise.data.formats.sheet_header import header_of
from partwise.data.formats.text import Text
from partwise.data.formats.workbook import is_workbook, workbook_lines
from partwise.data.formats.writing import is_name_for_data
from partwise.data.table import UNKNOWN, Table, confidence_column
from partwise.data.tokens import Conventions
from partwise.runtime.errors import PartwiseError, warn, warn_of_items
from partwise.runtime.files import LONGEST_LINE, File, files_in, name_of, stream_lines, suffix_of

# A format is detected from this many lines, counted from the first that is not a comment.
_HEAD = 1000
_LARGEST_ARRAY = 500_000_000


def read_all(
    files: Sequence[File],
    options: ReadOptions,
    conventions: Conventions | None = None,
    words_suffice: bool = False,
) -> Any:
    """Several files and folders as one corpus, or as one list of documents.

    If `words_suffice`, files may differ in their columns, and then only the words are kept.
    """
    each = [piece for source in open_all(files, options) for piece in source.all(conventions)]
    if all(isinstance(piece, list) for piece in each):
        return list(chain.from_iterable(each))
    tables = list(map(as_table, each))
    if _differ(tables):
        tables = [table.without_columns([confidence_column(table)]) for table in tables]
    if words_suffice and _differ(tables):
        tables = [table.words_alone() for table in tables]
    joined = Table.concatenate(tables)
    if lost := {n for t in tables if len(t) and t.is_conllu for n in t.fields} - {*joined.fields}:
        warn(f"the column {min(lost)} is left out, since only some of the files have it")
    return as_corpus(joined)


def _differ(tables: Sequence[Table]) -> bool:
    return len({table.format for table in tables if len(table)}) > 1


def origin_of(files: Sequence[File]) -> str:
    """The name "brat" if any of these files is brat's, and otherwise an empty string."""
    is_brat = any(suffix_of(name_of(each)) in Brat.suffixes for each in files_in(files))
    return Brat.name * is_brat


def open_all(files: Sequence[File], options: ReadOptions) -> Iterator["OpenFile"]:
    """Each of some files and folders. Empty files among others are named in one warning."""
    listed = [(file, given) for given in files for file in files_in([given])]
    found = list(in_collection([file for file, _ in listed], is_plain_text(options.format)))
    empty, options = [], options._replace(has_several_files=len(found) > 1)
    for number, is_brat in found:
        file, given = listed[number]
        source = OpenFile.of(
            file, options._replace(format=Brat.name) if is_brat else options, given
        )
        # Where a text is one document, an empty one is passed on, and is reported there.
        is_one_document = options.plain and source.format.name == "text"
        is_reported = is_one_document or isinstance(source.format, MarkedUp | Brat)
        if source.is_empty and len(found) > 1 and not is_reported:
            empty.append(source.format.source)
        yield source
    warn_of_items(empty, "the file is empty", "it is skipped")


def read_dictionary(file: File, encoding: str) -> dict[str, set[str]]:
    """A word and one of its labels on each line. `A|B` gives several."""
    table = as_table(read_all([file], ReadOptions(encoding, "columns", limits_sentences=False)))
    if table.size and len(table.fields) != 2:
        raise PartwiseError(f"{table.name}: a dictionary has a word and a label on each line")
    dictionary: dict[str, set[str]] = {}
    for word, labels in zip(*(table.columns[name].strings() for name in table.fields), strict=True):
        dictionary.setdefault(word, set()).update(set(labels.split("|")) - {UNKNOWN, ""})
    return dictionary


class Unparsed(NamedTuple):
    """A block that is parsed when it is called, with any conventions. It can be pickled."""

    format: Format
    block: LineBlock

    def __call__(self, conventions: Conventions | None) -> Any:
        found = self.format.parse(self.block, conventions)
        return as_corpus(found) if isinstance(found, Table) else found


class OpenFile(NamedTuple):
    format: Format
    lines: Iterator[str]
    is_empty: bool

    @staticmethod
    def of(file: File, options: ReadOptions, given: File | None = None) -> "OpenFile":
        """`given` is the folder in which the file was found."""
        name = name_of(file)
        kind = format_named(options.format, bool(options.plain)) if options.format else None
        # One format of plain text serves for a folder that also has web pages and subtitles.
        if not kind or is_plain_text(kind.name):
            kind = marked_up_format_of(name) or kind
        rest = _lines(file, options)
        head = Head(
            name, options.title or _title(name, name_of(given or file)), _head(rest), options
        )
        check_head_is_read(name, head.lines)
        is_empty = not "".join(head.lines).strip("\ufeff \t")
        return OpenFile(_format_of(head, kind)(head), chain(head.lines, rest), is_empty)

    def all(self, conventions: Conventions | None = None) -> list[Any]:
        """The whole file, in one piece unless cutting it into words takes much memory."""
        if is_plain_text(self.format.name) or isinstance(self.format, MarkedUp):
            return [parse(conventions) for parse in self.blocks()]
        return [Unparsed(self.format, LineBlock(self.lines))(None)]

    def blocks(self) -> Iterator[Unparsed]:
        file_format = self.format
        if file_format.is_whole:
            return iter([Unparsed(file_format, LineBlock(list(self.lines)))])
        return (
            Unparsed(file_format, each)
            for each in cut(self.lines, file_format.may_end, file_format.block_size)
        )


def _lines(file: File, options: ReadOptions) -> Iterator[str]:
    check_suffix_is_read(name := name_of(file))
    if not is_workbook(name):
        # Tools write a whole export on one line.
        longest = _LARGEST_ARRAY if suffix_of(name) == ".json" else LONGEST_LINE
        return stream_lines(file, options.encoding, longest)
    return workbook_lines(
        file, lambda lines: bool(header_of(lines, options.titles, name)) or has_header(lines)
    )


def _format_of(head: Head, named: type[Format] | None) -> type[Format]:
    """`named` is the format that the user or the file's name has chosen."""
    options, promises_data = head.options, is_name_for_data(head.name) or is_workbook(head.name)
    if is_plain_text(options.format) and not options.plain and head.suffix == ".conllu":
        return Conllu  # So that one --format serves for a treebank and the text beside it.
    marked_up = marked_up_formats()
    if named in (None, Text) and not promises_data:
        named = next((each for each in marked_up if each.detect(head)), named)
    if named:
        return named
    if options.expects_text and not promises_data:
        return Conllu if has_ten_columns(head) else Text
    usable = (each for each in formats(bool(options.plain)).values() if each not in marked_up)
    return next((each for each in usable if each.detect(head)), None) or format_named(options.plain)


def _head(lines: Iterator[str]) -> list[str]:
    head, size, wanted = [], 0, _HEAD
    for line in lines:
        head.append(line)
        size += len(line) + 1
        wanted -= wanted < _HEAD or bool(row_in(line))
        if not wanted or size > LONGEST_LINE:
            break
    return head


def _title(name: str, given: str) -> str:
    """A file's name in sentence IDs, which should not tell where on the disk it lies."""
    path = PurePath(name)
    return str(path.relative_to(PurePath(given).parent)) if path.is_absolute() else name
