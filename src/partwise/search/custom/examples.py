"""A user's examples as one task, compiled if Numba can and interpreted if not."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any, cast

import numpy as np

from partwise.runtime import progress
from partwise.runtime.arrays import Ints, Keys, offsets_of
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text
from partwise.runtime.jit import CompileError
from partwise.search.custom.compiled import compiled
from partwise.search.custom.interpreted import InterpretedMethods
from partwise.search.custom.task import Clues, CustomTask, Methods
from partwise.search.predict_self import PredictSelf

MOST_ACTIONS, _MOST_STEPS, _SAMPLE = 10_000, 1_000_000, 50
# The methods that predicting calls.
ACTING = ("finished", "allowed", "features")
_NOTHING_DONE = np.zeros(0, np.int64)


class CustomExamples:
    """Only the `wanted` methods are called. `actions` is the number that a trained model has, and
    an `obstacle` is a reason to run interpreted.
    """

    def __init__(
        self,
        examples: Sequence[Any],
        wanted: Collection[str],
        actions: int = 0,
        obstacle: str | None = None,
        names: Sequence[tuple[str, int]] = (),
    ) -> None:
        """`names` has the name and the size of each list that the examples were given in."""
        self.examples, self._names = examples, names
        for name in (
            "n_actions",
            "n_steps",
            "features",
            *["observed", "clues"] * ("clues" in wanted),
        ):
            for number, example in enumerate(examples):
                if not callable(getattr(example, name, None)):
                    raise PartwiseError(
                        f"{self._name(number)} has no method {name}, which it needs; its type is "
                        f"{type(example).__name__}"
                    )
        self.steps = self._counts("n_steps", 0, _MOST_STEPS)
        self._actions = self._counts("n_actions", 1, MOST_ACTIONS)
        self.actions = actions or int(self._actions.max())
        if self._actions.max() > self.actions:
            raise PartwiseError(
                f"an example has more actions than the {actions} that the model was trained with"
            )
        self.methods: Methods = InterpretedMethods(examples)
        self.has_loss = any(hasattr(each, "loss") for each in examples)
        self.is_interpreted = True
        if "reference" in wanted:  # Run these in Python first, where errors are clearer.
            self.first_features()
            self.with_references(np.arange(min(names[0][1], _SAMPLE)))
        try:
            if obstacle is None:
                self.methods, self._owner = compiled(examples, wanted)
        except CompileError as error:
            obstacle = str(error)
        if obstacle:
            _tell_once(cast(Hashable, task := type(examples[0])), task.__name__, obstacle)
        self.is_interpreted = obstacle is not None

    @contextmanager
    def task(self, supervised: Ints | None = None) -> Iterator[CustomTask]:
        """A task for one thread. Within the block, an error names the example that raised it."""
        is_supervised, current = np.zeros(len(self.steps), np.bool_), np.full(1, -1, np.int64)
        is_supervised[_NOTHING_DONE if supervised is None else supervised] = True
        sizes = self.steps, self._actions, self.actions
        try:
            yield CustomTask(self.methods, *sizes, is_supervised, not self.has_loss, current)
        except Exception as error:
            if current[0] < 0:
                raise
            if isinstance(error, PartwiseError):
                raise PartwiseError(f"{self._name(current[0])}: {error}") from error
            hint = "; NUMBA_DISABLE_JIT=1 shows the line" * (not self.is_interpreted)
            error.add_note(f"in {self._name(current[0])} of the task{hint}")
            raise

    def first_features(self) -> Keys:
        """The distinct features of some examples' first steps, without the bias."""
        methods, found = InterpretedMethods(self.examples), set[int]()
        with self.task() as task:
            keys = np.zeros(task.feature_room(0), np.uint64)
            for task.current[0] in np.flatnonzero(self.steps)[:_SAMPLE]:
                count = methods.features(int(task.current[0]), _NOTHING_DONE, keys)
                found.update(keys[1:count].tolist())
        return np.fromiter(found, np.uint64)

    def with_references(self, among: Ints) -> Ints:
        """Those of the examples whose first step has a reference."""
        methods, found = InterpretedMethods(self.examples), []
        with self.task() as task:
            for task.current[0] in among[self.steps[among] > 0]:
                if methods.reference(number := int(task.current[0]), _NOTHING_DONE) >= 0:
                    found.append(number)
        return np.array(found, np.int64)

    @cached_property
    def symbols(self) -> list[Keys]:
        """A hash of each symbol that each example observes."""
        each = [np.asarray(example.observed()) for example in self.examples]
        if any(symbols.ndim != 1 for symbols in each) or not any(map(len, each)):
            raise PartwiseError("observed must give a flat sequence of symbols")
        distinct, codes = np.unique(
            np.concatenate([s for s in each if len(s)]), return_inverse=True
        )
        hashes = hash_text(map(str, distinct.tolist()))[codes]
        return np.split(hashes, offsets_of(list(map(len, each)))[1:-1])

    def _counts(self, method: str, least: int, most: int) -> Ints:
        counts = [getattr(example, method)() for example in self.examples]
        for number, count in enumerate(counts):
            if not (isinstance(count, Integral) and least <= int(count) <= most):
                raise PartwiseError(
                    f"{self._name(number)}: {method} must give a whole number from {least} to "
                    f"{most:,}; got {count!r}"
                )
        return np.array(counts, np.int64)

    def _name(self, number: int) -> str:
        for name, size in self._names:
            if number < size:
                return f"{name} {number}"
            number -= size
        return f"example {number}"


def vocabulary_of(symbols: Sequence[Keys]) -> Keys:
    if len(distinct := np.unique(np.concatenate(symbols))) > MOST_ACTIONS:
        raise PartwiseError(
            f"observed gives {len(distinct):,} different symbols, and the limit is "
            f"{MOST_ACTIONS:,}; map the rare ones to classes"
        )
    return distinct


def predicting_self(task: CustomTask, symbols: Sequence[Keys], vocabulary: Keys) -> PredictSelf:
    """The symbols outside the vocabulary share one more code."""
    hashes, unknown = np.concatenate(symbols), len(vocabulary)
    codes = np.minimum(np.searchsorted(vocabulary, hashes), unknown - 1)
    codes = np.where(vocabulary[codes] == hashes, codes, unknown).astype(np.int64)
    offsets = offsets_of(list(map(len, symbols)))
    return PredictSelf(task, Clues(task.methods), codes, offsets, unknown + 1, 1)


@lru_cache(32)
def _tell_once(task: Hashable, name: str, obstacle: str) -> None:
    """Once for each class of task."""
    progress.notice(f"{name} runs interpreted, and far more slowly, because {obstacle}")
