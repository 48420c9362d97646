"""A user's methods, called from Python."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from partwise.runtime.arrays import Bools, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.search.custom.keys import write_keys


class InterpretedMethods(NamedTuple):
    examples: Sequence[Any]

    def finished(self, example: int, done: Ints) -> bool:
        instance = self.examples[example]
        return hasattr(instance, "finished") and bool(instance.finished(done))

    def restrict(self, example: int, done: Ints, legal: Bools) -> None:
        if hasattr(instance := self.examples[example], "allowed"):
            legal[:] = [bool(instance.allowed(done, action)) for action in range(len(legal))]

    def features(self, example: int, done: Ints, keys: Keys) -> int:
        return write_keys(_listed(self.examples[example].features(done), "features"), keys)

    def clues(self, example: int, done: Ints, position: int, keys: Keys) -> int:
        return write_keys(_listed(self.examples[example].clues(done, position), "clues"), keys)

    def reference(self, example: int, done: Ints) -> int:
        instance = self.examples[example]
        action = instance.reference(done) if hasattr(instance, "reference") else None
        if not (action is None or isinstance(action, Integral | np.bool_)):
            raise PartwiseError(
                f"reference must give an action's number, or -1; got {action!r:.60}"
            )
        return -1 if action is None else int(action)

    def loss(self, example: int, done: Ints) -> float:
        instance = self.examples[example]
        loss = instance.loss(done) if hasattr(instance, "loss") else 0
        if not isinstance(loss, Real | np.bool_):
            raise PartwiseError(f"loss must give a number; got {loss!r:.60}")
        return float(loss)


def _listed(features: Any, method: str) -> Any:
    if not isinstance(features, tuple | list | np.ndarray):
        raise PartwiseError(
            f"{method} must give a tuple or list of keys, as in (key('word', word),); got "
            f"{features!r:.60}"
        )
    return features
