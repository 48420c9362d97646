"""A map for work that is partly Python, which threads cannot share: other processes help.

They take seconds to start, so this process works on meanwhile, and never waits for one. A helper
ends when its pipe closes, so none outlives us, however we end.
"""

import pickle
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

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
            # What fails there is done again here, where it raises its own error.
            answer = helper.ask(item) if helper else None
            return function(item) if answer is None else answer[0]
        finally:
            idle.put(helper)

    try:
        for result in ordered_map(apply, items, n_jobs):
            # One more for each result, so that a short input starts few, and the code is compiled.
            if len(helpers) < thread_count(n_jobs) - 1:
                helpers.append(_Helper(function, idle.put))
            yield result
    finally:
        for helper in helpers:
            helper.stop()


class _Helper:
    def __init__(self, function: Callable[..., Any], when_ready: Callable[[Any], None]) -> None:
        program = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
        self._process = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

        def prepare() -> None:
            if self.ask(function):
                when_ready(self)

        threading.Thread(target=prepare, daemon=True).start()

    def ask(self, question: Any) -> tuple[Any] | None:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(question, self._process.stdin, 5)
            self._process.stdin.flush()
            answer, doubts = pickle.load(self._process.stdout)
        except _PIPE_FAILURES:
            return None
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=1)
        return (answer,)

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def serve() -> None:
    source, sink, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    function, reply = pickle.load(source), (None, list[Warning | str]())
    while True:
        pickle.dump(reply, sink, 5)
        sink.flush()
        with warnings.catch_warnings(record=True) as doubts:
            reply = function(pickle.load(source)), [doubt.message for doubt in doubts]
