"""Features as python-crfsuite and sklearn-crfsuite take them: a dict or a list for each token."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from partwise.features.attributes import Attributes, FeatureError, valued
from partwise.runtime.arrays import Array, Ints, offsets_of, owners_of
from partwise.runtime.hashing import hash_joined, hash_text

_SCALARS = frozenset([str, float, int, bool])


class _Vector(NamedTuple):
    """Numbers that the item with the number `item` holds under one name."""

    item: int
    name: str
    values: Array


def dict_attributes(items: Sequence[Any]) -> Attributes:
    """`{"a": "b"}`, `{"a": ["b"]}`, `{"a": {"b": 1}}` and `["a:b"]` all give the feature a:b.

    A vector gives a feature for each component: `{"a": [0.5, 2]}` is `{"a:0": 0.5, "a:1": 2}`.
    """
    with suppress(TypeError):  # Most features are flat dicts, and those need no walk in Python.
        return _from_pairs(items)
    rest, vectors = _split(items)
    return _with_vectors(dict_attributes(rest), vectors) if vectors else _from_nested(items)


def dict_names(sentences: Iterable[Iterable[Any]]) -> tuple[list[str], Ints]:
    """Each sentence's distinct features, with its number. A key is the hash of such a name."""
    each = [distinct_names(list(sentence)) for sentence in sentences]
    return list(chain(*each)), owners_of(list(map(len, each)))


def distinct_names(items: Sequence[Any]) -> list[str]:
    """The features of some items in order of arrival, with the components of vectors last."""
    rest, vectors = _split(items)
    with suppress(TypeError):  # In flat dicts, each distinct pair needs to be named only once.
        rest = [dict([pair]) for pair in dict.fromkeys(chain.from_iterable(map(dict.items, rest)))]
    names = (name for item in rest for name, _ in _flatten("", item))
    shapes = dict.fromkeys((each.name, len(each.values)) for each in vectors)
    return list(dict.fromkeys(chain(names, *(_components(*shape) for shape in shapes))))


def _from_pairs(items: Sequence[Any]) -> Attributes:
    starts = offsets_of(np.fromiter(map(len, items), np.int64, len(items)))
    names: list[Any] = list(chain.from_iterable(map(dict.keys, items)))
    values: list[Any] = list(chain.from_iterable(map(dict.values, items)))
    numbers, is_text = np.ones(len(values)), np.ones(len(values), np.bool_)
    with suppress(TypeError):  # It is quickest if all values are strings.
        return valued(starts, hash_joined(names, ":", values, is_text), numbers)
    is_text = np.frombuffer(bytearray(map(isinstance, values, repeat(str))), np.bool_)
    others = list(compress(values, (~is_text).tobytes()))
    for example in dict(zip(map(type, others), others, strict=True)).values():
        _number(example)
    numbers[~is_text] = np.fromiter(map(float, others), float, len(others))
    values = list(compress(values, is_text.tobytes()))
    return valued(starts, hash_joined(names, ":", values, is_text), numbers)


def _from_nested(items: Sequence[Any]) -> Attributes:
    flat = []
    for number, item in enumerate(items):
        try:
            flat.append(_summed(_flatten("", item)))
        except (TypeError, RecursionError) as error:
            raise FeatureError(number, str(error)) from None
    return _from_pairs(flat)


def _split(items: Sequence[Any]) -> tuple[list[Any], list[_Vector]]:
    """The items without their vectors, and the vectors, whose components Python never visits."""
    rest: list[Any] = []
    vectors: list[_Vector] = []

    def without_vectors(prefix: str, item: Any) -> Any:
        if not isinstance(item, Mapping) or _SCALARS.issuperset(map(type, item.values())):
            return item
        kept = dict(item)
        for name, value in item.items():
            if type(value) in _SCALARS:
                continue
            if _is_vector(value):
                vectors.append(_Vector(len(rest), prefix + _text(name), _numbers(kept.pop(name))))
            else:
                kept[name] = without_vectors(f"{prefix}{_text(name)}:", value)
        return kept

    try:
        for item in items:
            rest.append(without_vectors("", item))
    except (TypeError, RecursionError) as error:
        raise FeatureError(len(rest), str(error)) from None
    return rest, vectors


def _is_vector(value: object) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and not isinstance(value[0], str | bytes)
    return isinstance(value, np.ndarray)


def _numbers(vector: Any) -> Array:
    with suppress(ValueError):  # NumPy refuses lists of uneven depth.
        if (values := np.asarray(vector)).ndim == 1 and values.dtype.kind in "biuf":
            return values
    raise TypeError(
        f"a vector must hold only numbers, in one dimension; flatten it, or give categories as a "
        f"list of strings; got {vector!r:.60}"
    )


def _components(name: str, size: int) -> list[str]:
    return [f"{name}:{at}" for at in range(size)]


def _with_vectors(rest: Attributes, vectors: Sequence[_Vector]) -> Attributes:
    """Each item's other features, and after them the components of its vectors."""
    shapes = [(each.name, len(each.values)) for each in vectors]
    hashes = {shape: hash_text(_components(*shape)) for shape in set(shapes)}
    sizes = np.zeros((len(rest.starts) - 1, 2), np.int64)
    sizes[:, 0] = np.diff(rest.starts)
    np.add.at(sizes[:, 1], [each.item for each in vectors], [size for _, size in shapes])
    is_component = np.repeat(np.tile([False, True], len(sizes)), sizes.reshape(-1))
    keys, values = np.empty(len(is_component), np.uint64), np.empty(len(is_component))
    keys[~is_component], values[~is_component] = rest.keys, rest.values
    keys[is_component] = np.concatenate([hashes[shape] for shape in shapes])
    values[is_component] = np.concatenate([each.values for each in vectors])
    return valued(offsets_of(sizes.sum(axis=1)), keys, values)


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
            "a feature's value must be a string, number, boolean, dict, list or NumPy vector; "
            f"got {value!r:.60}"
        )
    return float(value)
