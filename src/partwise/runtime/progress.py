"""Messages and progress bars on standard error, shown only inside `shown()`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from partwise.runtime.printable import printable
from partwise.runtime.threads import ordered_map

Item = TypeVar("Item")
Result = TypeVar("Result")

_shown = ContextVar("shown", default=False)
_has_bar = ContextVar("barred", default=False)


@contextmanager
def shown(wanted: bool = True) -> Iterator[None]:
    token = _shown.set(wanted or _shown.get())
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def hidden(wanted: bool = True) -> Iterator[None]:
    """Hide progress, as for many small runs whose messages would only repeat."""
    token = _shown.set(_shown.get() and not wanted)
    try:
        yield
    finally:
        _shown.reset(token)


def is_shown() -> bool:
    return _shown.get()


def notice(message: str) -> None:
    """Say something whether or not progress was asked for."""
    print(printable(message), file=sys.stderr, flush=True)


def say(message: str) -> None:
    if _shown.get():
        notice(message)


@contextmanager
def bar(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. Only a terminal gets one, and only the outermost."""
    if _has_bar.get() or not (_shown.get() and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(description, total=total)
        token = _has_bar.set(True)
        try:
            yield lambda amount: display.advance(task, amount)
        finally:
            _has_bar.reset(token)


def mapped(
    description: str, function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None
) -> Iterator[Result]:
    """`ordered_map` with a progress bar. A single item is run without threads or a bar."""
    if len(items) == 1:
        yield function(items[0])
        return
    with bar(description, len(items)) as advance:
        for result in ordered_map(function, items, n_jobs):
            advance(1)
            yield result
