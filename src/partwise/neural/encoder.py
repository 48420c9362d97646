"""Vectors from a pretrained transformer, for whole texts and for the words of sentences."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import Column
from partwise.neural.extra import require_extra
from partwise.neural.pretrained_files import (
    ONNX,
    POOLINGS,
    PYTORCH,
    Usage,
    checksum_of,
    failure,
    model_files,
    usage_of,
)
from partwise.runtime import progress
from partwise.runtime.arrays import (
    Array,
    Floats,
    Ints,
    batches,
    offsets_of,
    owners_of,
    spans,
    sums_within,
)
from partwise.runtime.errors import PartwiseError
from partwise.runtime.threads import ordered_map

_BATCH_PIECES, _SMALLEST_WINDOW = 512, 8
# A few models have outliers that half precision cannot hold.
_LARGEST = 20_000


class Backend(Protocol):
    """What runs the transformer. `longest` is the most pieces that it takes."""

    longest: int

    def __call__(self, ids: Ints, mask: Ints) -> Floats:
        """`vectors[text, piece, layer]`."""


class EncoderRecord(NamedTuple):
    """What a model keeps, to get the same vectors again. `revision` is that of the repository
    `name`, and is empty for a folder.

    With `is_whole`, the `checksum` covers weights in other files, and windows cover a long text.
    `for_words` takes several middle layers in place of the last.
    """

    name: str
    revision: str
    checksum: str
    usage: Usage
    is_whole: bool = True
    backend: str = ONNX
    for_words: bool = False

    def state(self) -> dict[str, Any]:
        return self._asdict() | {"usage": self.usage._asdict()}

    @staticmethod
    def restore(values: Mapping[str, Any]) -> "EncoderRecord":
        found = EncoderRecord(**{**values, "usage": Usage(**values["usage"])})
        require_strings([*found[:3], found.usage.prefix], "the encoder")
        require(found.usage.pooling in POOLINGS.values(), "pooling")
        require(found.backend in (ONNX, PYTORCH), "back end")
        require(
            isinstance(found.usage.window, int) and found.usage.window >= _SMALLEST_WINDOW, "window"
        )
        return found


@dataclass(frozen=True)
class Encoder:
    record: EncoderRecord
    tokenizer: Any
    backend: Backend

    @staticmethod
    def load(
        name: object, trained_with: EncoderRecord | None = None, for_words: bool = False
    ) -> "Encoder":
        """From a folder, or else from the Hugging Face repository of that name.

        With `trained_with`, the revision and settings are those that the model was trained with.
        """
        if not isinstance(name, str | os.PathLike):
            raise PartwiseError(f"encoder must be a folder or a name; got {name!r:.60}")
        for_words = trained_with.for_words if trained_with else for_words
        require_extra("neural" if for_words else "encoder")
        name = os.fspath(name)
        try:
            # A folder's files may have changed since the last time.
            return (_loaded if Path(name).is_dir() else _cached)(name, trained_with, for_words)
        except PartwiseError:
            raise
        except Exception as error:  # The libraries' failures have no common class.
            cause = " ".join(str(error).split())[:200]
            raise failure(
                name, f"{cause}; its files may be damaged, so fetch them again"
            ) from error

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of one word piece's vectors: (layers, dimensions)."""
        ids = np.array([self._ids("A trial.")])
        return self.backend(ids, np.ones_like(ids)).shape[2:]

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> Floats:
        """A unit vector for each text: the mean of its windows, weighted by their lengths."""
        (head, tail), owners, windows = map(len, self._special_pieces), [], []
        for number, text in enumerate(texts):
            ids = self._ids(text)
            for kept in self._windows(len(ids) - head - tail):
                windows.append([*ids[:head], *ids[head:][kept], *ids[len(ids) - tail :]])
                owners.append(number)
        sums = np.zeros((len(texts), self.shape[1]), np.float32)
        for window, vectors in self._encoded(windows, n_jobs):
            sums[owners[window]] += _pooled(vectors[:, -1], self.record.usage.pooling)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def word_vectors(self, words: Column, offsets: Ints, n_jobs: int | None) -> Array:
        """`vectors[word, layer]` in half precision: the mean of its pieces, in all their windows.

        A word for which the tokenizer has no piece gets zeros.
        """
        words, (head, tail) = words.compact(), self._special_pieces
        of_types = [
            self.tokenizer.encode(f" {word}", add_special_tokens=False).ids for word in words.values
        ]
        starts = offsets_of(list(map(len, of_types)))
        counts = np.diff(starts)[words.codes]
        ids = np.array([id for each in of_types for id in each], np.int64)
        ids = ids[spans(starts[words.codes], counts)]
        owners, bounds = owners_of(counts), offsets_of(counts)[offsets]
        covered = [
            slice(first + kept.start, first + kept.stop)
            for first, length in zip(bounds, sums_within(offsets, counts), strict=False)
            if length
            for kept in self._windows(length)
        ]
        uses = np.zeros(len(ids))
        for pieces in covered:
            uses[pieces] += 1
        shares = (1 / (uses * counts[owners])).astype(np.float32)
        found = np.zeros((len(counts), *self.shape), np.float16)
        windows = [[*head, *ids[pieces].tolist(), *tail] for pieces in covered]
        for window, vectors in self._encoded(windows, n_jobs):
            pieces = covered[window]
            own, firsts = np.unique(owners[pieces], return_index=True)
            weighted = vectors[len(head) : len(vectors) - len(tail)] * shares[pieces, None, None]
            found[own] += np.add.reduceat(weighted, firsts).clip(-_LARGEST, _LARGEST)
        return found

    def _encoded(
        self, windows: Sequence[list[int]], n_jobs: int | None
    ) -> Iterator[tuple[int, Floats]]:
        """Each window's number and vectors. Batches are sorted by length, to save padding."""
        lengths = np.array(list(map(len, windows)), np.int64)

        def encode(batch: Ints) -> tuple[Ints, Floats]:
            mask = (np.arange(lengths[batch].max()) < lengths[batch, None]).astype(np.int64)
            ids = np.zeros_like(mask)
            ids[mask > 0] = np.concatenate([windows[window] for window in batch])
            return batch, self.backend(ids, mask)

        work = batches(np.argsort(lengths, kind="stable"), lengths, _BATCH_PIECES)
        with progress.bar("Encoding", int(lengths.sum())) as advance:
            for batch, found in ordered_map(encode, work, n_jobs):
                yield from ((w, v[: lengths[w]]) for w, v in zip(batch, found, strict=True))
                advance(int(lengths[batch].sum()))

    def _windows(self, length: int) -> list[slice]:
        """Windows that overlap by a quarter, with room for the special pieces and the prefix."""
        room = self.record.usage.window - sum(map(len, self._special_pieces))
        starts = [*range(0, length - room, room - room // 4), max(length - room, 0)]
        return [
            slice(start, min(start + room, length))
            for start in (starts if self.record.is_whole else [0])
        ]

    @cached_property
    def _special_pieces(self) -> tuple[list[int], list[int]]:
        """The pieces that stand before every text, and after it."""
        one, other = self._ids("the"), self._ids("and")
        if one == other:  # The tokenizer knows neither word.
            one = self._ids("")
            return one[: len(one) - 1], one[len(one) - 1 :]
        head, tail = (
            int(np.argmax(np.array(one[::step][: len(other)]) != other[::step][: len(one)]))
            for step in (1, -1)
        )
        return one[:head], one[len(one) - tail :]

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(self.record.usage.prefix + text).ids)


def _loaded(name: str, record: EncoderRecord | None, for_words: bool) -> Encoder:
    from tokenizers import Tokenizer

    pinned = record.revision if record and record.name == name else ""
    # ONNX gives only the last layer, which is enough for whole texts, and needs no PyTorch.
    kinds = [record.backend] if record else [PYTORCH, ONNX][:: 1 if for_words else -1]
    kind, files, revision = model_files(name, pinned or None, kinds)
    checksum = checksum_of(files if not record or record.is_whole else files[:2])
    if record and checksum != record.checksum:
        raise PartwiseError(
            f"the encoder {name} is not the one that this model was trained with; name a copy of "
            "that one with --encoder, or train again"
        )
    backend: Backend
    if kind == ONNX:
        require_extra("encoder")
        from partwise.neural.onnx_session import OnnxSession

        backend = OnnxSession(files[1])
    else:
        require_extra("neural")
        from partwise.neural.transformer import Transformer

        backend = Transformer(name, files[0].parent, for_words)
    if not record:
        usage = usage_of(name, revision, backend.longest)
        record = EncoderRecord(
            name * bool(revision), revision or "", checksum, usage, True, kind, for_words
        )
    settings = json.loads(files[0].read_bytes()) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    # From version 1 on, a tokenizer must be compiled. Transformers still asks for an older one.
    encoder = Encoder(record, getattr(tokenizer, "compile", lambda: tokenizer)(), backend)
    require(len(encoder.shape) == 2, "output")
    return encoder


_cached = lru_cache(1)(_loaded)


def _pooled(vectors: Floats, pooling: str) -> Floats:
    """A window's vector, times its length."""
    if pooling in ("mean", "max"):
        return np.asarray(len(vectors) * getattr(vectors, pooling)(axis=0))
    return np.asarray(len(vectors) * vectors[0 if pooling == "cls" else -1])
