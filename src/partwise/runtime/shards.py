"""The one seam for sums over a corpus: a function is mapped over shards, and the caller adds up.

Results come in the shards' order, and how a corpus is cut does not depend on the number of threads.
So neither does any sum.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from partwise.runtime.threads import ordered_map, serial_blas

Result = TypeVar("Result")


class Shards(Protocol):
    def map(self, function: Callable[..., Result], *common: Any) -> Iterator[Result]:
        """`function(shard, *common)` for each shard. It must leave `common` as it is."""


class Backend(Protocol):
    @property
    def workers(self) -> int:
        """The number of other processes. If there are any, recipes must be small, and pickle."""

    def hold(self, recipes: Sequence[Callable[[], Any]]) -> Shards:
        """Make each shard where it will be used, and keep it there."""


@dataclass(frozen=True)
class Threads:
    n_jobs: int | None = 1
    held: Sequence[Any] = ()
    workers = 0

    def hold(self, recipes: Sequence[Callable[[], Any]]) -> Shards:
        return Threads(self.n_jobs if len(recipes) > 1 else 1, [recipe() for recipe in recipes])

    def map(self, function: Callable[..., Result], *common: Any) -> Iterator[Result]:
        return ordered_map(lambda shard: function(shard, *common), self.held, self.n_jobs)


@dataclass(frozen=True)
class Setting:
    """Where sums run, and over how many shards online learners mix their weights."""

    backend: Backend
    mixing: int = 1
    n_jobs: int | None = 1


_setting = ContextVar("setting", default=Setting(Threads()))  # noqa: B039
_encoding: ContextVar[str | None] = ContextVar("encoding", default=None)

current = _setting.get
encoding_of_shared_files = _encoding.get


@contextmanager
def running(n_jobs: int | None, scheduler: Any = None, mixing: int | None = None) -> Iterator[None]:
    with ExitStack() as stack:
        backend: Backend = Threads(n_jobs)
        if scheduler is not None:
            from partwise.runtime.cluster import connected

            backend = stack.enter_context(connected(scheduler))
        stack.enter_context(serial_blas())
        setting = Setting(backend, mixing or backend.workers or 1, n_jobs)
        stack.callback(_setting.reset, _setting.set(setting))
        yield


@contextmanager
def sharing_files(encoding: str) -> Iterator[None]:
    """Promise that corpora are just as their files have them, so that workers may read those."""
    token = _encoding.set(encoding)
    try:
        yield
    finally:
        _encoding.reset(token)
