"""A user's methods, compiled by Numba, which the precompiled engine calls by address."""

import inspect
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numba
import numpy as np

from partwise.runtime import jit
from partwise.runtime.arrays import Array, Bools, Ints, Keys
from partwise.runtime.entry_points import EntryPoint, Records, call_at, pointer_to
from partwise.search.custom.keys import write_keys

METHODS = ("finished", "allowed", "features", "clues", "reference", "loss")
_FINISHED, _ALLOWED, _FEATURES, _CLUES, _REFERENCE, _LOSS = range(len(METHODS))


@jit.compiled_methods
class CompiledMethods(NamedTuple):
    """Example i is the row at `first + i × stride`. A method that it lacks has the address 0."""

    addresses: Ints
    first: int
    stride: int

    def call(self, method: int, example: int, done: Ints, position: int, out: Array) -> float:
        row, to = self.first + example * self.stride, out.ctypes.data
        return call_at(  # type: ignore[no-any-return]
            self.addresses[method], row, done.ctypes.data, len(done), position, to, len(out)
        )

    def finished(self, example: int, done: Ints) -> bool:
        return self.addresses[_FINISHED] != 0 and self.call(_FINISHED, example, done, 0, done) != 0

    def restrict(self, example: int, done: Ints, legal: Bools) -> None:
        if self.addresses[_ALLOWED]:
            self.call(_ALLOWED, example, done, 0, legal)

    def features(self, example: int, done: Ints, keys: Keys) -> int:
        return int(self.call(_FEATURES, example, done, 0, keys))

    def clues(self, example: int, done: Ints, position: int, keys: Keys) -> int:
        return int(self.call(_CLUES, example, done, position, keys))

    def reference(self, example: int, done: Ints) -> int:
        if not self.addresses[_REFERENCE]:
            return -1
        return int(self.call(_REFERENCE, example, done, 0, done))

    def loss(self, example: int, done: Ints) -> float:
        return self.call(_LOSS, example, done, 0, done) if self.addresses[_LOSS] else 0.0


def compiled(examples: Sequence[Any], wanted: Collection[str]) -> tuple[CompiledMethods, object]:
    """The `wanted` methods, and the owner of their code and data, which must outlive them.

    Raises `CompileError` with the reason why the examples have to run interpreted.
    """
    cls = type(examples[0])
    if numba.config.DISABLE_JIT:
        raise jit.CompileError("NUMBA_DISABLE_JIT is set.")
    if not (issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise jit.CompileError("it is not a NamedTuple.")
    if any(type(example) is not cls for example in examples):
        raise jit.CompileError("the examples are of several classes.")
    records = Records(list(map(_column, cls._fields, zip(*examples, strict=True))))
    subclass, entries = _version(cls, records.kinds, _constants(cls))
    names = [name for name in METHODS if name in wanted and hasattr(cls, name)]
    for name in names:
        try:
            if name not in entries:
                entries[name] = EntryPoint.of(_entry(name, records.reader(subclass)))
        except jit.CompileError as error:
            reason = _compile_failure(subclass._make(examples[0]), name) or error
            raise jit.CompileError(f"Numba cannot compile its method {name}: {reason}") from None
    addresses = np.array([entries[n].address if n in names else 0 for n in METHODS], np.int64)
    rows = records.rows
    return CompiledMethods(addresses, rows.ctypes.data, rows.itemsize), (records, entries)


@lru_cache(32)
def _version(cls: type, *_: Hashable) -> tuple[Any, dict[str, EntryPoint]]:
    """Numba compiles a class once, so each set of field types and constants gets a new subclass."""
    return jit.guarded_methods(type(cls.__name__, (cls,), {"__module__": "own"})), {}


def _constants(cls: type) -> Hashable:
    """The outside values that the methods read. Numba freezes those into the code."""
    found: list[Hashable] = []
    for _, method in inspect.getmembers(cls, inspect.isfunction):
        closure = inspect.getclosurevars(method)
        values = [method, *closure.globals.values(), *closure.nonlocals.values()]
        for module in list(filter(inspect.ismodule, values)):  # As in `config.WINDOW`.
            values += [vars(module).get(name) for name in method.__code__.co_names]
        for value in values:
            if isinstance(value, np.ndarray):
                found.append((value.shape, value.dtype.str, hash(value.tobytes())))
            else:
                found.append(value if inspect.isfunction(value) else repr(value))
    return tuple(found)


def _entry(name: str, read: Any) -> Callable[..., float]:
    """The function that `CompiledMethods.call` reaches for a method."""

    def finished(row, done, count, position, out, room):  # type: ignore[no-untyped-def]
        return 1.0 if read(row).finished(numba.carray(pointer_to(done), count, np.int64)) else 0.0

    def allowed(row, done, count, position, out, room):  # type: ignore[no-untyped-def]
        example, actions = read(row), numba.carray(pointer_to(done), count, np.int64)
        legal = numba.carray(pointer_to(out), room, np.bool_)
        for action in range(room):
            legal[action] = example.allowed(actions, action)
        return 0.0

    def features(row, done, count, position, out, room):  # type: ignore[no-untyped-def]
        found = read(row).features(numba.carray(pointer_to(done), count, np.int64))
        return write_keys(found, numba.carray(pointer_to(out), room, np.uint64))

    def clues(row, done, count, position, out, room):  # type: ignore[no-untyped-def]
        found = read(row).clues(numba.carray(pointer_to(done), count, np.int64), position)
        return write_keys(found, numba.carray(pointer_to(out), room, np.uint64))

    def reference(row, done, count, position, out, room):  # type: ignore[no-untyped-def]
        # Only whole numbers have `|`, so a real one is left to the interpreter, which refuses it.
        return read(row).reference(numba.carray(pointer_to(done), count, np.int64)) | 0

    def loss(row, done, count, position, out, room):  # type: ignore[no-untyped-def]
        return read(row).loss(numba.carray(pointer_to(done), count, np.int64))

    return (finished, allowed, features, clues, reference, loss)[METHODS.index(name)]


def _compile_failure(example: Any, name: str) -> str | None:
    """Compiled by itself, a method fails with a message about its own line."""
    method = getattr(type(example), name)
    arguments = (example, np.zeros(0, np.int64), 0)[: method.__code__.co_argcount]
    return jit.why_not_compiled(method, arguments)


def _column(name: str, values: Sequence[Any]) -> Array | list[Array]:
    """One field of all the examples, in one type."""
    if all(isinstance(each, np.ndarray) and _is_plain(each.dtype) for each in values):
        if len({each.ndim for each in values}) > 1:
            raise jit.CompileError(
                f"its field {name} has more dimensions in some examples than in others."
            )
        # An array from an empty list holds real numbers, whatever the others hold.
        kind = np.result_type(*{each.dtype for each in values if each.size} or {values[0].dtype})
        distinct = {id(each): each for each in values}
        copies = {at: np.asarray(each, kind, order="C") for at, each in distinct.items()}
        return [copies[id(each)] for each in values]
    are_numbers = all(isinstance(each, Real | np.bool_) for each in values)
    if are_numbers and _is_plain((numbers := np.array(values)).dtype):
        return numbers
    raise jit.CompileError(f"its field {name} is neither a number nor a NumPy array of numbers.")


def _is_plain(kind: np.dtype[Any]) -> bool:
    return kind.kind in "biu" or kind.char in "fd"
