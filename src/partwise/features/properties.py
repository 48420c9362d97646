"""Properties of a token that templates can name, such as `word`, `suffix3` or `feats:Case`.

Saved models name these, so a property's meaning never changes. Add a new name instead.
"""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from partwise.data.line_ends import visible
from partwise.data.table import UNKNOWN, Table
from partwise.runtime.arrays import Array, Codes, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import Texts, hash_points
from partwise.runtime.jit import allocating_kernel, kernel
from partwise.runtime.memo import Memo

# What a property takes of a spelling: all, its start, its end, or one character of each run.
_WHOLE, _PREFIX, _SUFFIX, _RUNS = range(4)
_AS_WRITTEN = r"tag|finetag|feats|upos|xpos|class[1-9]|column[1-9][0-9]{0,3}|capitals|listed(_as)?"
# A word's properties are all hashed at once, since each stage of a pipeline reads some of them.
_OF_WORDS = ("form", "word", "shape", *(f"{e}fix{n}" for e in ("pre", "suf") for n in range(1, 10)))
_MEMOS = defaultdict[tuple[str, ...], Memo[str, bytes]](Memo)
_RECENT = deque[tuple[Sequence[str], tuple[str, ...], Keys]](maxlen=16)
_MOST_RECENT_CELLS = 20_000
# Up to this many unused vocabulary entries are quicker to hash than to remove.
_FEW_CELLS = 200


class Property(NamedTuple):
    """A property reads the column of its `role`, and takes a `part` of each cell's `spelling`."""

    role: str
    spelling: str
    part: int = _WHOLE
    size: int = 0


class _CharacterClasses(dict[int, str]):
    def __missing__(self, point: int) -> str:
        category = unicodedata.category(character := chr(point))
        self[point] = {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d"}.get(category, character)
        if category in ("Lo", "Lm", "Mn", "Mc"):  # A script without case is a class of its own.
            self[point] = unicodedata.name(character, "?")[0]
        return self[point]


_CHARACTER_CLASSES = _CharacterClasses()


@cache
def definition(name: str) -> Property:
    if re.fullmatch(_AS_WRITTEN, name):
        return Property(name, "exact")
    if name in ("word", "lemma"):
        return Property(name, "lower")
    if name == "form":
        return Property("word", "exact")
    if name == "shape":  # "McCoy-12" is "XxXx-d".
        return Property("word", "classes", _RUNS)
    if name.startswith("feats:"):
        return Property("feats", name)
    if match := re.fullmatch(r"(prefix|suffix)([1-9])", name):
        return Property(
            "word", "lower", _PREFIX if match[1] == "prefix" else _SUFFIX, int(match[2])
        )
    raise PartwiseError(
        f"a template names the unknown property {name!r}; there are word, form, shape, prefix1 to "
        "prefix9, suffix1 to suffix9, class1 to class9, capitals, listed, listed_as, column2 and "
        "so on, lemma, upos, xpos and feats"
    )


def normal_words(cells: Sequence[str]) -> Sequence[str]:
    """Words as models see them: in Unicode's form NFC, and without invisible characters."""
    if (joined := " ".join(cells)).isprintable() and unicodedata.is_normalized("NFC", joined):
        return cells
    return [unicodedata.normalize("NFC", visible(text) or text) for text in cells]


def _spelled(spelling: str, cells: Sequence[str]) -> Sequence[str]:
    if spelling == "exact":
        return cells
    if spelling == "lower":
        return list(map(str.lower, cells))
    if spelling == "classes":
        return [cell.translate(_CHARACTER_CLASSES) for cell in cells]
    names = spelling.split(":")[1:]
    return ["|".join(p for p in cell.split("|") if p.partition("=")[0] in names) for cell in cells]


def text_of(name: str, cell: str) -> str:
    """A property's value, given the text in the column that it reads."""
    _, spelling, part, size = definition(name)
    (text,) = _spelled(spelling, normal_words([cell]))
    return (text, text[:size], text[-size:], "".join(each for each, _ in groupby(text)))[part]


def hash_cells(cells: Sequence[str], names: tuple[str, ...]) -> Keys:
    """`hashes[cell, property]`, for properties that read one column."""
    spellings, parts = _parts_of(names)
    normal = normal_words(cells)
    texts = Texts.of([text for spelling in spellings for text in _spelled(spelling, normal)])
    hashes = np.empty((len(cells), len(names)), np.uint64)
    _hash_parts(*texts, parts, hashes)
    return hashes


# A column whose values are fixed, such as word classes, has them as a tuple or a string.
_hash_fixed_cells = lru_cache(64)(hash_cells)


def _hashes_of(cells: Sequence[str], names: tuple[str, ...]) -> Keys:
    """Like `hash_cells`. A pipeline asks about the very same column many times in a row."""
    if isinstance(cells, tuple | str):
        return _hash_fixed_cells(cells, names)
    for earlier, its_names, hashes in _RECENT.copy():
        if earlier is cells and its_names == names:
            return hashes

    def compute(missing: list[str]) -> list[bytes]:
        rows = hash_cells(missing, names).view(f"V{8 * len(names)}")
        return cast(list[bytes], rows[:, 0].tolist())

    rows = _MEMOS[names].of(cells, compute)
    hashes = np.frombuffer(bytearray().join(rows), np.uint64).reshape(-1, len(names))
    if len(cells) <= _MOST_RECENT_CELLS:
        _RECENT.appendleft((cells, names, hashes))
    return hashes


def hash_properties(table: Table, roles: Mapping[str, str], names: Sequence[str]) -> Keys:
    """Hashes as `values[1 + token, property]`. Row 0, all zeros, stands for a missing token.

    `roles` gives the column of the table that plays each role, such as "upos" for "tag".
    """
    values = np.zeros(((size := table.size) + 1, len(names)), np.uint64)

    def hashed(name: str, properties: tuple[str, ...]) -> tuple[Keys, Codes]:
        column = table.columns[name]
        if len(column.values) > size + _FEW_CELLS and isinstance(column.values, list):
            column = column.compact()
        return _hashes_of(column.values, properties), column.codes

    for role, properties, sources, positions in _by_role(tuple(names)):
        hashes, codes = hashed(roles[role], properties)
        if role == "lemma" and UNKNOWN in (lemmas := table.columns[roles[role]]).values:
            # Most words are their own lemma, so the form is the best guess.
            of_forms, forms = hashed("form", properties)
            codes = np.where(lemmas.known(), codes, forms + np.int32(len(hashes)))
            hashes = np.concatenate([hashes, of_forms])
        _copy_to_tokens(hashes, codes, sources, positions, values)
    return values


@cache
def _by_role(names: tuple[str, ...]) -> list[tuple[str, tuple[str, ...], Ints, Ints]]:
    """For each role: the properties to hash, and the positions of the wanted properties among
    those and among the `names`.
    """
    positions: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        positions.setdefault(definition(name).role, []).append(at)
    found = []
    for role, own in positions.items():
        wanted = [names[at] for at in own]
        hashed = _OF_WORDS if role in ("word", "lemma") else tuple(sorted(wanted))
        sources = [hashed.index("word" if name == "lemma" else name) for name in wanted]
        found.append((role, hashed, np.array(sources), np.array(own)))
    return found


@cache
def _parts_of(names: tuple[str, ...]) -> tuple[list[str], Ints]:
    """The spellings needed, and for each property its spelling's number, its part and its size."""
    properties = list(map(definition, names))
    spellings = list(dict.fromkeys(each.spelling for each in properties))
    return spellings, np.array([(spellings.index(p.spelling), p.part, p.size) for p in properties])


@allocating_kernel
def _hash_parts(points: Array, starts: Ints, stops: Ints, parts: Ints, hashes: Keys) -> None:
    runs = np.empty_like(points)
    for cell in range(len(hashes)):
        for column in range(len(parts)):
            text, part, size = (
                parts[column, 0] * len(hashes) + cell,
                parts[column, 1],
                parts[column, 2],
            )
            start, stop = starts[text], stops[text]
            if part == _RUNS:
                count = 0
                for at in range(start, stop):
                    if at == start or points[at] != points[at - 1]:
                        runs[count] = points[at]
                        count += 1
                hashes[cell, column] = hash_points(runs, 0, count)
            else:
                first = max(start, stop - size) if part == _SUFFIX else start
                end = min(stop, start + size) if part == _PREFIX else stop
                hashes[cell, column] = hash_points(points, first, end)


@kernel
def _copy_to_tokens(
    hashes: Keys, codes: Codes, sources: Ints, positions: Ints, values: Keys
) -> None:
    for token in range(len(codes)):
        for column in range(len(positions)):
            values[1 + token, positions[column]] = hashes[codes[token], sources[column]]
