"""The objects in a JSON file, one a line or in one array, each with its place."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from partwise.data.documents import as_json
from partwise.data.formats.blocks import LineBlock
from partwise.data.values import Number
from partwise.runtime.errors import PartwiseError

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_OPENING, _BETWEEN = re.compile(r"[\s\ufeff]*\[\s*(\]\s*$)?"), re.compile(r"\s*(?:,\s*|(\])\s*$)")


def _number(written: str) -> float:
    return value if repr(value := float(written)) == written else Number(written)


_DECODER = json.JSONDecoder(parse_float=_number)


def objects_on_lines(block: LineBlock, source: str) -> Iterator[tuple[int, Any]]:
    """Each with the number of its line."""
    for number, line in enumerate(block.lines, block.first_line):
        if line := line.strip().removeprefix("\ufeff"):
            place = f"{source}, line {number}"
            try:
                content = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _not_json(place, error, "write one document a line") from None
            if isinstance(content, list):
                raise PartwiseError(
                    f"{place}: this is a JSON array; write one document a line, or name the file "
                    ".json"
                )
            yield number, content


def objects_in_array(lines: Sequence[str], source: str) -> Iterator[tuple[int, Any]]:
    """Each with the number of the line on which it starts."""
    text, line, start = "\n".join(lines), 1, 0
    between = _OPENING.match(text)
    while between and not between[1]:
        line, start = line + text.count("\n", start, between.end()), between.end()
        try:
            content, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            place = f"{source}, line {getattr(error, 'lineno', line)}"
            raise _not_json(place, error, "export it again") from None
        yield line, content
        between = _BETWEEN.match(text, end)
    if not between:
        raise PartwiseError(f"{source}, line {line}: this is not one JSON array; export it again")


def json_line(content: Any) -> str:
    # Text that was cut in the middle of an emoji can be written only as it came: escaped.
    return _HALF_A_CHARACTER.sub(lambda half: f"\\u{ord(half[0]):x}", as_json(content))


def value_of(text: str) -> Any:
    """What a text means as JSON, or else the text itself."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return text


def _not_json(place: str, error: Exception, remedy: str) -> PartwiseError:
    cause = getattr(error, "msg", "it is too large or too deep")
    return PartwiseError(f"{place}: this is not JSON ({cause}); {remedy}")
