"""Sentences as python-crfsuite reads them."""

from collections.abc import Mapping
from typing import Any

from partwise.data.labels import as_lists
from partwise.runtime.errors import PartwiseError


def feature_lists(X: Any, name: str) -> list[list[Any]]:
    """Every token as a dict or a list, since `Tagger` reads a tuple as a word and its columns."""
    sentences = []
    for number, given in enumerate(as_lists(X, name, "feature dicts")):
        tokens = given.items() if type(given).__name__ == "ItemSequence" else given
        tokens = [list(token) if isinstance(token, tuple) else token for token in tokens]
        if tokens and not _holds_features(tokens[0]):
            raise PartwiseError(
                f"{name}[{number}][0] must be a feature dict or a list of strings; for words or "
                f"matrices, use partwise.Tagger; got {tokens[0]!r:.60}"
            )
        sentences.append(tokens)
    return sentences


def _holds_features(token: Any) -> bool:
    if isinstance(token, list):
        return not token or isinstance(token[0], str | bytes)
    return isinstance(token, Mapping | set | frozenset)
