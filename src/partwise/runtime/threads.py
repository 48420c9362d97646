"""Work on several cores, with results that do not depend on how many."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from typing import TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(n_jobs: int | None) -> int:
    """`None` and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + (n_jobs or -1))


def serial_blas() -> AbstractContextManager[object]:
    """Limit BLAS to one thread. More would compete with ours, and sum in an order that varies."""
    from threadpoolctl import threadpool_limits

    return cast(AbstractContextManager[object], threadpool_limits(1, "blas"))


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> Iterator[Result]:
    """Like `map`, on threads. It runs only a little ahead of its reader, so memory stays flat."""
    threads = 1 if isinstance(items, Sized) and len(items) < 2 else thread_count(n_jobs)
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def meanwhile(function: Callable[[], Result], n_jobs: int | None) -> Callable[[], Result]:
    """Start work on another thread, and return a function that waits for its result.

    With one job, the work is done when the result is first asked for.
    """
    context = copy_context()
    if thread_count(n_jobs) == 1:
        return cache(lambda: context.run(function))
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(context.run(function))
        except BaseException as error:
            future.set_exception(error)

    # An executor would make an error or Ctrl-C in the caller wait for this work to end.
    threading.Thread(target=work, daemon=True).start()
    return future.result
