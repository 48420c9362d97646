"""The word vectors of sentences, from an encoder that is loaded on first use."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from partwise.data.table import Table
from partwise.neural.encoder import Encoder, EncoderRecord
from partwise.runtime.arrays import Array

SentenceKey = tuple[str, ...]


def by_sentence(
    table: Table, known: dict[SentenceKey, Array], compute: Callable[[Table], Array]
) -> dict[SentenceKey, Array]:
    """Each distinct sentence's rows. Only those that are not `known` are computed."""
    keys = sentence_keys(table)
    missing = {key: number for number, key in enumerate(keys) if key not in known}
    found = {key: known[key] for key in keys if key in known}
    if missing:
        new = table.words_alone().take(np.array(list(missing.values())))
        found |= zip(missing, np.split(compute(new), new.offsets[1:-1]), strict=True)
    return found


def sentence_keys(table: Table) -> list[SentenceKey]:
    words = table.columns["form"].strings()
    return [tuple(words[start:stop]) for start, stop in table.bounds()]


class Vectors:
    """`name` says where the encoder is. In training it `keeps` all that it has computed, since
    encoding costs far more than a pass over the vectors does.
    """

    def __init__(self, name: str, record: EncoderRecord, keeps: bool = False) -> None:
        self.name, self.record, self._keeps = name, record, keeps
        self._kept: dict[SentenceKey, Array] = {}

    @staticmethod
    def for_training(name: Any, record: EncoderRecord | None = None) -> "Vectors":
        encoder = Encoder.load(name, record, for_words=True)
        record = encoder.record
        if not record.revision:  # It is a folder, which the model must find from anywhere.
            record = record._replace(name=str(Path(name).resolve()))
        vectors = Vectors(os.fspath(name), record, keeps=True)
        vectors.encoder = encoder
        return vectors

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.load(self.name, self.record)

    def of(self, table: Table, n_jobs: int | None) -> list[Array]:
        """For each sentence, `vectors[word, layer]`."""

        def encoded(new: Table) -> Array:
            return self.encoder.word_vectors(new.columns["form"], new.offsets, n_jobs)

        found = by_sentence(table, self._kept, encoded)
        if self._keeps:
            self._kept |= found
        return [found[key] for key in sentence_keys(table)]

    def forget(self) -> None:
        """Empty the cache and stop caching, at the end of training."""
        self._keeps, self._kept = False, {}

    def __getstate__(self) -> dict[str, object]:
        return vars(Vectors(self.name, self.record))
