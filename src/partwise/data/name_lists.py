"""A gazetteer, in the forms in which users give one: each name with its types, if it has any."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from partwise.data.formats.foreign import check_suffix_is_read
from partwise.data.formats.json_objects import value_of
from partwise.data.formats.workbook import is_workbook, workbook_lines
from partwise.runtime.errors import PartwiseError, warn_of_items
from partwise.runtime.files import File, files_in, name_of, read_lines, suffix_of

Names = dict[str, set[str]]

LONGEST_NAME = 200
_NAME_TITLE = re.compile(r"(name|entity|term|phrase|pattern|text)s?", re.IGNORECASE)
_TYPE_TITLE = re.compile(r"(entity[ _])?(type|label|tag|class|category|kind)s?", re.IGNORECASE)


def names_in(given: Any) -> Names:
    """Paths; a list of names or of pairs; or a dict from each name to one type or several."""
    if isinstance(given, str | os.PathLike):
        return read_names([given], "utf-8")
    if not isinstance(given, Iterable):
        raise PartwiseError(f"gazetteer must be names, or the path of a list; got {given!r:.60}")
    given = given if isinstance(given, Mapping) else list(given)
    if isinstance(given, list) and given and all(map(_is_path, given)):
        return read_names(given, "utf-8")
    entries = []
    for item in given.items() if isinstance(given, Mapping) else given:
        name, types = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
        several = isinstance(types, set | frozenset | list | tuple)
        listed = list(types or ()) if several else [] if types is None else [types]
        if not all(isinstance(each, str) for each in (name, *listed)):
            raise PartwiseError(
                f"a gazetteer has names as strings, each with any types; got {item!r:.60}"
            )
        entries += [(name, each, "the gazetteer") for each in listed or [""]]
    names = _collected(entries, "the gazetteer")
    if (
        isinstance(given, Mapping)
        and len(entries) > 2 * len(names)
        and all(map(str.isupper, names))
    ):
        raise PartwiseError(
            "the gazetteer seems to map each type to its names; map each name to its type instead"
        )
    return names


def read_names(files: Iterable[File], encoding: str) -> Names:
    """Among several files, a name without a type has its file's name as one."""
    found = files_in(files)
    entries = (
        (name, kind or Path(name_of(file)).stem * (len(found) > 1), f"{name_of(file)}, line {line}")
        for file in found
        for line, name, kind in _rows(_lines(file, encoding), name_of(file))
    )
    return _collected(entries, ", ".join(map(name_of, found)))


def _is_path(item: Any) -> bool:
    is_named = isinstance(item, str) and bool(suffix_of(item)) and os.path.isfile(item)  # noqa: PTH113
    return is_named or isinstance(item, os.PathLike)


def _lines(file: File, encoding: str) -> list[str]:
    check_suffix_is_read(name := name_of(file))
    return list(workbook_lines(file, bool)) if is_workbook(name) else read_lines(file, encoding)


def _collected(entries: Iterable[tuple[str, str, str]], source: str) -> Names:
    names: Names = {}
    too_long = []
    for name, kind, place in entries:
        if len(name := name.strip()) > LONGEST_NAME:
            too_long.append(place)
        elif name:
            names.setdefault(name, set()).update({kind.strip()} - {"", "_"})
    warn_of_items(too_long, f"a name has more than {LONGEST_NAME} characters", "it is left out")
    if not names:
        raise PartwiseError(f"{source}: there are no names; write one on each line")
    return names


def _rows(lines: list[str], source: str) -> Iterator[tuple[int, str, str]]:
    """Each line's number, name and type."""
    rows = [
        (at, cells) for at, cells in enumerate(_cells(lines, source), 1) if "".join(cells).strip()
    ]
    titles = [title.strip() for title in rows[0][1]] if rows else []
    named, typed = (
        [at for at, title in enumerate(titles) if pattern.fullmatch(title)]
        for pattern in (_NAME_TITLE, _TYPE_TITLE)
    )
    if named:
        rows, name, kind = rows[1:], named[0], typed[0] if typed else -1
    elif wide := [at for at, cells in rows if any(map(str.strip, cells[2:]))]:
        raise PartwiseError(
            f"{source}, line {wide[0]}: a gazetteer has a name and at most one type on each line; "
            "with more columns, start with a header that has name and type"
        )
    else:  # There are fewer types than names, whichever come first.
        first, second = ({"".join(cells[at : at + 1]) for _, cells in rows} for at in (0, 1))
        is_upper = len(first) == len(second) and all(map(str.isupper, first - second))
        is_turned = "" not in second and (len(first) < len(second) or is_upper)
        name, kind = (1, 0) if is_turned and not all(map(str.isupper, second)) else (0, 1)
    for line, cells in rows:
        yield line, "".join(cells[name : name + 1]), "".join(cells[kind : kind + 1])


def _cells(lines: list[str], source: str) -> Iterable[list[str]]:
    lines, suffix = [line.lstrip("\ufeff") for line in lines], suffix_of(source)
    if suffix in (".jsonl", ".json"):
        return [_pattern(line, f"{source}, line {at}") for at, line in enumerate(lines, 1)]
    if is_workbook(source) or (suffix == ".csv" and not any("\t" in line for line in lines)):
        delimiter = max(",;", key=lambda each: sum(each in line for line in lines))
        return [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
    filled = [line for line in lines if line.strip() and not line.startswith("# ")]
    has_types = len(filled) > 3 and all(re.search(r"[ ,;][A-Z_]{2,}\s*$", line) for line in filled)
    if has_types and not any("\t" in line or line.isupper() for line in filled[:3]):
        return [re.split(r"[ ,;]+(?=[A-Z_]+\s*$)", line, maxsplit=1) for line in lines]
    return [[] if line.startswith("# ") else line.split("\t") for line in lines]


def _pattern(line: str, place: str) -> list[str]:
    """One of spaCy's or Prodigy's patterns: a phrase, or tokens that each have just a text."""
    if not line.strip():
        return []
    item = value_of(line)
    pattern = item.get("pattern") if isinstance(item, dict) else None
    if isinstance(pattern, list) and all(isinstance(t, dict) and len(t) == 1 for t in pattern):
        words = [v for t in pattern for k, v in t.items() if k.lower() in ("lower", "text", "orth")]
        if len(words) == len(pattern) and all(isinstance(word, str) for word in words):
            pattern = " ".join(words)
    if not isinstance(pattern, str):
        raise PartwiseError(
            f'{place}: in JSON, a gazetteer has lines such as {{"pattern": "New York", "label": '
            '"LOC"}, without wildcards'
        )
    return [pattern, str(item.get("label") or "")]
