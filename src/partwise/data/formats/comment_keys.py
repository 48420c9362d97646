"""A record's other keys, kept before its first word as comments: `# id = 7`."""

import re
from collections.abc import Mapping
from typing import Any

from partwise.data.formats.json_objects import json_line, value_of

_KEY = re.compile(r"# ([^=\n]+?) = ?(.*)")
_NEEDS_ESCAPE = re.compile(r"[\s=%]")


def as_comments(keys: Mapping[str, Any]) -> str:
    """A value is written as JSON, unless it is a string that reads back without that."""
    return "".join(
        f"# {_escaped(key)} = {value if _is_plain(key, value) else json_line(value)}\n"
        for key, value in keys.items()
    )


def keys_in(comments: str) -> dict[str, Any]:
    found = filter(None, map(_KEY.fullmatch, comments.split("\n")))
    return {_unescaped(each[1]): _value(each[1], each[2]) for each in found}


def _is_plain(key: str, value: Any) -> bool:
    is_line = isinstance(value, str) and value.isprintable() and value == value.strip() != ""
    return is_line and _value(key, value) == value


def _value(key: str, written: str) -> Any:
    """Parse a comment's value. A sentence that is a number or in quotes only looks like JSON."""
    if (value := value_of(written)) is written:
        return written
    if isinstance(value, str):
        return written if _is_plain(key, value) else value
    return written if key == "text" else value


def other_lines_in(comments: str) -> list[str]:
    return [line for line in comments.split("\n") if line.strip() and not _KEY.fullmatch(line)]


def _escaped(key: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda mark: f"%{ord(mark[0]):04x}", str(key)) or "%"


def _unescaped(key: str) -> str:
    return "" if key == "%" else re.sub("%([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), key)
