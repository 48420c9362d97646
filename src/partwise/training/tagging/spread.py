"""A corpus that only a cluster's workers read. The driver plans and calibrates on a sample of it.

The workers read their files three times: to check and count them, to list their features, and to
keep those. So the driver's memory grows with the model, and not with the corpus.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from partwise.data.corpus import Corpus, as_table
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import OpenFile, Unparsed, read_all
from partwise.data.labels import label_column
from partwise.data.table import Table
from partwise.data.values import Label
from partwise.learners.problem import Problem
from partwise.runtime import shards
from partwise.runtime.arrays import Ints, Keys, evenly_spaced, offsets_of
from partwise.runtime.errors import PartwiseError, collected_warnings, warn
from partwise.runtime.files import files_in
from partwise.runtime.outputs import is_stream
from partwise.stages.tagging.inputs import Sequences
from partwise.stages.tagging.labels import labels_to_learn
from partwise.training import thresholds
from partwise.training.tagging.problem import TrainingData
from partwise.training.tagging.supervision import Supervision

Result = TypeVar("Result")


class CorpusFiles(NamedTuple):
    """Files of sentences that every worker sees at these paths."""

    paths: list[str]
    options: ReadOptions
    first_block: Table


def for_workers(files: Sequence[str], options: ReadOptions) -> Any:
    """`CorpusFiles`, or for pipes and documents, which no worker reads, all that they hold."""
    paths = [] if any(map(is_stream, files)) else files_in(files)
    with collected_warnings():  # A worker will give them again.
        blocks = (parse(None) for path in paths for parse in OpenFile.of(path, options).blocks())
        first = next(filter(len, blocks), None)
    if not isinstance(first, Corpus):
        return read_all(files, options)
    return CorpusFiles([str(Path(path).absolute()) for path in paths], options, as_table(first))


class BlockSummary(NamedTuple):
    """What a worker found in a block of a file. `sizes` are those of `Supervision`."""

    path: str
    number: int
    checksum: int
    sentences: int
    labelled: int
    words: int
    sizes: dict[str, int]


class Piece(NamedTuple):
    """The sentences from `first` to `stop` of some blocks: of all, or of the labelled ones."""

    blocks: Sequence[BlockSummary]
    first: int
    stop: int
    has_all: bool


@dataclass(frozen=True)
class Reader:
    """How a worker gets sentences and labels out of a file, which must be like the `example`."""

    options: ReadOptions
    column: str
    alternatives: bool
    dictionary: Any
    example: Table

    def survey(self, path: str) -> tuple[list[BlockSummary], set[Label], list[str]]:
        """The file's blocks, its labels, and any warnings."""
        blocks, labels = [], set[Label]()
        with collected_warnings() as warnings:
            for number, parse in enumerate(self._blocks(path)):
                if len(table := as_table(parse(None))):
                    Table.concatenate(
                        [self.example, table.take(np.arange(1))]
                    )  # It checks columns.
                    given = self.supervision(table)
                    counts = len(table), int(given.labelled.sum()), table.size
                    blocks.append(
                        BlockSummary(path, number, _checksum(table), *counts, given.sizes)
                    )
                    labels.update(given.labels.classes())
        return blocks, labels, warnings

    def table(self, blocks: Sequence[BlockSummary]) -> Table:
        tables = []
        for path, own in groupby(blocks, lambda block: block.path):
            parsers, done = self._blocks(path), 0
            for block in own:
                parse, done = (
                    next(islice(parsers, block.number - done, None), None),
                    block.number + 1,
                )
                if not parse or _checksum(table := as_table(parse(None))) != block.checksum:
                    raise PartwiseError(f"{path}: a worker's copy of this file differs, or changed")
                tables.append(table)
        return Table.concatenate(tables)

    def supervision(self, table: Table) -> Supervision:
        inputs = Sequences.of_table(table)
        labels = labels_to_learn(inputs, None, self.column, self.alternatives)
        given = Supervision.of([inputs], labels, None)
        with collected_warnings():  # They would be about this part of the corpus alone.
            return given if self.dictionary is None else given.with_dictionary(self.dictionary)

    def piece(self, piece: Piece) -> Supervision:
        with collected_warnings():
            given = self.supervision(self.table(piece.blocks))
        return given.take(np.flatnonzero(given.labelled | piece.has_all)[piece.first : piece.stop])

    def _blocks(self, path: str) -> Iterator[Unparsed]:
        if not Path(path).is_file():
            raise PartwiseError(f"{path}: every worker must see the file at this path")
        return OpenFile.of(path, self.options).blocks()


@dataclass(frozen=True)
class SpreadCorpus:
    """`labels` are all that occur in it."""

    reader: Reader
    blocks: Sequence[BlockSummary]
    labels: set[Label]

    @staticmethod
    def of(files: CorpusFiles, column: Any, alternatives: bool, dictionary: Any) -> "SpreadCorpus":
        first = files.first_block
        example = first.take(np.arange(1))
        example = example.with_columns({k: each.compact() for k, each in example.columns.items()})
        reader = Reader(
            files.options, label_column(first, column), alternatives, dictionary, example
        )
        blocks, labels = list[BlockSummary](), set[Label]()
        for more, found, warnings in _on_workers(reader.survey, files.paths):
            blocks += more
            labels |= found
            for message in warnings:
                warn(message)
        return SpreadCorpus(reader, blocks, labels)

    @property
    def words(self) -> int:
        return sum(block.words for block in self.blocks)

    @property
    def sentences(self) -> int:
        return sum(block.sentences for block in self.blocks)

    @property
    def sizes(self) -> dict[str, int]:
        return {key: sum(block.sizes[key] for block in self.blocks) for key in self.blocks[0].sizes}

    def sample(self) -> Table:
        """Blocks from all over the corpus, with labels if any have some."""
        blocks = [block for block in self.blocks if block.labelled] or self.blocks
        words = sum(block.words for block in blocks)
        count = -(-len(blocks) * thresholds.WORDS_FOR_DRIVER // words)
        chosen = [[blocks[at]] for at in evenly_spaced(len(blocks), count).tolist()]
        return Table.concatenate(list(_on_workers(self.reader.table, chosen)))

    def training_data(
        self, sample: TrainingData, make: Callable[[Supervision], TrainingData], has_all: bool
    ) -> TrainingData:
        """The sample's data with the features of the whole corpus, whose shards the workers `make`.

        Sentences without labels count only if it `has_all`.
        """
        workers = _cluster().workers
        pieces = self._pieces(max(workers, self.words // thresholds.WORDS_FOR_DRIVER // 5), has_all)
        keys = reduce(
            np.union1d, _on_workers(partial(_keys, self.reader, make), pieces), sample.keys
        )

        def recipes(count: int, has_start: bool) -> list[Callable[[], Problem]]:
            given = self.reader, make, keys, has_start
            return [partial(_problem, *given, each) for each in self._pieces(count, has_all)]

        return replace(sample.after(keys), recipes=recipes)

    def _pieces(self, count: int, has_all: bool) -> list[Piece]:
        """At most so many, with equal numbers of sentences."""
        blocks = [block for block in self.blocks if has_all or block.labelled]
        starts: Ints = offsets_of([each.sentences if has_all else each.labelled for each in blocks])
        pieces = []
        for first, stop in pairwise([*evenly_spaced(starts[-1], count).tolist(), int(starts[-1])]):
            a, b = starts.searchsorted(first, "right") - 1, starts.searchsorted(stop)
            pieces.append(Piece(blocks[a:b], first - starts[a], stop - starts[a], has_all))
        return pieces


def _keys(reader: Reader, make: Callable[[Supervision], TrainingData], piece: Piece) -> Keys:
    return make(reader.piece(piece)).keys


def _problem(
    reader: Reader,
    make: Callable[[Supervision], TrainingData],
    keys: Keys,
    has_start: bool,
    piece: Piece,
) -> Problem:
    data = make(reader.piece(piece)).after(keys)
    data = data.with_start() if has_start else data
    return data.problem(np.arange(len(data.offsets) - 1) if piece.has_all else data.informative())


def _checksum(table: Table) -> int:
    columns = table.columns.values()
    text = "\t".join(value for column in columns for value in column.values)
    start = zlib.crc32(text.encode(errors="surrogatepass"))
    return zlib.crc32(
        np.concatenate([table.offsets, *(each.codes for each in columns)]).data, start
    )


def _cluster() -> shards.Workers:
    cluster = shards.current().cluster
    assert cluster
    return cluster


def _on_workers(function: Callable[[Any], Result], items: Sequence[Any]) -> Iterator[Result]:
    for result in _cluster().each(function, items):
        if result is None:
            raise PartwiseError("each worker that read some file died, perhaps for lack of memory")
        yield result
