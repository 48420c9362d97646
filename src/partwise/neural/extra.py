"""The libraries that encoders need, and what to install if one is missing."""

from importlib.util import find_spec

from partwise.runtime.errors import missing_extra

_MODULES = {
    "encoder": ("an encoder in ONNX", "huggingface_hub", "onnxruntime", "tokenizers"),
    "neural": ("a model with a pretrained network", "torch", "transformers"),
}


def require_extra(extra: str) -> None:
    user, *modules = _MODULES[extra]
    if not all(map(find_spec, modules)):
        raise missing_extra(user, extra)
