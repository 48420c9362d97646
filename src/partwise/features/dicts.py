"""Features as python-crfsuite and sklearn-crfsuite take them: a dict or a list for each token."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count
from numbers import Real
from typing import Any

import numpy as np

from partwise.features.attributes import Attributes, FeatureError, valued
from partwise.runtime.arrays import Ints, offsets_of
from partwise.runtime.hashing import hash_text


def dict_attributes(items: Sequence[Any]) -> Attributes:
    """`{"a": "b"}`, `{"a": ["b"]}`, `{"a": {"b": 1}}` and `["a:b"]` all give the feature a:b."""
    with suppress(TypeError):  # Most features are flat dicts, and those need no walk in Python.
        return _from_pairs(items)
    flat = []
    for number, item in enumerate(items):
        try:
            flat.append(_summed(_flatten("", item)))
        except (TypeError, RecursionError) as error:
            raise FeatureError(number, str(error)) from None
    return _from_pairs(flat)


def dict_names(sentences: Iterable[Iterable[Any]]) -> tuple[list[str], Ints]:
    """Each sentence's distinct features, with its number. A key is the hash of such a name."""
    each = [dict.fromkeys(name for item in s for name, _ in _flatten("", item)) for s in sentences]
    return list(chain(*each)), np.repeat(np.arange(len(each)), list(map(len, each)))


def _from_pairs(items: Sequence[Any]) -> Attributes:
    starts = offsets_of(np.fromiter(map(len, items), np.int64, len(items)))
    distinct: dict[tuple[Any, Any], int] = defaultdict(count().__next__)
    pairs = chain.from_iterable(map(dict.items, items))
    codes = np.fromiter(map(distinct.__getitem__, pairs), np.int64, starts[-1])
    names = [name + ":" + value if isinstance(value, str) else name for name, value in distinct]
    values = [1.0 if isinstance(value, str) else _number(value) for _, value in distinct]
    return valued(starts, hash_text(names)[codes], np.array(values)[codes])


def _summed(features: Iterator[tuple[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for name, value in features:
        sums[name] = sums.get(name, 0.0) + value
    return sums


def _flatten(prefix: str, item: Any) -> Iterator[tuple[str, float]]:
    if isinstance(item, Mapping):
        for name, value in item.items():
            if isinstance(value, str | bytes):
                yield f"{prefix}{_text(name)}:{_text(value)}", 1.0
            elif isinstance(value, Mapping | list | tuple | set | frozenset):
                yield from _flatten(f"{prefix}{_text(name)}:", value)
            else:
                yield prefix + _text(name), _number(value)
    elif isinstance(item, list | tuple | set | frozenset):
        yield from ((prefix + name, 1.0) for name in sorted(map(_text, item)))
    else:
        raise TypeError(f"expected a dict or a list of features, like the others; got {item!r:.60}")


def _text(name: object) -> str:
    if not isinstance(name, str | bytes):
        raise TypeError(f"the name of a feature must be a string; got {name!r:.60}")
    return name if isinstance(name, str) else name.decode("utf-8", "surrogateescape")


def _number(value: object) -> float:
    if not isinstance(value, float | int | Real | np.bool_):
        raise TypeError(
            f"a feature's value must be a string, number, boolean, dict or list; got {value!r:.60}"
        )
    return float(value)
