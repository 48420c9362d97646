"""Eight floats in one register, for the loops that LLVM does not vectorise well.

Each function below has two forms: Python runs its body, and kernels get SIMD instructions. Arrays
are one-dimensional and contiguous, and nothing checks bounds. A vector has the type of the array it
came from; `splat` and `exp` are for float32 alone.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from partwise.runtime.arrays import Array, Floats

LANES = 8
# `exp` gives 0 below this, which keeps products clear of slow subnormal numbers.
LEAST_EXPONENT = -69.0

Function = TypeVar("Function", bound=Callable[..., Any])

_INT32 = ir.IntType(32)
_INTEGERS = ir.VectorType(_INT32, LANES)


def padded(width: int) -> int:
    """The length of a row of `width` values, in whole vectors."""
    return -(-width // LANES) * LANES


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"partwise.{dtype}x8")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


register_model(_VectorType)(_VectorModel)


def _instruction(
    result: Callable[[Any], Any], emit: Callable[..., Any]
) -> Callable[[Function], Function]:
    """`result` gives the type of the result from that of the first argument."""

    def register(python_version: Function) -> Function:
        def typer(first: Any, second: Any = None, third: Any = None) -> Any:
            return result(first)

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value = emit(context, builder, signature.args, args)
            return context.get_dummy_value() if value is None else value

        type_callable(python_version)(lambda context: typer)
        lower_builtin(python_version, types.VarArg(types.Any))(lower)
        return python_version

    return register


_gives_vector = partial(_instruction, lambda first: _VectorType(first.dtype))
_gives_number = partial(_instruction, lambda first: first.dtype)
_gives_nothing = partial(_instruction, lambda first: types.none)


def _address(context: Any, builder: Any, kinds: Any, args: Any, pointee: Any) -> Any:
    data = context.make_array(kinds[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], kinds[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), pointee.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for distance in (4, 2, 1):
        order = _INTEGERS([lane ^ distance for lane in range(LANES)])
        vector = combine(vector, builder.shuffle_vector(vector, vector, order))
    return builder.extract_element(vector, _INT32(0))


def _emit_load(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    register = ir.VectorType(context.get_value_type(kinds[0].dtype), LANES)
    return builder.load(_address(context, builder, kinds, args, register), align=4, typ=register)


def _emit_store(context: Any, builder: Any, kinds: Any, args: Any) -> None:
    builder.store(args[2], _address(context, builder, kinds, args, args[2].type), align=4)


def _emit_splat(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    return _spread(builder, context.cast(builder, args[0], kinds[0], types.float32))


def _emit_broadcast(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    element = context.get_value_type(kinds[0].dtype)
    address = _address(context, builder, kinds, args, element)
    return _spread(builder, builder.load(address, typ=element))


def _emit_exp(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    """exp(x) = 2ⁿ × exp(r), where n is the integer nearest x / ln 2. r is small enough for
    Taylor's series, and 2ⁿ is made by writing n into the exponent of a float.
    """
    (power,) = args

    def constant(value: float) -> Any:
        return power.type([value] * LANES)

    bounded = _larger(builder, power, constant(LEAST_EXPONENT))
    biased = builder.fadd(builder.fmul(bounded, constant(1 / math.log(2))), constant(127.5))
    exponent = builder.fptosi(biased, _INTEGERS)
    whole = builder.fsub(builder.sitofp(exponent, power.type), constant(127))
    rest = builder.fsub(bounded, builder.fmul(whole, constant(math.log(2))))
    series = constant(1 / math.factorial(6))
    for term in range(5, -1, -1):
        series = builder.fadd(builder.fmul(series, rest), constant(1 / math.factorial(term)))
    scale = builder.bitcast(builder.shl(exponent, _INTEGERS([23] * LANES)), power.type)
    in_range = builder.fcmp_ordered(">", power, constant(LEAST_EXPONENT))
    return builder.select(in_range, builder.fmul(series, scale), constant(0))


def _emit_prefetch(context: Any, builder: Any, kinds: Any, args: Any) -> None:
    address = _address(context, builder, kinds, args, ir.IntType(8))
    shape = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    for_reading, keep_cached, is_data = _INT32(0), _INT32(3), _INT32(1)
    builder.call(function, [address, for_reading, keep_cached, is_data])


@_gives_vector(_emit_load)
def load(array: Array, start: int) -> Array:
    return array[start : start + LANES].copy()


@_gives_nothing(_emit_store)
def store(array: Array, start: int, vector: Array) -> None:
    array[start : start + LANES] = vector


@_instruction(lambda first: _VectorType(types.float32), _emit_splat)
def splat(value: float) -> Floats:
    return np.full(LANES, value, np.float32)


@_gives_vector(_emit_broadcast)
def broadcast(array: Array, index: int) -> Array:
    return np.full(LANES, array[index])


@_gives_vector(lambda context, builder, kinds, args: builder.fadd(*args))
def add(left: Array, right: Array) -> Array:
    return np.asarray(left + right)


@_gives_vector(lambda context, builder, kinds, args: builder.fmul(*args))
def multiply(left: Array, right: Array) -> Array:
    return np.asarray(left * right)


@_gives_vector(lambda context, builder, kinds, args: _larger(builder, *args))
def maximum(left: Array, right: Array) -> Array:
    return np.asarray(np.maximum(left, right))


@_gives_vector(_emit_exp)
def exp(vector: Floats) -> Floats:
    """For values of at most 0."""
    return np.where(vector > LEAST_EXPONENT, np.exp(vector), np.float32(0))


@_gives_number(lambda context, builder, kinds, args: _fold(builder, args[0], builder.fadd))
def lane_sum(vector: Array) -> float:
    return float(vector.sum())


@_gives_number(lambda _, builder, kinds, args: _fold(builder, args[0], partial(_larger, builder)))
def lane_max(vector: Array) -> float:
    return float(vector.max())


@_gives_nothing(_emit_prefetch)
def prefetch(array: Array, index: int) -> None:
    """Start to bring `array[index]` into the cache."""
