"""A user's examples as one task, compiled if Numba can and interpreted if not."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from partwise.runtime import jit, progress
from partwise.runtime.arrays import Ints, offsets_of
from partwise.runtime.errors import PartwiseError
from partwise.search.custom.adapter import (
    MOST_FEATURES,
    OPTIONAL,
    REQUIRED,
    Adapted,
    Clues,
    Defaults,
)
from partwise.search.custom.keys import key
from partwise.search.policy import Policy
from partwise.search.predict_self import PredictSelf
from partwise.search.task import Separate

_MOST_ACTIONS, _MOST_STEPS = 10_000, 1_000_000
_NOTHING_DONE = np.zeros(0, np.int64)
_completed: dict[type, type] = {}


class CustomExamples(Separate):
    """With `predicts_self`, an example's decisions are followed by predictions of `observed()`."""

    def __init__(self, examples: Sequence[Any], predicts_self: bool, actions: int = 0) -> None:
        for name in (*REQUIRED, *["observed", "clues"] * predicts_self):
            for number, example in enumerate(examples):
                if not callable(getattr(example, name, None)):
                    raise PartwiseError(f"example {number} has no method {name}, which it needs")
        self._examples = examples
        self._compiled: dict[object, Callable[..., Any]] = {}
        self._steps = _counts(examples, "n_steps", 0, _MOST_STEPS)
        self._example_actions = _counts(examples, "n_actions", 1, _MOST_ACTIONS).tolist()
        self._actions = actions or max(self._example_actions)
        if max(self._example_actions) > self._actions:
            raise PartwiseError(f"an example has more actions than the {actions} of training")
        for number in np.flatnonzero(self._steps)[:1].tolist():
            _check_features(examples[number].features(_NOTHING_DONE))
        self._symbols = _observed(examples) if predicts_self else None
        self._tasks: list[Any] = []
        self.is_compiled = True
        if obstacle := _obstacle(examples):
            self._interpret(obstacle)
        else:
            complete = _with_defaults(type(examples[0]))
            self._adapt([complete._make(example) for example in examples])

    def action_counts(self) -> tuple[int, ...]:
        return (self._actions, *([int(self._symbols[0].max()) + 1] if self._symbols else []))

    def lengths(self) -> Ints:
        return self._steps

    def state_size(self, length: int) -> int:
        return length + 3

    def feature_room(self, length: int) -> int:
        return MOST_FEATURES + 1

    def labelled(self) -> Ints:
        """The examples whose first step has a reference."""
        pairs = zip(self._examples, self._steps, strict=True)
        return np.flatnonzero([n and _Loose(e).reference(_NOTHING_DONE) >= 0 for e, n in pairs])

    def bound(self, kernel: Callable[..., Any], policy: Policy, *rest: Any) -> Callable[..., Any]:
        if self.is_compiled and not policy.is_linear:
            self._interpret("its classifier is not linear")
        if self.is_compiled:
            arguments = (self._tasks[0], _NOTHING_DONE, policy.packed, *rest)
            try:
                if kernel not in self._compiled:
                    self._compiled[kernel] = jit.compiled_for(kernel, arguments)
            except jit.CompileError as error:
                self._interpret(f"Numba cannot compile {self._culprit() or f'it: {error}'}")
        function = self._compiled[kernel] if self.is_compiled else jit.as_python(kernel)
        acting = policy.packed if self.is_compiled else policy.interpreted

        def call(one: Ints, *others: Any) -> Any:
            try:
                return function(self._tasks[one[0]], one, acting, *others)
            except PartwiseError as error:
                raise PartwiseError(f"example {one[0]}: {error}") from error
            except Exception as error:
                hint = "; NUMBA_DISABLE_JIT=1 shows the line" * self.is_compiled
                error.add_note(f"in example {one[0]} of the task{hint}")
                raise

        return call

    def _adapt(self, examples: Sequence[Any]) -> None:
        imitates = not hasattr(self._examples[0], "loss")
        pairs = zip(examples, self._example_actions, strict=True)
        self._tasks = [Adapted(example, actions, imitates) for example, actions in pairs]
        if self._symbols:
            rest = (*self._symbols, self.action_counts()[1], 1)
            self._tasks = [PredictSelf(task, Clues(task), *rest) for task in self._tasks]  # type: ignore[arg-type]

    def _interpret(self, reason: str) -> None:
        name = type(self._examples[0]).__name__
        progress.notice(f"{name} runs interpreted, and far more slowly, because {reason}")
        self.is_compiled = False
        self._adapt(list(map(_Loose, self._examples)))

    def _culprit(self) -> str | None:
        example = _with_defaults(type(self._examples[0]))._make(self._examples[0])
        for name in ("n_steps", "features", *OPTIONAL, "clues"):
            if method := getattr(type(example), name, None):
                arguments = (example, _NOTHING_DONE, 0)[: method.__code__.co_argcount]
                if problem := jit.why_not_compiled(method, arguments):
                    return f"its method {name}: {problem}"
        return None


class _Loose(Defaults):
    def __init__(self, example: Any) -> None:
        for name in (*REQUIRED, *OPTIONAL, "clues"):
            if hasattr(example, name) and name != "reference":
                setattr(self, name, getattr(example, name))
        self._reference = getattr(example, "reference", super().reference)

    def reference(self, done: Ints) -> int:
        action = self._reference(done)
        if not (action is None or isinstance(action, Integral | np.bool_)):
            raise PartwiseError(
                f"reference must give an action's number, or -1; got {action!r:.60}"
            )
        return -1 if action is None else int(action)


def _check_features(features: Any) -> None:
    if not isinstance(features, tuple | list | np.ndarray):
        raise PartwiseError(
            f"features must give a tuple or list of keys, as in (key('word', word),); got "
            f"{features!r:.60}"
        )
    for feature in features:
        key("", feature)


def _with_defaults(kind: type) -> Any:
    missing = {name: vars(Defaults)[name] for name in OPTIONAL if not hasattr(kind, name)}
    if kind not in _completed:
        subclass = type(kind.__name__, (kind,), {"__module__": "own", **missing})
        _completed[kind] = jit.guarded_methods(subclass)
    return _completed[kind]


def _obstacle(examples: Sequence[Any]) -> str | None:
    """Why one compiled engine cannot serve these examples, if it cannot."""
    kind = type(examples[0])
    if not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return "it is not a NamedTuple."
    if any(type(example) is not kind for example in examples):
        return "the examples are of several classes."
    for name, values in zip(kind._fields, zip(*examples, strict=True), strict=True):
        if len(forms := set(map(_form, values))) > 1:
            return f"its field {name} has another type or layout in some examples than in others."
        if forms == {None}:
            return f"its field {name} is neither a number nor a NumPy array of numbers."
    return None


def _form(value: Any) -> object:
    """All that decides a value's type in Numba."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        flags = value.flags
        return (
            value.dtype,
            value.ndim,
            flags.c_contiguous or flags.f_contiguous * 2,
            flags.writeable,
        )
    return type(value) if isinstance(value, Real | np.bool_) else None


def _counts(examples: Sequence[Any], method: str, least: int, most: int) -> Ints:
    counts = [getattr(example, method)() for example in examples]
    for number, count in enumerate(counts):
        if not (isinstance(count, Integral) and least <= int(count) <= most):
            raise PartwiseError(
                f"example {number}: {method} must give a whole number from {least} to {most:,}; "
                f"got {count!r}"
            )
    return np.array(counts, np.int64)


def _observed(examples: Sequence[Any]) -> tuple[Ints, Ints]:
    """The examples' observed symbols, concatenated and numbered from 0, and their offsets."""
    each = [np.asarray(example.observed()) for example in examples]
    if any(symbols.ndim != 1 for symbols in each) or not any(map(len, each)):
        raise PartwiseError("observed must give a flat sequence of symbols")
    distinct, codes = np.unique(np.concatenate(each), return_inverse=True)
    if len(distinct) > _MOST_ACTIONS:
        raise PartwiseError(
            f"observed gives {len(distinct):,} different symbols, and the limit is "
            f"{_MOST_ACTIONS:,}; map the rare ones to classes"
        )
    return codes.astype(np.int64), offsets_of(list(map(len, each)))
