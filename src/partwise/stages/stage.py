"""What every stage that labels words does, and what it hands back."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from partwise.data.table import Column, Table
from partwise.runtime.arrays import Array, Ints, owners_of

# What a model file keeps of a stage: values for JSON, and arrays.
State = tuple[dict[str, Any], dict[str, Array]]


def nested(states: Mapping[str, State]) -> State:
    """Several states as one. Each has its values under its name, and its arrays under `name/`."""
    arrays = {f"{name}/{k}": v for name, (_, each) in states.items() for k, v in each.items()}
    return {name: values for name, (values, _) in states.items()}, arrays


def within(name: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays of one of the `nested` states."""
    parts = ((*key.partition("/"), array) for key, array in arrays.items())
    return {key: array for owner, _, key, array in parts if owner == name}


class Want(NamedTuple):
    """What a caller asks of a stage. With `keep`, the labels in the input stay. `alternatives` is
    the k of a k-best list.
    """

    keep: bool = False
    probabilities: bool = False
    alternatives: int | None = None
    checks_input: bool = True


class Ranking(NamedTuple):
    """For each labelling, best first, the number of its sentence and its probability."""

    sentences: Ints
    probabilities: list[float]

    @staticmethod
    def flattened(found: Sequence[Sequence[tuple[Ints, float]]]) -> tuple["Ranking", Ints]:
        """From each sentence's labellings; with the codes of all their labels, end to end."""
        pairs = list(chain(*found))
        sentences = owners_of(list(map(len, found)))
        codes = np.concatenate([np.zeros(0, np.int64), *(labels for labels, _ in pairs)])
        return Ranking(sentences, [probability for _, probability in pairs]), codes


class Prediction(NamedTuple):
    """By column, each token's label and its probability.

    With `alternatives`, the columns run over those labellings and not over the input's sentences.
    """

    columns: Mapping[str, Column]
    probabilities: Mapping[str, Array] = {}
    alternatives: Ranking | None = None


class Stage(Protocol):
    """`reads` and `writes` name columns of CoNLL-U."""

    name: ClassVar[str]

    @property
    def reads(self) -> frozenset[str]: ...

    @property
    def writes(self) -> frozenset[str]: ...

    @property
    def has_probabilities(self) -> bool: ...

    def predict(self, table: Table, want: Want, n_jobs: int | None) -> Prediction: ...

    def facts(self) -> dict[str, Any]:
        """What `inspect` shows of it."""

    def state(self) -> State: ...
