"""Sentence vectors from a pretrained transformer, run by ONNX Runtime."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.features.pretrained_files import POOLINGS, Usage, failure, folder_of, usage_of
from partwise.runtime import progress
from partwise.runtime.arrays import Floats, Ints, batches, offsets_of
from partwise.runtime.errors import PartwiseError, missing_extra
from partwise.runtime.threads import ordered_map

_TOKENIZER, _NETWORKS = "tokenizer.json", ("onnx/model.onnx", "model.onnx")
# In ONNX, a tensor that lies in a file of its own has the key "location", and then its name.
_EXTERNAL = re.compile(rb"\n\x08location\x12([\x01-\x7f])")
_BATCH_PIECES, _SMALLEST_WINDOW = 512, 8


class EncoderRecord(NamedTuple):
    """What a model keeps, to get the same vectors again. `revision` is that of the repository
    `name`, and is empty for a folder.

    With `is_whole`, the `checksum` covers weights in other files, and windows cover a long text.
    """

    name: str
    revision: str
    checksum: str
    usage: Usage
    is_whole: bool

    def state(self) -> dict[str, Any]:
        return self._asdict() | {"usage": self.usage._asdict()}

    @staticmethod
    def restore(values: Mapping[str, Any]) -> "EncoderRecord":
        found = EncoderRecord(**{**values, "usage": Usage(**values["usage"])})
        require_strings([*found[:3], found.usage.prefix], "the encoder")
        require(found.usage.pooling in POOLINGS.values(), "pooling")
        require(
            isinstance(found.usage.window, int) and found.usage.window >= _SMALLEST_WINDOW, "window"
        )
        return found


@dataclass(frozen=True)
class Encoder:
    record: EncoderRecord
    tokenizer: Any
    network: Any

    @staticmethod
    def load(name: str, trained_with: EncoderRecord | None = None) -> "Encoder":
        """From a folder, or else from the Hugging Face repository of that name.

        For a trained model, it is the revision that the model had, and is used as it was then.
        """
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError:
            raise missing_extra("an encoder", "encoder") from None
        pinned = trained_with.revision if trained_with and trained_with.name == name else ""
        try:
            files, revision = _files(name, pinned or None)
            if not trained_with:
                usage = usage_of(name, revision)
                record = EncoderRecord(
                    name * bool(revision), revision or "", _checksum(files), usage, True
                )
            elif (
                _checksum(files if (record := trained_with).is_whole else files[:2])
                != record.checksum
            ):
                raise PartwiseError(
                    f"the encoder {name} is not the one that this model was trained with; name a "
                    "copy of that one with --encoder, or train again"
                )
            tokenizer = Tokenizer.from_file(str(files[0]))
            tokenizer.padding, tokenizer.truncation = None, None
            options = onnxruntime.SessionOptions()
            # Threads take whole batches instead, so the sums do not depend on their number.
            options.intra_op_num_threads = 1
            network = onnxruntime.InferenceSession(files[1], options, ["CPUExecutionProvider"])
            encoder = Encoder(record, tokenizer.compile(), network)
            encoder.vectors(["A trial."], 1)
        except PartwiseError:
            raise
        except Exception as error:  # The libraries' failures have no common class.
            cause = " ".join(str(error).split())[:200]
            raise failure(
                name, f"{cause}; its files may be damaged, so fetch them again"
            ) from error
        return encoder

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> Floats:
        """For each text, a vector of length 1. Its windows count by their lengths."""
        of_texts = list(map(self._windows, texts))
        pieces = [window for windows in of_texts for window in windows]
        lengths = np.array(list(map(len, pieces)))
        order = np.argsort(lengths, kind="stable")

        def encode(batch: Ints) -> Floats:
            mask = (np.arange(lengths[batch].max()) < lengths[batch, None]).astype(np.int64)
            ids = np.zeros_like(mask)
            ids[mask > 0] = np.concatenate([pieces[text] for text in batch])
            known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}
            inputs = {each.name: known[each.name] for each in self.network.get_inputs()}
            return _pooled(self.network.run(None, inputs)[0], mask, self.record.usage.pooling)

        found = []
        with progress.bar("Encoding", len(pieces)) as advance:
            for vectors in ordered_map(encode, batches(order, lengths, _BATCH_PIECES), n_jobs):
                found.append(vectors)
                advance(len(vectors))
        firsts = offsets_of(list(map(len, of_texts)))[:-1]
        sums = np.add.reduceat(np.concatenate(found)[np.argsort(order)], firsts)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def _windows(self, text: str) -> list[list[int]]:
        """They overlap by a quarter, and each has the special pieces and the prefix."""
        ids, (head, tail), size = self._ids(text), self._frame, self.record.usage.window
        if len(ids) <= size:
            return [ids]
        body, room = ids[head : len(ids) - tail], size - head - tail
        starts = [*range(0, len(body) - room, room - room // 4), len(body) - room]
        return [
            [*ids[:head], *body[start : start + room], *ids[len(ids) - tail :]]
            for start in (starts if self.record.is_whole else [0])
        ]

    @cached_property
    def _frame(self) -> tuple[int, int]:
        """How many pieces stand before every text, and after it."""
        one, other = self._ids("the"), self._ids("and")
        head, tail = (
            int(np.argmax(np.array(one[::step][: len(other)]) != other[::step][: len(one)]))
            for step in (1, -1)
        )
        return head, tail

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(self.record.usage.prefix + text).ids)


def _pooled(vectors: Floats, mask: Ints, pooling: str) -> Floats:
    """Each row's vector, times its length."""
    if pooling == "mean":
        return np.asarray(np.einsum("tpd,tp->td", vectors, mask))
    lengths = mask.sum(axis=1, keepdims=True)
    if pooling == "max":
        return np.asarray(lengths * np.where(mask[:, :, None], vectors, -np.inf).max(axis=1))
    places = 0 if pooling == "cls" else lengths[:, 0] - 1
    return np.asarray(lengths * vectors[np.arange(len(mask)), places])


def _files(name: str, revision: str | None) -> tuple[list[Path], str | None]:
    """The tokenizer, the network and any files with its weights; and a download's revision."""
    folder = folder_of(name, (_TOKENIZER, *_NETWORKS), revision)
    revision = None if Path(name).is_dir() else folder.name
    network = next((each for each in _NETWORKS if (folder / each).is_file()), _NETWORKS[0])
    wanted = [_TOKENIZER, network]
    if (folder / network).is_file():
        content = (folder / network).read_bytes()
        found = (content[at.end() : at.end() + at[1][0]] for at in _EXTERNAL.finditer(content))
        wanted += sorted({Path(network).with_name(each.decode()).as_posix() for each in found})
    if wanted[2:]:
        folder_of(name, wanted, revision)
    if missing := [each for each in wanted if not (folder / each).is_file()]:
        again = "repeat the command if its download was cut short, or else " * bool(revision)
        raise failure(
            name,
            f"it has no {missing[0]}; {again}name a model in ONNX with all its files, such as "
            "Xenova/all-MiniLM-L6-v2",
        )
    return [folder / each for each in wanted], revision


def _checksum(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()
