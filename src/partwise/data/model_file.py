"""The model file: safetensors arrays, with a JSON description and a checksum as metadata."""

import hashlib
import json
import os
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import safetensors
import safetensors.numpy

from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import name_of, read_whole
from partwise.runtime.outputs import output

FORMAT_VERSION = 4

_METADATA_KEY, _START = "partwise", 64


def write_model(
    path: str | os.PathLike[str], description: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {"format": FORMAT_VERSION, **description}
    header["checksum"] = _checksum(header, arrays)
    # One metadata key only: safetensors writes several in an order that varies between runs.
    content = safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(header)})
    with output(path) as stream:
        stream.write(content)


def read_model(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, Array]]:
    name, content = name_of(path), read_whole(path)
    if not (isinstance(content, bytes) and _starts_as_model(content)):
        raise PartwiseError(f"{name}: this is not a partwise model; `partwise train` makes one")
    try:
        # safetensors gives metadata only for a path, and ours may be a pipe or compressed.
        size = int.from_bytes(content[:8], "little")
        header = json.loads(json.loads(content[8 : 8 + size])["__metadata__"][_METADATA_KEY])
        version = header["format"]
        if version <= FORMAT_VERSION:
            arrays = safetensors.numpy.load(content)
            require(header.pop("checksum") == _checksum(header, arrays), "checksum")
            return header, arrays
    except (ValueError, KeyError, TypeError, RecursionError, safetensors.SafetensorError) as error:
        raise damaged(name) from error
    raise PartwiseError(
        f"{name}: this model has format {version}, and this partwise reads up to "
        f"{FORMAT_VERSION}; upgrade partwise"
    )


def is_model(path: str) -> bool:
    """Whether a file starts as a model does. It may still be damaged."""
    try:
        return _starts_as_model(cast(bytes, read_whole(path, _START)))
    except PartwiseError:
        return False


def _starts_as_model(content: bytes) -> bool:
    return f'"__metadata__":{{"{_METADATA_KEY}"'.encode() in content[8:_START]


def damaged(name: str) -> PartwiseError:
    return PartwiseError(
        f"{name}: the model is damaged (cut short or altered); copy or train it again"
    )


def require(condition: object, what: str) -> None:
    """Validate something in a model file. Kernels do not check their inputs, so loading has to."""
    if not condition:
        raise ValueError(f"invalid {what}")


def require_strings(value: object, what: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"invalid {what}")
    return value


def require_labels(value: Any, most: int) -> list[str | int]:
    labels = list(value)
    require(set(map(type, labels)) in ({str}, {int}, {bool}), "labels")
    require(len(set(labels)) == len(labels) <= most, "labels")
    return labels


def require_temperature(value: object) -> float:
    if not (isinstance(value, float) and 0.01 <= value <= 100):
        raise ValueError("invalid temperature")
    return value


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
