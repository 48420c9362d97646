"""All sums over a corpus go through here: a function is mapped over shards, and the caller adds.

Results come in the shards' order, and how a corpus is cut does not depend on the number of threads.
So sums are the same on any number of threads.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol, TypeVar

from partwise.runtime.threads import ordered_map, serial_blas

Result = TypeVar("Result")


class Shards(Protocol):
    def map(self, function: Callable[..., Result], *common: Any) -> Iterator[Result]:
        """`function(shard, *common)` for each shard. It must leave `common` as it is."""


class Workers(Protocol):
    @property
    def workers(self) -> int: ...

    def hold(self, recipes: Sequence[Callable[[], Any]]) -> Shards:
        """Make each shard in another process, and keep it there. The recipes must pickle."""

    def each(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like `map`, with None for an item that keeps killing the workers that take it."""


class Threads(NamedTuple):
    n_jobs: int | None
    held: Sequence[Any]

    def map(self, function: Callable[..., Result], *common: Any) -> Iterator[Result]:
        return ordered_map(lambda shard: function(shard, *common), self.held, self.n_jobs)


class Execution(NamedTuple):
    """Where sums run, and the number of shards for online learners' parameter mixing."""

    n_jobs: int | None = 1
    cluster: Workers | None = None
    mixing: int = 1


_ONE_THREAD = Execution()
_setting = ContextVar("setting", default=_ONE_THREAD)

current = _setting.get


@contextmanager
def running(n_jobs: int | None, scheduler: Any = None, mixing: int | None = None) -> Iterator[None]:
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            from partwise.runtime.cluster import connected

            cluster = stack.enter_context(connected(scheduler))
        stack.enter_context(serial_blas())
        setting = Execution(n_jobs, cluster, mixing or (cluster.workers if cluster else 1))
        stack.callback(_setting.reset, _setting.set(setting))
        yield
