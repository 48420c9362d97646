"""A transformer in PyTorch, with its weights frozen."""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoModel
from transformers.utils import logging

from partwise.neural.device import DEVICE, serial
from partwise.neural.pretrained_files import failure
from partwise.runtime.arrays import Floats, Ints

# Of twelve layers, these tell most about syntax. Those above are not run, which saves a third.
# Saved models predict with this, so it may not change.
_LAYERS_OF_TWELVE = (2, 5, 7, 8)


class Transformer:
    def __init__(self, name: str, folder: Path, for_words: bool) -> None:
        # Silence Transformers, which would warn about the layers that are left out on purpose.
        verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._load(name, folder, for_words)
        finally:
            logging.set_verbosity(verbosity)
            if has_bars:
                logging.enable_progress_bar()

    def __call__(self, ids: Ints, mask: Ints) -> Floats:
        with serial(), torch.inference_mode():
            states = self._model(
                input_ids=torch.from_numpy(ids).to(DEVICE),
                attention_mask=torch.from_numpy(mask).to(DEVICE),
                output_hidden_states=True,
            ).hidden_states
            return np.asarray(torch.stack([states[at] for at in self._layers], 2).cpu())

    def _load(self, name: str, folder: Path, for_words: bool) -> None:
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        except ValueError as error:
            cause = (
                "Transformers does not support its architecture, and a repository's own code is "
                "never run; choose another model"
            )
            raise failure(name, cause) from error
        if config.is_encoder_decoder:
            raise failure(name, "it has a decoder; choose a model like BERT, which only encodes")
        depth = config.num_hidden_layers
        wanted = _LAYERS_OF_TWELVE if for_words else (12,)
        self._layers = sorted({-(-depth * layer // 12) for layer in wanted})
        config.num_hidden_layers = self._layers[-1]
        # RoBERTa counts its positions from 2.
        positions = getattr(config, "max_position_embeddings", 512)
        self.longest = positions - 2 * (positions < 512)
        model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
        )
        # Transformers would initialise missing weights at random.
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise failure(name, f"its weights lack {missing[0]}; fetch its files again")
        self._model = model.eval().to(DEVICE)
