"""A pretrained model's files, from a folder or from Hugging Face, and the settings in them.

Only data is read. A repository's own code is neither fetched nor run.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn

POOLINGS = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "max_tokens": "max",
    "lasttoken": "lasttoken",
}

ONNX, PYTORCH = "onnx", "pytorch"

_TOKENIZER, _CONFIG = "tokenizer.json", "config.json"
# Of each kind, the first that exists is taken. PyTorch reads only tensors from a `.bin` file.
_WEIGHTS = {
    ONNX: ("onnx/model.onnx", "model.onnx"),
    PYTORCH: ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin"),
}
# In ONNX, a tensor that lies in a file of its own has the key "location", and then its name.
_EXTERNAL = re.compile(rb"\n\x08location\x12([\x01-\x7f])")
_CARD, _MODULES = "README.md", "modules.json"
_SETTINGS = ("sentence_bert_config.json", "config_sentence_transformers.json")
_DESCRIPTIONS = (_CARD, _MODULES, *_SETTINGS, "tokenizer_config.json", "*Pooling/config.json")
_ORIGINAL = re.compile(r"\A---\s.*?^base_model:[\s-]*([\w.-]+/[\w.-]+)", re.DOTALL | re.MULTILINE)
_LARGEST_WINDOW, _LARGE_DOWNLOAD = 512, 20_000_000


class Usage(NamedTuple):
    """How to embed a text: put `prefix` before it, and pool over windows of `window` pieces."""

    pooling: str
    prefix: str
    window: int


def folder_of(name: str, files: Sequence[str], revision: str | None = None) -> Path:
    """The folder of that name, or else a download of those of the `files` that the repository has.

    A download's folder is named for its revision.
    """
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import tqdm

    is_shown, announce = progress.is_shown(), cache(progress.notice)

    class Bar(tqdm):  # type: ignore[misc]
        """Of the hub's several bars, only one of bytes is drawn, and only for a large download."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            is_ours = options.get("unit") == "B" and "bytes" not in options.get("desc", "")
            self._is_ours = is_shown and is_ours
            options |= {"disable": None if self._is_ours else True, "leave": False, "desc": ""}
            super().__init__(*arguments, **options)

        def refresh(self, *arguments: Any, **options: Any) -> None:
            if self._is_ours and (self.total or 0) > _LARGE_DOWNLOAD:
                announce(
                    f"Downloading {name}, {self.total / 1e6:,.0f} MB. It is kept for later runs."
                )
                super().refresh(*arguments, **options)

    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute():
        raise failure(name, "there is no such folder; name the encoder's folder with --encoder")
    try:
        # The hub prints a warning if no file matches, and nearly every repository has one of these.
        patterns = [*files, _CARD, _CONFIG]
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=patterns, tqdm_class=Bar)
        )
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        cause = "it is neither a folder nor a public model on Hugging Face; check the name"
        raise failure(name, cause) from error
    except errors.RevisionNotFoundError as error:
        cause = f"Hugging Face no longer has its revision {revision}; name a folder with a copy"
        raise failure(name, cause) from error
    except Exception as error:  # Network, disk and hub errors have no common class.
        raise failure(
            name,
            "the download failed; check the name and the network, and repeat the command, which "
            "keeps the files that are complete; or name a copy with --encoder FOLDER",
        ) from error


def model_files(
    name: str, revision: str | None, kinds: Sequence[str]
) -> tuple[str, list[Path], str | None]:
    """The first of the kinds that a model has, its files, and a download's revision.

    The files are the tokenizer, the weights, and any more that those need.
    """
    folder = folder_of(name, [_TOKENIZER], revision)
    revision = None if Path(name).is_dir() else folder.name
    choices = [(kind, file) for kind in kinds for file in _WEIGHTS[kind]]
    # The choice must not depend on what a cache happens to hold, so each is asked for in turn.
    present = (
        each for each in choices if (folder_of(name, each[1:], revision) / each[1]).is_file()
    )
    kind, weights = next(present, choices[0]) if (folder / _TOKENIZER).is_file() else choices[0]
    wanted = [_TOKENIZER, weights, *_companions(folder, weights)]
    if wanted[2:]:
        folder_of(name, wanted, revision)
    if missing := [each for each in wanted if not (folder / each).is_file()]:
        again = "repeat the command if its download was cut short, or else " * bool(revision)
        raise failure(
            name,
            f"it has no {missing[0]}; {again}name a model with all its files, such as "
            + ("Xenova/all-MiniLM-L6-v2" if kind == ONNX else "FacebookAI/xlm-roberta-base"),
        )
    return kind, [folder / each for each in wanted], revision


def _companions(folder: Path, weights: str) -> list[str]:
    if not (folder / weights).is_file():
        return []
    if weights in _WEIGHTS[PYTORCH]:
        shards = _values(folder / weights)["weight_map"].values() if ".json" in weights else ()
        return [_CONFIG, *sorted(set(shards))]
    content = (folder / weights).read_bytes()
    found = (content[at.end() : at.end() + at[1][0]] for at in _EXTERNAL.finditer(content))
    return sorted({Path(weights).with_name(each.decode()).as_posix() for each in found})


def checksum_of(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


def failure(name: str, cause: str) -> PartwiseError:
    return PartwiseError(f"cannot load the encoder {name}: {cause}")


def usage_of(name: str, revision: str | None, positions: int) -> Usage:
    """Read the pooling, prefix and window from Sentence Transformers' files and the model card."""
    folder = folder_of(name, _DESCRIPTIONS, revision)
    # A copy in ONNX often lacks those files, and names its original on its card.
    original = _ORIGINAL.match(_text(folder / _CARD))
    if original and revision and not (folder / _MODULES).exists():
        try:
            folder = folder_of(original[1], _DESCRIPTIONS)
        except PartwiseError:
            warn(
                f"{name} is a copy of {original[1]}, whose settings cannot be fetched, so it is "
                "used with mean pooling"
            )
    sizes, prompts = (_values(folder / each) for each in _SETTINGS)
    longest = _values(folder / "tokenizer_config.json").get("model_max_length", _LARGEST_WINDOW)
    named = prompts.get("prompts") or {}
    prefix = named.get("classification", named.get(prompts.get("default_prompt_name")))
    if prefix is None:  # The E5 models state their prefix only on their model cards.
        prefix = "query: " * ('"query: " prefix' in _text(folder / _CARD))
    window = min(sizes.get("max_seq_length") or longest, positions, _LARGEST_WINDOW)
    return Usage(_pooling(name, folder), str(prefix), int(window))


def _pooling(name: str, folder: Path) -> str:
    values = next(map(_values, sorted(folder.glob("*Pooling/config.json"))), {})
    flags = (
        key for key, is_on in values.items() if is_on is True and key.startswith("pooling_mode_")
    )
    modes = [POOLINGS.get(key.removeprefix("pooling_mode_"), key) for key in flags]
    modes = modes or [values.get("pooling_mode", "mean")]
    if len(modes) > 1 or modes[0] not in POOLINGS.values():
        raise failure(
            name,
            f"its pooling is {' and '.join(map(str, modes))}; choose a model with one of "
            f"{', '.join(POOLINGS.values())}",
        )
    return str(modes[0])


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig") if path.is_file() else ""


def _values(path: Path) -> dict[str, Any]:
    return dict(json.loads(_text(path) or "{}"))
