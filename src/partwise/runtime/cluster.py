"""Shards on the workers of a Dask cluster.

Everything that a worker has is the result of a task, never scattered data, so the scheduler can
recompute it on another worker. Training therefore survives the loss of a worker.
"""

import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, missing_extra
from partwise.runtime.stamp import source_stamp

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS, _NO_WORKER_SECONDS = 5, 60


@dataclass(frozen=True)
class Cluster:
    client: Any
    workers: int
    held: Sequence[Any] = ()

    def hold(self, recipes: Sequence[Callable[[], Any]]) -> "Cluster":
        addresses = sorted(self.client.nthreads()) or [None]
        held = [
            self._submit(partial(_Resident, recipe), workers=addresses[at % len(addresses)])
            for at, recipe in enumerate(recipes)
        ]
        return replace(self, held=held)

    def map(self, function: Callable[..., Result], *common: Any) -> Iterator[Result]:
        """Run each call on its shard's worker, even if the weights are the larger to send."""
        call, homes = (
            self._submit(partial(_bound, function, common)),
            self.client.who_has(self.held),
        )
        futures = deque(
            self._submit(_apply, call, shard, workers=min(homes.get(shard.key, ()), default=None))
            for shard in self.held
        )
        while futures:
            yield self._awaited(futures.popleft())

    def each(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Any]:
        from distributed import KilledWorker

        futures = deque(self._submit(partial(function, item)) for item in items)
        while futures:  # A worker keeps a result for as long as its future is held here.
            try:
                yield self._awaited(futures.popleft())
            except PartwiseError as error:
                if not isinstance(error.__cause__, KilledWorker):
                    raise
                yield None

    def _submit(self, *task: Any, workers: str | None = None) -> Any:
        place = {"workers": [workers], "allow_other_workers": True} if workers else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Weights are large.
            return self.client.submit(_checked, source_stamp(), *task, pure=False, **place)

    def _awaited(self, future: Any) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        worker_seen_at = time.monotonic()
        while time.monotonic() - worker_seen_at < _NO_WORKER_SECONDS:
            try:
                try:
                    return future.result(timeout=_CONNECT_SECONDS)
                except TimeoutError:
                    worker_seen_at = time.monotonic() if self.client.nthreads() else worker_seen_at
            except (CancelledError, KilledWorker, OSError) as error:
                raise PartwiseError(f"the cluster failed: {error}") from error
        raise PartwiseError(f"the cluster has had no worker for {_NO_WORKER_SECONDS} s; start one")


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """Connect to a scheduler's address, or use a `distributed.Client`, which is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("a cluster", "dask") from None
    if not isinstance(scheduler, Client) and not (scheduler and isinstance(scheduler, str)):
        raise PartwiseError(f"scheduler must be an address or a Client; got {scheduler!r:.60}")
    with ExitStack() as stack:
        try:
            client = scheduler
            if isinstance(scheduler, str):
                opened = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                client = stack.enter_context(opened)
        except (OSError, ValueError, RuntimeError) as error:
            raise PartwiseError(f"cannot reach a scheduler at {scheduler}: {error}") from None
        if not client.nthreads():  # An adaptive cluster starts a worker only once it has a task.
            progress.say("Waiting for a worker.")
            Cluster(client, 0)._awaited(client.submit(int, pure=False))
        stamps = client.run(_stamp_reader())
        for address, stamp in stamps.items():
            if stamp != source_stamp():
                raise PartwiseError(
                    f"the worker {address} has {'another version of' if stamp else 'no'} partwise; "
                    "install the same source there as here"
                )
        progress.say(f"Connected to {len(stamps)} workers.")
        yield Cluster(client, max(len(stamps), 1))


class _Resident:
    """A shard that reports its size to Dask, which cannot measure data held in closures."""

    def __init__(self, recipe: Callable[[], Any]) -> None:
        import cloudpickle

        self.shard, arrays = recipe(), list[Any]()
        rest = cloudpickle.dumps(self.shard, 5, buffer_callback=arrays.append)
        self._size = len(rest) + sum(memoryview(each).nbytes for each in arrays)

    def __sizeof__(self) -> int:
        return self._size


def _checked(stamp: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Check the worker's source before each task, since a worker may join after the first check."""
    if stamp != source_stamp():
        raise PartwiseError(
            "a new worker has another version of partwise; install the same source there"
        )
    return function(*arguments)


def _bound(function: Callable[..., Any], common: tuple[Any, ...]) -> Callable[[Any], Any]:
    return lambda shard: function(shard, *common)


def _apply(call: Callable[[Any], Any], resident: _Resident) -> Any:
    return call(resident.shard)


def _stamp_reader() -> Callable[[], str | None]:
    # An inner function is pickled by value, so it runs on a worker that lacks this module.
    def stamp() -> str | None:
        try:
            from partwise.runtime import stamp
        except ImportError as error:
            return None if error.name == "partwise" and not error.path else "older"
        return stamp.source_stamp()

    return stamp
