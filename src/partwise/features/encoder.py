"""Sentence vectors from a pretrained transformer, run by ONNX Runtime."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from partwise.runtime import progress
from partwise.runtime.arrays import Floats, Ints, batches
from partwise.runtime.errors import PartwiseError, missing_extra
from partwise.runtime.threads import ordered_map

_TOKENIZER, _NETWORKS = "tokenizer.json", ("onnx/model.onnx", "model.onnx")
_MOST_PIECES, _BATCH_PIECES = 256, 512


@dataclass(frozen=True)
class Encoder:
    """`checksum` covers the encoder's files, so a model can verify that it has the right one."""

    name: str
    checksum: str
    tokenizer: Any
    network: Any

    @staticmethod
    def load(name: str) -> "Encoder":
        """From a folder, or else from the Hugging Face repository of that name."""
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Tokenizer, Truncation
        except ImportError:
            raise missing_extra("an encoder", "encoder") from None
        try:
            if Path(name).is_dir():
                networks = [Path(name, each) for each in _NETWORKS]
                files = [Path(name, _TOKENIZER), next(filter(Path.exists, networks), networks[0])]
            else:
                files = [Path(hf_hub_download(name, each)) for each in (_TOKENIZER, _NETWORKS[0])]
            checksum = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
            tokenizer = Tokenizer.from_file(str(files[0]))
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_PIECES)
            options = onnxruntime.SessionOptions()
            # Threads take whole batches instead, so the sums do not depend on their number.
            options.intra_op_num_threads = 1
            network = onnxruntime.InferenceSession(files[1], options, ["CPUExecutionProvider"])
            encoder = Encoder(name, checksum, tokenizer.compile(), network)
            encoder.vectors(["A trial."], 1)
        except Exception as error:  # The three libraries' failures have no common class.
            cause = " ".join(str(error).split())[:200]
            raise PartwiseError(
                f"cannot load the encoder {name}: {cause}; name a folder or a Hugging Face "
                f"repository that has {_TOKENIZER} and {_NETWORKS[0]}"
            ) from error
        return encoder

    def vectors(self, texts: Sequence[str], n_jobs: int | None) -> Floats:
        """For each text, the mean of its word pieces' vectors, scaled to length 1."""
        pieces = [self.tokenizer.encode(text).ids for text in texts]
        lengths = np.array(list(map(len, pieces)))
        order = np.argsort(lengths, kind="stable")

        def encode(batch: Ints) -> Floats:
            mask = (np.arange(lengths[batch].max()) < lengths[batch, None]).astype(np.int64)
            ids = np.zeros_like(mask)
            ids[mask > 0] = np.concatenate([pieces[text] for text in batch])
            known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}
            inputs = {each.name: known[each.name] for each in self.network.get_inputs()}
            sums = np.einsum("tpd,tp->td", self.network.run(None, inputs)[0], mask)
            return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

        found = []
        with progress.bar("Encoding", len(texts)) as advance:
            for vectors in ordered_map(encode, batches(order, lengths, _BATCH_PIECES), n_jobs):
                found.append(vectors)
                advance(len(vectors))
        return np.concatenate(found)[np.argsort(order)]
