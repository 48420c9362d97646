"""A file or a folder as batches of work for a model: large files in blocks, small ones together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, cast

from partwise.data.corpus import Corpus, as_corpus, as_table
from partwise.data.formats.brat import Brat
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import Unparsed, open_all, read_all
from partwise.data.formats.sheet import Spreadsheet
from partwise.data.formats.text import Lines, table_of_blocks
from partwise.data.results import name_files
from partwise.data.table import Table
from partwise.data.tokens import Conventions
from partwise.runtime.files import File, files_in, name_of, suffix_of

# Given any conventions, it parses some of the input into corpora or lists of documents.
Batch = Callable[[Conventions | None], list[Any]]


def read_batches(file: File, options: ReadOptions, output: str) -> Iterator[Batch]:
    """A sheet's columns depend on all its documents, so an `output` of that kind gets one batch."""
    files = files_in([file])
    is_folder, suffixes = files != [file], {suffix_of(name_of(each)) for each in files}
    has_documents = options.plain or suffixes & {".json", ".jsonl", ".ann"}
    is_one_list = is_folder and (options.plain or ".json" in suffixes)
    if is_one_list or (has_documents and suffix_of(output) in Spreadsheet.suffixes):
        return iter([partial(_whole, file, options, is_folder)])
    blocks = (block for source in open_all([file], options) for block in source.blocks())
    return (partial(_parsed, each) for each in _gathered(blocks))


def _whole(file: File, options: ReadOptions, is_folder: bool, _: Conventions | None) -> list[Any]:
    found = read_all([file], options)
    if options.plain and is_folder and not all(each.format == Brat.name for each in found):
        name_files(found)
    return [found]


def _gathered(blocks: Iterable[Unparsed]) -> Iterator[list[Unparsed]]:
    held, share = [], 0.0
    for each in blocks:
        held.append(each)
        share += each.block.size / max(each.format.block_size, 1)
        if share >= 0.5:
            yield held
            held, share = [], 0.0
    yield from [held] if held else ()


def _parsed(blocks: Sequence[Unparsed], conventions: Conventions | None) -> list[Any]:
    pieces, found = list[Any](), list[Any]()
    for text_format, alike in groupby(blocks, _text_format):
        if text_format:
            pieces.append(as_corpus(table_of_blocks(cast(Any, list(alike)), conventions)))
        else:
            pieces += [each(conventions) for each in alike]
    for shape, run in groupby(pieces, _shape):
        parsed = list(run)
        found += [as_corpus(Table.concatenate(list(map(as_table, parsed))))] if shape else parsed
    return found


def _text_format(block: Unparsed) -> str | None:
    file_format = block.format
    return (
        file_format.name
        if isinstance(file_format, Lines) and not file_format.options.plain
        else None
    )


def _shape(piece: Any) -> tuple[Any, ...] | None:
    """Tables with the same shape get the same checks and the same output, apart or joined."""
    if not isinstance(piece, Corpus) or (table := as_table(piece)).titles or any(table.style):
        return None
    filled = [(name, table.has(name)) for name in table.fields[1:6]]
    return list(table.columns), filled, table.separator, bool(table.origin)
