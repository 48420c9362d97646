"""The one way partwise compiles a function, and the pitfalls of Numba that it avoids.

- Its cache goes stale and can be damaged; `kernel_cache` replaces it.
- With no writable cache folder, Numba raises at import. We read any cache that is there.
- Full `fastmath` assumes there are no infinities, and masks are minus infinity.
- Numba's fast dispatch knows a named tuple by its name alone, so a class redefined in a notebook
  would run old code. `call_exactly` dispatches on the class itself.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from inspect import isfunction
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event, types
from numba.core.typing import templates
from numba.extending import lower_builtin, overload, register_jitable

from partwise.runtime import progress
from partwise.runtime.stamp import is_ours

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_OPTIONS = {"nogil": True, "fastmath": {"nsz", "arcp", "contract"}, "error_model": "numpy"}
_METHODS: dict[object, type] = {}


def kernel(function: Function) -> Function:
    """Compile a function that works in its callers' buffers and allocates nothing.

    It runs without Numba's reference counting, which would cost more than many kernels do.
    """
    return _compile(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """Compile a function that allocates arrays."""
    return _compile(function, _nrt=True)


def subroutine(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels need to call. Python runs it as written.

    It gets no Python entry point and no cache file, which saves most of its compile time.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def guarded(function: Function) -> Function:
    """Like `subroutine`, with reference counting, for arrays that it or users' code allocates."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def compiled_methods(cls: Class) -> Class:
    """Let kernels call the methods of a `NamedTuple` class. Each is compiled when first needed."""
    for member in vars(cls).values():
        if isfunction(member) and member.__module__ == cls.__module__:
            _register_method(member, guarded=not is_ours(member))
    return cls


def guarded_methods(cls: Class) -> Class:
    """Like `compiled_methods`, for users' code: it may allocate and inherit, and checks bounds."""
    for name in dir(cls):
        if isfunction(member := getattr(cls, name)) and member not in _METHODS:
            _register_method(member, guarded=True)
    return cls


def compiled_for_each_name(
    make: Callable[[str], Callable[..., Any]],
) -> Callable[[Function], Function]:
    """In kernels, a call with a literal name and then up to four integers runs `make(name)`."""

    def typer(name, a=0, b=0, c=0, d=0):  # type: ignore[no-untyped-def]
        whole = types.Integer | types.Boolean | types.Omitted | int
        if isinstance(name, types.StringLiteral) and all(
            isinstance(v, whole) for v in (a, b, c, d)
        ):
            return make(name.literal_value)
        return None

    def register(function: Function) -> Function:
        overload(function, prefer_literal=True, jit_options=_OPTIONS)(typer)
        return function

    return register


class CompileError(Exception):
    """Numba cannot compile a user's code. The message says why, in a line."""


def compiled_for(dispatcher: Any, signature: Any) -> None:
    """Compile a user's code for one signature."""
    try:
        dispatcher.compile(signature)
    except Exception as error:  # Numba's failures have no common class.
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        lines = [line for line in text.splitlines() if line.strip() and "pipeline" not in line]
        detail = [line.strip() for line in lines if line.lstrip().startswith(">>>")]
        place = re.findall(r'File "(.*)", line ([0-9]+)', text)
        where = "".join(f" ({file}, line {line})" for file, line in place[:1])
        raise CompileError(" ".join([*lines[:1], *detail[:1]]).strip() + where) from None


def why_not_compiled(method: Callable[..., Any], arguments: tuple[Any, ...]) -> str | None:
    try:
        compiled_for(numba.njit(method), tuple(map(numba.typeof, arguments)))
    except CompileError as error:
        return str(error)
    return None


def can_keep() -> bool:
    """Whether compiled code can be written to a cache."""
    cache = getattr(_compile(can_keep), "_cache", None)
    return bool(getattr(cache, "is_writable", False))


def as_python(function: Function) -> Function:
    return cast(Function, getattr(function, "py_func", function))


def call_exactly(
    function: Callable[Parameters, Result], *args: Parameters.args, **_: Parameters.kwargs
) -> Result:
    """Call a kernel that is generic over classes, compiled for just the classes given."""
    if not numba.config.DISABLE_JIT and _holds_foreign_class(args):
        function = cast(Any, function).compile(tuple(map(numba.typeof, args)))
    return cast(Callable[..., Result], function)(*args)


def _compile(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(function, no_cfunc_wrapper=True, **_OPTIONS, **options)
    dispatcher.is_our_kernel = is_ours(function)
    if not numba.config.DISABLE_JIT:
        # Numba may have changed its private names.
        with suppress(RuntimeError, ImportError, AttributeError, TypeError):
            from partwise.runtime.kernel_cache import PackageCache

            dispatcher._cache = PackageCache(function)
    return cast(Function, dispatcher)


def _register_method(method: Callable[..., Any], guarded: bool) -> None:
    """Let kernels call one method of one named tuple class.

    Numba's `overload_method` would claim the name in every named tuple, fields included, and
    compile a forwarding function for each call.
    """
    register_jitable(_nrt=guarded, boundscheck=guarded, forceinline=True, **_OPTIONS)(method)

    class Call(templates.AbstractTemplate):  # type: ignore[misc]
        key = (types.BaseNamedTuple, method)

        def generic(self, args: Any, keywords: Any) -> Any:
            function = self.context.resolve_value_type(method)
            return function.get_call_type(self.context, (self.this, *args), keywords).as_method()

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function = context.typing_context.resolve_value_type(method)
        signature = function.get_call_type(context.typing_context, signature.args, {})
        call = context.get_function(function, signature)
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, args)

    lower_builtin(Call.key, types.VarArg(types.Any))(lower)
    _METHODS[method] = Call


@templates.infer_getattr
class _BoundMethods(templates.AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, receiver: Any, name: str) -> Any:
        method = getattr(receiver.instance_class, name, None)
        return types.BoundFunction(_METHODS[method], receiver) if method in _METHODS else None


def _holds_foreign_class(values: tuple[Any, ...]) -> bool:
    tuples = [values]
    for each in tuples:
        if type(each) is not tuple and not is_ours(type(each)):
            return True
        tuples += filter(tuple.__instancecheck__, each)
    return False


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and getattr(started.data["dispatcher"], "is_our_kernel", False):
            self.given = True
            outcome = "is kept" if can_keep() else "cannot be kept until you set NUMBA_CACHE_DIR"
            progress.notice(
                f"Compiling for this machine. It takes up to a minute, and the result {outcome}."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
