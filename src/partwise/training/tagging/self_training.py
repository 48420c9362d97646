"""Entities from few sentences: a teacher labels raw text, and the tagger learns from that too.

The teacher sees no word's spelling, and so must judge a name by its context. For that it reads word
vectors, which are too slow and too large for the tagger to keep.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from partwise.data.chunks import Chunks, chunks_of
from partwise.data.labels import TokenLabels
from partwise.data.table import Table
from partwise.features.attributes import Attributes
from partwise.features.neighbour_vectors import NeighbourVectors
from partwise.runtime.arrays import Ints, first_items
from partwise.runtime.hashing import hash_text
from partwise.stages.tagging.inputs import Extractor, Sequences, TokenFeatures
from partwise.stages.tagging.stage import TaggerStage
from partwise.training.tagging.supervision import Supervision

# In each pass, the labelled sentences come up so many times, and a raw one has this weight.
_REPEATS, _RAW_WEIGHT = 3, 0.1
_SPELLING = re.compile(r"(form|word|prefix[0-9]|suffix[0-9])\[0\]")

# For the words of each name, its uses: the first token, and the kind.
_Names = Mapping[tuple[str, ...], list[tuple[int, int]]]


@dataclass(frozen=True)
class _WithVectors(TokenFeatures):
    vectors: NeighbourVectors | None = None

    def window(self, table: Table) -> Extractor:
        extract, count = super().window(table), len(self.templates)

        def attributes(run: slice) -> Attributes:
            assert self.vectors
            dense = self.vectors.around(table.take(np.arange(run.start, run.stop - 1)))
            size, width = dense.shape
            names = np.broadcast_to(hash_text(f"vector {at}" for at in range(width)), dense.shape)
            keys = np.hstack([extract(run).keys.reshape(size, count), names]).reshape(-1)
            values = np.hstack([np.ones((size, count), np.float32), dense]).reshape(-1)
            return Attributes(np.arange(size + 1) * (count + width), keys, values)

        return attributes


def with_raw_text_labelled(
    given: Supervision,
    raw: Table,
    features: TokenFeatures,
    vectors: NeighbourVectors,
    fit: Callable[[TokenFeatures], TaggerStage],
) -> Supervision:
    """`fit` trains a teacher with other features on the labelled sentences."""
    blind = [t for t in features.templates if t.count("[") > 2 or not _SPELLING.search(t)]
    kept = {each.name: getattr(features, each.name) for each in fields(features)}
    teacher = fit(replace(_WithVectors(**kept, vectors=vectors), templates=blind))
    sentences, classes = Sequences.of_table(raw), teacher.classes
    path = teacher.decoder_of(sentences, teacher.features.extractor(sentences)).best()
    chunks, known = chunks_of(tuple(classes)), given.labels.single(classes)
    gold = _names(given.text, chunks, np.where(known < 0, classes.index("O"), known))
    path = _one_kind_a_name(path, _names(raw, chunks, path), gold, chunks)
    labels = TokenLabels(path, [frozenset([label]) for label in classes])
    self_labelled = Supervision([sentences], labels, np.full(len(raw), _RAW_WEIGHT))
    return Supervision.joined([*[given] * _REPEATS, self_labelled])


def _names(text: Table, chunks: Chunks, path: Ints) -> _Names:
    words, found = text.columns["form"].strings(), defaultdict(list)
    for first, last, kind in np.transpose(chunks.spans(path, first_items(text.offsets))).tolist():
        found[tuple(words[first : last + 1])].append((first, kind))
    return found


def _one_kind_a_name(path: Ints, guessed: _Names, gold: _Names, chunks: Chunks) -> Ints:
    """Some of a name's sentences say little, so it gets its commonest kind in all of them. That is
    counted in the labelled sentences, if it occurs there.
    """
    twins, path = chunks.twins(), path.copy()
    for name, uses in guessed.items():
        ((kind, _),) = Counter(kind for _, kind in gold.get(name, uses)).most_common(1)
        for first, _ in uses:
            if (labels := twins[path[first : first + len(name)], kind]).min() >= 0:
                path[first : first + len(name)] = labels
    return path
