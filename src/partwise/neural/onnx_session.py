"""A transformer in ONNX."""

from pathlib import Path

import numpy as np
import onnxruntime

from partwise.runtime.arrays import Floats, Ints


class OnnxSession:
    longest = 512

    def __init__(self, file: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Threads take whole batches instead, so the sums do not depend on their number.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])

    def __call__(self, ids: Ints, mask: Ints) -> Floats:
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        return np.asarray(self._session.run(None, inputs)[0][:, :, None])
