"""`StructuredModel`: the margin learners, on a structure of the user's own."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from partwise.estimators.base import Estimator, dev_pair
from partwise.estimators.choice import MARGIN_LEARNERS
from partwise.estimators.notes import Notes
from partwise.features.attributes import Attributes, FeatureError
from partwise.features.dicts import dict_attributes, dict_names
from partwise.features.naming import strongest
from partwise.learners.problem import Example, Problem
from partwise.linear.index import FeatureIndex
from partwise.linear.model import LinearModel
from partwise.linear.sites import Sites
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text
from partwise.structures.labels import CostLabels
from partwise.structures.space import Space, total

_LEARNERS = {"mira": MARGIN_LEARNERS["mira"], **MARGIN_LEARNERS}
# The examples among whose features the strongest are named.
_SAMPLE = 20


class StructuredModel(Estimator):
    """Learns weights for any structure that is a sum of parts, given a way to find the best one.

    `structure` is an object with these methods, of which the last two may be left out:

    - `parts(x)`: a dict from each part that a structure over `x` may have, as any hashable value,
      to its features, as a list of strings or a dict;
    - `best(x, scores)`: the parts of the structure with the highest sum of `scores[part]`;
    - `cost(part, gold)`: what a part adds to the loss. By default, 1 unless it is in `gold`;
    - `loss(guess, gold)`: a loss that is no such sum. Costs then only guide the search for competitors.

    `X` is a list of inputs of any kind, and `y` has the parts of each one's right structure.

    Parameters:
        learner: "auto" (which is "mira"), "perceptron", "mira", "ssvm" or "m3n".
        C: The price of slack for "mira", "ssvm" and "m3n".
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Accepted as by every estimator. A structure in Python uses one thread.
        verbose: Report progress on standard error.

    A model file holds no code, so after `partwise.load`, call `set_params(structure=...)`.
    """

    _unsaved = (*Estimator._unsaved, "structure")
    _reads_files = False

    def __init__(
        self,
        structure: Any = None,
        *,
        learner: str = "auto",
        C: float | None = None,
        iterations: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.structure = structure
        self.learner = learner
        self.C = C
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Iterable[Any], y: Iterable[Iterable[Hashable]], *, dev: Any = None) -> Self:
        """With `dev`, a pair `(X, y)`, the iteration whose `score` is best there is kept."""
        name, learner = self._learner(_LEARNERS)
        index, examples, labelled = FeatureIndex(), [], self._labelled(X, y, "X")
        for space, (starts, keys, values), labels in labelled:
            examples.append(Example(space, Sites(1, 0, starts, index.add(keys), values), labels))

        def model(weights: Floats) -> LinearModel:
            return LinearModel.of(index.keys, weights[:, None])

        scorer = None if dev is None else self._scorer(*dev_pair(dev), "dev")
        with progress.shown(self.verbose):
            progress.say(f"Training by {name}, with {index.size:,} features.")
            result, self.n_iter_ = learner.train(
                Problem(examples),
                np.zeros(index.size, np.float32),
                self._seed(),
                (lambda weights: scorer(model(weights))) if scorer else None,
            )
        self._model, self.learner_ = model(result.weights), name
        sample = (self.structure.parts(space.x) for space, *_ in labelled[:_SAMPLE])
        names, owners = dict_names(parts.values() for parts in sample)
        named = strongest(self._model, ["parts"], hash_text(names), names.__getitem__, owners)
        self._notes = Notes({"examples": len(examples)}, named)
        return self

    def predict(self, X: Iterable[Any]) -> list[list[Hashable]]:
        """The parts of each input's best structure."""
        self._check_fitted()
        spaces = (self._described(x, f"X[{at}]") for at, x in enumerate(X))
        score = self._model.item_scorer()
        return [space.named(space.best(score(*own)[:, 0])) for space, own in spaces]

    def score(self, X: Iterable[Any], y: Iterable[Iterable[Hashable]]) -> float:
        """The F1 of the predicted parts."""
        self._check_fitted()
        return self._scorer(X, y, "X")(self._model)

    def _scorer(self, X: Any, y: Any, name: str) -> Callable[[LinearModel], float]:
        labelled = self._labelled(X, y, name)

        def f1(model: LinearModel) -> float:
            score, right, count = model.item_scorer(), 0, 0
            for space, own, labels in labelled:
                guess, gold = set(space.best(score(*own)[:, 0])), set(labels.gold)
                right, count = right + len(guess & gold), count + len(guess) + len(gold)
            return 2 * right / count if count else 1.0

        return f1

    def _labelled(
        self, X: Any, y: Any, name: str
    ) -> list[tuple["CustomSpace", Attributes, "CustomLabels"]]:
        inputs, golds = list(X), list(y) if isinstance(y, Iterable) else []
        if not inputs or len(inputs) != len(golds):
            raise PartwiseError(
                f"{name} has {len(inputs):,} inputs and y has {len(golds):,}; give as many of "
                "each, and at least one"
            )
        found = []
        for at, (x, gold) in enumerate(zip(inputs, golds, strict=True)):
            space, attributes = self._described(x, f"{name}[{at}]")
            found.append((space, attributes, CustomLabels.of(space, space.numbered(gold, "y has"))))
        return found

    def _described(self, x: Any, place: str) -> tuple["CustomSpace", Attributes]:
        if not (hasattr(self.structure, "parts") and hasattr(self.structure, "best")):
            raise PartwiseError(
                "structure must be an object with the methods parts and best; give it to the "
                "constructor, or after loading, to set_params"
            )
        if not isinstance(parts := self.structure.parts(x), Mapping):
            raise PartwiseError(f"{place}: parts must return a dict from parts to their features")
        try:
            attributes = dict_attributes(list(parts.values())).without_zeros()
        except FeatureError as error:
            raise PartwiseError(f"{place}, part {list(parts)[error.item]!r}: {error}") from None
        return CustomSpace(self.structure, x, list(parts), place), attributes

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        fitted = {"learner": self.learner_, "iterations": self.n_iter_}
        return fitted, self._model.to_arrays("parts")

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        self._model = LinearModel.from_arrays(arrays, "parts", 1)
        self.learner_, self.n_iter_ = fitted["learner"], fitted["iterations"]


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
        cost = getattr(space.structure, "cost", lambda part, right: part not in right)
        costs = [_number(cost(part, right), space.place, "cost") for part in space.parts]
        return CustomLabels(gold, space, np.array(costs, np.float32))

    def penalised(self, scores: Floats, scale: float) -> Floats:
        return CostLabels(self.gold, self.costs).penalised(scores, scale)

    def loss(self, parts: Ints) -> float:
        if not hasattr(self.space.structure, "loss"):
            return total(self.costs, parts) - total(self.costs, self.gold)
        guess, gold = (frozenset(self.space.named(each)) for each in (parts, self.gold))
        return _number(self.space.structure.loss(guess, gold), self.space.place, "loss")


def _number(value: Any, place: str, method: str) -> float:
    if not (isinstance(value, Real | np.bool_) and abs(float(value)) < 1e9):
        raise PartwiseError(f"{place}: {method} must return a finite number; got {value!r:.60}")
    return float(value)
