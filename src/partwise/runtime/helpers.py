"""Work in helper processes, for Python code that holds the GIL.

Helpers take seconds to start, so this process also works on the items and never waits for one to be
ready. A helper exits when its pipe closes, so none outlives this process, even if it is killed.
`ProcessPoolExecutor` is no faster, and leaves its workers running in that case.
"""

import operator
import pickle
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self, TypeVar, cast

from partwise.runtime.errors import warn
from partwise.runtime.threads import ordered_map, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_PIPE_FAILURES = (OSError, EOFError, ValueError, pickle.UnpicklingError)


def helped_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> Iterator[Result]:
    """Like `map`. The function, the items and the results must pickle."""
    idle: SimpleQueue[_Helper | None] = SimpleQueue()
    helpers: list[_Helper] = []
    idle.put(None)  # This process.

    def apply(item: Item) -> Result:
        helper = idle.get()
        try:
            # An item that fails in a helper is run again here, so that its error is raised.
            answer = helper.ask(item) if helper else None
            return function(item) if answer is None else answer[0]
        finally:
            idle.put(helper)

    try:
        for result in ordered_map(apply, items, n_jobs):
            # Start one helper per result: a short input starts few, and they find compiled code.
            if len(helpers) < thread_count(n_jobs) - 1:
                helpers.append(_Helper().preparing(function, idle.put))
            yield result
        for failure in filter(None, map(_Helper.failure, helpers)):
            warn(f"a helper process failed, so its share was done here, more slowly: {failure}")
    finally:
        for helper in helpers:
            helper.stop()


def in_helper(function: Callable[[], Result]) -> Result:
    """Call a function in another process. If it fails there, it is called here."""
    helper = _Helper()
    try:
        answer = helper.ask(operator.call) and helper.ask(function)
    finally:
        helper.stop()
    return cast(Result, answer[0]) if answer else function()


class _Helper:
    """The first thing that it is asked is the function to apply to all that follow."""

    def __init__(self) -> None:
        program = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
        self._failed = False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )

    def preparing(self, function: Callable[..., Any], when_ready: Callable[[Any], None]) -> Self:
        def prepare() -> None:
            if self.ask(function):
                when_ready(self)

        threading.Thread(target=prepare, daemon=True).start()
        return self

    def ask(self, question: Any) -> tuple[Any] | None:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(question, self._process.stdin, 5)
            self._process.stdin.flush()
            answer, caught = pickle.load(self._process.stdout)
        except _PIPE_FAILURES:
            self._failed = True
            return None
        for warning in caught:
            warnings.warn(warning, stacklevel=1)
        return (answer,)

    def failure(self) -> str | None:
        """If the helper failed, the last line of its standard error."""
        if not self._failed:
            return None
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").splitlines()
        return lines[-1] if lines else "it was stopped, perhaps for lack of memory"

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._errors, self._process:
            pass


def serve() -> None:
    source, sink, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    function, reply = pickle.load(source), (None, list[Warning | str]())
    while True:
        pickle.dump(reply, sink, 5)
        sink.flush()
        with warnings.catch_warnings(record=True) as caught:
            reply = function(pickle.load(source)), [warning.message for warning in caught]
