"""A cache of values computed for words, since a few frequent words make up most of any text."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

# About the vocabulary of a novel or two. A full memo is emptied, so its memory is bounded.
_MOST = 30_000


class Memo(Generic[Key, Value]):
    """Like `lru_cache`, for a function that takes many keys at once. Threads may share it."""

    def __init__(self) -> None:
        self._known: dict[Key, Value] = {}

    def of(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]
    ) -> list[Value]:
        known = self._known
        if missing := [key for key in keys if key not in known]:
            known.update(zip(missing, compute(missing), strict=True))
            if len(known) > _MOST:
                self._known = {}
        return list(map(known.__getitem__, keys))

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()
