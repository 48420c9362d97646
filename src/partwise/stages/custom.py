"""Trained weights for a structure that a user's code defines."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np

from partwise.features.attributes import Attributes, FeatureError
from partwise.features.dicts import dict_attributes
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Floats, Ints
from partwise.runtime.errors import PartwiseError
from partwise.stages.stage import State
from partwise.structures.labels import CostLabels
from partwise.structures.space import Space, total

# An input's structures, the features of their parts, and the right one.
CustomExample = tuple["CustomSpace", Attributes, "CustomLabels"]


@dataclass(frozen=True)
class CustomStage:
    name: ClassVar[str] = "structure"

    model: LinearModel

    def predict(self, structure: Any, X: Iterable[Any]) -> list[list[Hashable]]:
        spaces = (_described(structure, x, f"X[{at}]") for at, x in enumerate(X))
        score = self.model.item_scorer()
        return [space.named(space.best(score(*features)[:, 0])) for space, features in spaces]

    def f1(self, examples: Iterable[CustomExample]) -> float:
        score, right, count = self.model.item_scorer(), 0, 0
        for space, features, labels in examples:
            guess, gold = set(space.best(score(*features)[:, 0])), set(labels.gold)
            right, count = right + len(guess & gold), count + len(guess) + len(gold)
        return 2 * right / count if count else 1.0

    def facts(self) -> dict[str, Any]:
        return {}

    def state(self) -> State:
        return {}, self.model.to_arrays("parts")

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "CustomStage":
        return CustomStage(LinearModel.from_arrays(arrays, "parts", 1))


def custom_examples(structure: Any, X: Any, y: Any, name: str) -> list[CustomExample]:
    inputs, golds = list(X), list(y) if isinstance(y, Iterable) else []
    if not inputs or len(inputs) != len(golds):
        raise PartwiseError(
            f"{name} has {len(inputs):,} inputs and y has {len(golds):,}; give as many of "
            "each, and at least one"
        )
    found = []
    for at, (x, gold) in enumerate(zip(inputs, golds, strict=True)):
        space, attributes = _described(structure, x, f"{name}[{at}]")
        found.append((space, attributes, CustomLabels.of(space, space.numbered(gold, "y has"))))
    return found


def _described(structure: Any, x: Any, place: str) -> tuple["CustomSpace", Attributes]:
    if not (hasattr(structure, "parts") and hasattr(structure, "best")):
        raise PartwiseError(
            "structure must be an object with the methods parts and best; give it to the "
            "constructor, or after loading, to set_params"
        )
    if not isinstance(parts := structure.parts(x), Mapping):
        raise PartwiseError(f"{place}: parts must return a dict from parts to their features")
    try:
        attributes = dict_attributes(list(parts.values())).without_zeros()
    except FeatureError as error:
        raise PartwiseError(f"{place}, part {list(parts)[error.item]!r}: {error}") from None
    return CustomSpace(structure, x, list(parts), place), attributes


class CustomSpace(Space):
    def __init__(self, structure: Any, x: Any, parts: Sequence[Hashable], place: str) -> None:
        self.structure, self.x, self.parts, self.place = structure, x, parts, place
        self._numbers = {part: number for number, part in enumerate(parts)}

    def best(self, scores: Array) -> Ints:
        named = dict(zip(self.parts, scores.tolist(), strict=True))
        return self.numbered(self.structure.best(self.x, named), "best returned")

    def named(self, numbers: Ints) -> list[Hashable]:
        return [self.parts[number] for number in numbers.tolist()]

    def numbered(self, parts: Any, origin: str) -> Ints:
        try:
            return np.sort(np.array([self._numbers[part] for part in parts], np.int64))
        except (KeyError, TypeError) as error:
            raise PartwiseError(
                f"{self.place}: {origin} something that is not among its parts: {error}"
            ) from None


class CustomLabels(NamedTuple):
    gold: Ints
    space: CustomSpace
    costs: Floats

    @staticmethod
    def of(space: CustomSpace, gold: Ints) -> "CustomLabels":
        right = frozenset(space.named(gold))
        cost = getattr(space.structure, "cost", _hamming)
        costs = [_number(cost(part, right), space.place, "cost") for part in space.parts]
        return CustomLabels(gold, space, np.array(costs, np.float32))

    def penalised(self, scores: Floats, scale: float) -> Floats:
        return CostLabels(self.gold, self.costs).penalised(scores, scale)

    def loss(self, parts: Ints) -> float:
        if not hasattr(self.space.structure, "loss"):
            return total(self.costs, parts) - total(self.costs, self.gold)
        guess, gold = (frozenset(self.space.named(each)) for each in (parts, self.gold))
        return _number(self.space.structure.loss(guess, gold), self.space.place, "loss")


def _hamming(part: Hashable, gold: frozenset[Hashable]) -> float:
    """A missing part and an extra part each add 0.5 to the loss, so a substitution adds 1. If only
    extra parts counted, a structure that may have any number of parts would learn to have too few.
    """
    return -0.5 if part in gold else 0.5


def _number(value: Any, place: str, method: str) -> float:
    if not (isinstance(value, Real | np.bool_) and abs(float(value)) < 1e9):
        raise PartwiseError(f"{place}: {method} must return a finite number; got {value!r:.60}")
    return float(value)
