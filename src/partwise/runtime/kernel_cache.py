"""Numba's cache of compiled code, made safe for a whole package.

This builds on Numba's private names. If one of them is gone, `jit` runs without a cache.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from inspect import getfile
from typing import Any

from numba.core import caching, config, types
from numba.core.runtime import rtsys

from partwise.runtime.stamp import is_ours, source_stamp

# Numba has renamed these classes, but has kept their order.
_NAMED_FOLDER, _BESIDE_SOURCE, *_ = caching.CompileResultCacheImpl._locator_classes


class _ReadOnly(_BESIDE_SOURCE):  # type: ignore[misc, valid-type]
    """Lets Numba read a filled cache even if no folder is writable."""

    def ensure_cache_path(self) -> None:
        pass


class _Located(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnly)


class PackageCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba stamps a function with its own file only, so a caller would keep a stale callee from
    another file. These are stamped with the whole package.

    Numba reads only the first folder that it can write to. This also reads the read-only ones.
    """

    _impl_class = _Located
    _cache_file: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        if not isinstance(self._cache_file, caching.IndexDataCacheFile):
            raise TypeError("Numba keeps its cache in another way")
        self._cache_file = _StampedFiles(self.cache_path, self._impl.filename_base, source_stamp())
        kinds = [_NAMED_FOLDER] * bool(config.CACHE_DIR)
        places = (kind(function, getfile(function)) for kind in (*kinds, _ReadOnly))
        self._cache_file.others = [
            _StampedFiles(path, self._impl.filename_base, source_stamp())
            for place in places
            if (path := place.get_cache_path()) != self.cache_path
        ]
        self.is_writable = not isinstance(self._impl.locator, _ReadOnly)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load compiled code, and initialise only Numba's memory management, which is all it needs.

        Numba's own method first imports all that it can compile, SciPy included, which takes as
        long as importing Numba did.
        """
        with suppress(Exception):  # A damaged file can fail in any way, and costs a recompile.
            rtsys.initialize(context)
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, data: Any) -> None:
        # A user's class in the shared cache would break later processes that lack its module.
        with suppress(Exception):  # If the disk is full, the next run just compiles again.
            if not _mentions_foreign_class(data.signature.args):
                super().save_overload(signature, data)


class _StampedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Cache files that store their key beside the code, so that a wrong index is detected.

    Numba writes its index before the code, and reuses file names. If a process is killed in
    between, or another writes at the same time, the index points at other code.
    """

    others: Sequence["_StampedFiles"] = ()

    def save(self, key: Any, data: Any) -> None:
        try:
            self.load(key)
        except Exception:  # Saving reads the index first, so a damaged one is emptied.
            self.flush()
        super().save(key, (source_stamp(), key, data))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry and entry[:2] == (source_stamp(), key):
            return entry[2]
        return next(filter(None, (other.load(key) for other in self.others)), None)


def _mentions_foreign_class(signature: Iterable[Any]) -> bool:
    return any(
        (isinstance(kind, types.BaseNamedTuple) and not is_ours(kind.instance_class))
        or (isinstance(kind, types.BaseTuple) and _mentions_foreign_class(kind.types))
        for kind in signature
    )
