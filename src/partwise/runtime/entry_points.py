"""Calling a user's compiled code by its address, from kernels that know nothing of its types.

Numba would compile a kernel anew for each class that it is given, and cannot cache that. Through
an address, the kernel is compiled once, and only the user's own methods in each process.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from partwise.runtime.arrays import Array
from partwise.runtime.jit import compiled_for

# Every entry point takes six integers, some of which are addresses, and returns a number.
_SIGNATURE = types.float64(*[types.int64] * 6)


class EntryPoint(NamedTuple):
    """The code at `address` lives as long as `owner` does."""

    address: int
    owner: Any

    @staticmethod
    def of(function: Callable[..., float]) -> "EntryPoint":
        """Raises `CompileError` if Numba cannot compile the function."""
        owner = numba.njit(function, no_cfunc_wrapper=True, boundscheck=True)
        compiled_for(owner, _SIGNATURE)
        result = owner.overloads[_SIGNATURE.args]
        return EntryPoint(
            result.library.get_pointer_to_function(result.fndesc.llvm_func_name), owner
        )


@intrinsic
def call_at(_, address, a, b, c, d, e, f):  # type: ignore[no-untyped-def]
    """Call an entry point. An exception that it raises reaches the kernel's caller."""

    def generate(context, builder, signature, values):  # type: ignore[no-untyped-def]
        convention, (result, kinds) = context.call_conv, (_SIGNATURE.return_type, _SIGNATURE.args)
        kind = convention.get_function_type(result, kinds).as_pointer()
        function = builder.inttoptr(values[0], kind)
        status, value = convention.call_function(builder, function, result, kinds, values[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    return types.float64(types.int64, *_SIGNATURE.args), generate


@intrinsic
def pointer_to(_, address):  # type: ignore[no-untyped-def]
    """An address as `numba.carray` takes it."""

    def generate(context, builder, signature, values):  # type: ignore[no-untyped-def]
        return builder.inttoptr(values[0], cgutils.voidptr_t)

    return types.voidptr(types.int64), generate


class Records:
    """Named tuples of numbers and arrays, each in a row that compiled code finds by its address.

    A number stands in its row. Of an array, the row has the address, the shape and the strides.
    """

    def __init__(self, columns: Sequence[Array | list[Array]]) -> None:
        """A column is an array of numbers, or a list of C-ordered arrays of one type and rank."""
        self._columns = columns  # The rows point into these.
        cells = [
            np.array([(each.ctypes.data, *each.shape, *each.strides) for each in column], np.int64)
            if isinstance(column, list)
            else column
            for column in columns
        ]
        fields = [(str(at), each.dtype, each.shape[1:]) for at, each in enumerate(cells)]
        self.rows = np.zeros(len(cells[0]) if cells else 0, np.dtype(fields, align=True))
        for at, each in enumerate(cells):
            self.rows[str(at)] = each
        self.kinds = tuple(map(_kind_of, columns))

    def reader(self, cls: type) -> Any:
        """A function for compiled code, from a row's address to an instance of `cls`."""
        kinds, row = self.kinds, self.rows.dtype
        offsets = [each[1] for each in (row.fields or {}).values()]
        made = types.BaseTuple.from_types(kinds, cls) if kinds else types.NamedTuple((), cls)

        def generate(context, builder, signature, values):  # type: ignore[no-untyped-def]
            def load(kind: Any, offset: int) -> Any:
                address = builder.add(values[0], values[0].type(offset))
                pointer = builder.inttoptr(address, context.get_data_type(kind).as_pointer())
                return context.unpack_value(builder, kind, pointer)

            def field(kind: Any, offset: int) -> Any:
                if not isinstance(kind, types.Array):
                    return load(kind, offset)
                data, *sizes = (load(types.int64, offset + 8 * n) for n in range(1 + 2 * kind.ndim))
                array, item = (
                    context.make_array(kind)(context, builder),
                    context.get_data_type(kind.dtype),
                )
                pointer, size = (
                    builder.inttoptr(data, item.as_pointer()),
                    context.get_abi_sizeof(item),
                )
                populate_array(array, pointer, sizes[: kind.ndim], sizes[kind.ndim :], size, None)
                return array._getvalue()

            found = list(map(field, kinds, offsets))
            return context.make_tuple(builder, made, found)

        return intrinsic(lambda _, address: (made(types.int64), generate))


def _kind_of(column: Array | list[Array]) -> Any:
    if not isinstance(column, list):
        return numba.from_dtype(column.dtype)
    is_writable = all(each.flags.writeable for each in column)
    return types.Array(numba.from_dtype(column[0].dtype), column[0].ndim, "C", not is_writable)
