"""Eight float32 values in one register, for the loops that LLVM does not vectorise well.

Each function below is its own plain twin: Python runs the body, and kernels get one instruction.
Arrays are one-dimensional and contiguous, and nothing checks bounds.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from partwise.runtime.arrays import Array, Floats

LANES = 8

Function = TypeVar("Function", bound=Callable[..., Any])

_REGISTER = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)


def padded(width: int) -> int:
    """The length of a row of `width` values, in whole vectors."""
    return -(-width // LANES) * LANES


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="partwise.float32x8")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _REGISTER)


register_model(_VectorType)(_VectorModel)
_VECTOR = _VectorType()


def _instruction(result: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    def register(twin: Function) -> Function:
        def typer(first: Any, second: Any = None, third: Any = None) -> Any:
            return result

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value = emit(context, builder, signature.args, args)
            return context.get_dummy_value() if result is types.none else value

        type_callable(twin)(lambda context: typer)
        lower_builtin(twin, types.VarArg(types.Any))(lower)
        return twin

    return register


def _address(context: Any, builder: Any, kinds: Any, args: Any, pointee: Any = _REGISTER) -> Any:
    data = context.make_array(kinds[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], kinds[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def _emit_load(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, kinds, args), align=4, typ=_REGISTER)


def _emit_store(context: Any, builder: Any, kinds: Any, args: Any) -> None:
    builder.store(args[2], _address(context, builder, kinds, args), align=4)


def _emit_splat(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    value = context.cast(builder, args[0], kinds[0], types.float32)
    first = builder.insert_element(_REGISTER(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))


def _emit_prefetch(context: Any, builder: Any, kinds: Any, args: Any) -> None:
    address = _address(context, builder, kinds, args, ir.IntType(8))
    shape = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    for_reading, keep_cached, is_data = _INT32(0), _INT32(3), _INT32(1)
    builder.call(function, [address, for_reading, keep_cached, is_data])


@_instruction(_VECTOR, _emit_load)
def load(array: Floats, start: int) -> Floats:
    return array[start : start + LANES].copy()


@_instruction(types.none, _emit_store)
def store(array: Floats, start: int, vector: Floats) -> None:
    array[start : start + LANES] = vector


@_instruction(_VECTOR, _emit_splat)
def splat(value: float) -> Floats:
    return np.full(LANES, value, np.float32)


@_instruction(_VECTOR, lambda context, builder, kinds, args: builder.fadd(*args))
def add(left: Floats, right: Floats) -> Floats:
    return left + right


@_instruction(_VECTOR, lambda context, builder, kinds, args: builder.fmul(*args))
def multiply(left: Floats, right: Floats) -> Floats:
    return left * right


@_instruction(types.none, _emit_prefetch)
def prefetch(array: Array, index: int) -> None:
    """Start to bring `array[index]` into the cache."""
