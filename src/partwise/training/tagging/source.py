"""Which files a tagger's sentences came from, so that a worker can read its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from partwise.data.corpus import as_table
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.table import Table
from partwise.features.attributes import Attributes
from partwise.runtime import shards
from partwise.runtime.arrays import Array, Ints, offsets_of
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.inputs import WORDS, Sequences, TokenFeatures


@dataclass(frozen=True)
class Reader:
    """`pieces` are files, each with the lines on which the wanted sentences start."""

    pieces: Sequence[tuple[str, Array]]
    encoding: str
    features: TokenFeatures

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(path for path, _ in self.pieces))

    def __call__(self) -> Attributes:
        found = []
        for path, lines in self.pieces:
            try:
                table = as_table(read_all([path], ReadOptions(self.encoding)))
            except PartwiseError as error:
                raise PartwiseError(
                    f"on a worker, {error}; every worker must see the file at this path"
                ) from None
            wanted = table.take(np.flatnonzero(np.isin(table.lines[table.offsets[:-1]], lines)))
            given = replace(Sequences.of_table(wanted), kind=WORDS)
            found.append(self.features.extractor(given)(slice(0, len(wanted) + 1)))
        starts = offsets_of(np.concatenate([np.diff(each.starts) for each in found]))
        return Attributes(starts, np.concatenate([each.keys for each in found]), found[0].values)


@dataclass(frozen=True)
class SharedFiles:
    tables: Sequence[Table]
    encoding: str
    features: TokenFeatures

    @staticmethod
    def of(inputs: Sequence[Sequences], features: TokenFeatures) -> "SharedFiles | None":
        encoding = shards.encoding_of_shared_files()
        if encoding and all(map(_is_as_in_its_file, inputs)):
            return SharedFiles([each.table for each in inputs], encoding, features)
        return None

    def reader(self, sentences: Ints) -> Reader | None:
        """There is none for sentences that came through a pipe."""
        firsts = [(table, table.offsets[:-1]) for table in self.tables]
        names = [name for table, at in firsts for name in table.files.take(at).strings()]
        files = np.array(names, object)[sentences]
        lines = np.concatenate([table.lines[at] for table, at in firsts])[sentences]
        if not all(Path(name).is_file() for name in set(files)):
            return None
        cuts = 1 + np.flatnonzero((files[1:] != files[:-1]) | (np.diff(lines) <= 0))
        paths = [str(Path(name).absolute()) for name in files[np.append(0, cuts)]]
        pieces = list(zip(paths, np.split(lines, cuts), strict=True))
        return Reader(pieces, self.encoding, self.features)


def _is_as_in_its_file(given: Sequences) -> bool:
    return given.is_corpus and not (given.table.origin or given.hides_optional)
