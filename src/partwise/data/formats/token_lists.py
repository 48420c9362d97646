"""Sentences in JSON, as Hugging Face's datasets have them: a list of tokens, and lists of tags."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from partwise.data.formats.blocks import LineBlock
from partwise.data.formats.comment_keys import as_comments, keys_in
from partwise.data.formats.format import Format, Head
from partwise.data.formats.json_objects import json_line, objects_in_array, objects_on_lines
from partwise.data.formats.jsonl import JsonArray, JsonLines
from partwise.data.formats.token_rows import check_lengths
from partwise.data.rows import RowCollector
from partwise.data.table import UNKNOWN, FileStyle, Table, column_name, confidence_column
from partwise.data.tokens import Conventions
from partwise.runtime.errors import PartwiseError, warn_of_items

_TOKENS = re.compile(r'"(?:tokens|words)"\s*:\s*\[\s*["\]]')
_TAGS = re.compile(
    r"(.*_)?(tag|label|[ux]?pos|ner|chunk|lemma|feat|head|deprel|dep|misc)s?(_str)?|column[0-9]+",
    re.IGNORECASE,
)
_TAG_LIST = re.compile(rf'"(?:{_TAGS.pattern.replace(".*", "[a-z_]*")})"\s*:\s*\[', re.IGNORECASE)
_MAIN_TAGS = re.compile(r"(.*_)?ner(_.*)?", re.IGNORECASE)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# The tag that Hugging Face's examples give to a token that is not trained on.
_IGNORED = -100


class TokenLists(Format):
    name, content, suffixes = "huggingface", "columns", (".jsonl",)

    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self.is_whole = JsonArray.detect(head)

    @staticmethod
    def detect(head: Head) -> bool:
        """A document that has a text and its tokens, but no tags, is a document still."""
        if not (JsonLines.detect(head) or JsonArray.detect(head)):
            return False
        start = head.first_row if JsonLines.detect(head) else "".join(head.lines)[:100_000]
        has_text = re.search(r'"(text|children|data)"\s*:', start)
        is_tagged = _TAG_LIST.search(start) and not re.search(r"\[\s*[\[{]", start[1:].lstrip()[1:])
        return bool(_TOKENS.search(start) and (is_tagged or not has_text))

    def parse(self, block: LineBlock, conventions: Conventions | None) -> Table:
        records = list(
            objects_in_array(list(block.lines), self.source)
            if self.is_whole
            else objects_on_lines(block, self.source)
        )
        keys = _column_keys([record for _, record in records if isinstance(record, dict)])
        names, empty = [column_name(at + 1) for at in range(len(keys))], []
        rows = RowCollector(self.source, names)
        for line, record in records:
            place = f"{self.source}, line {line}"
            if not (columns := _columns(record, keys, place))[0]:
                empty.append(place)
            elif others := {k: v for k, v in record.items() if k not in keys}:
                rows.add_before_next(as_comments(others)[:-1])
            for cells in zip(*columns, strict=True):
                rows.add_row(line, list(cells))
            rows.in_sentence = False
        warn_of_items(empty, "there are no tokens", "it is skipped")
        check_lengths(table := rows.finish())
        titles = dict(zip(names, keys, strict=True))
        return replace(table, titles=titles, style=FileStyle(is_json=True))

    @staticmethod
    def is_origin_of(items: Table) -> bool:
        return items.style.is_json

    @staticmethod
    def render(items: Table, suffix: str, encoding: str) -> Iterator[str]:
        keys, values = _keys_for(items), {}
        for name, column in items.columns.items():
            cells = column.compact()
            is_whole = name != "form" and all(map(_INTEGER.fullmatch, {*cells.values} - {UNKNOWN}))
            kind: Any = float if keys[name] == "confidence" else int if is_whole else str
            known = [None if c == UNKNOWN and name != "form" else kind(c) for c in cells.values]
            values[keys[name]] = list(map(known.__getitem__, cells.codes.tolist()))
        for start, stop in items.bounds():
            lists = {key: each[start:stop] for key, each in values.items()}
            yield json_line(keys_in(items.before.at(start)) | lists) + "\n"


def _keys_for(table: Table) -> dict[str, str]:
    """Each column's JSON key: its title, or a default if that would not be read back as tags."""
    usual = {"form": "tokens", confidence_column(table): "confidence"}
    labels = [name for name in table.fields[1:] if name not in usual]
    usual |= dict.fromkeys(labels[-1:], "tags")
    keys: dict[str, str] = {}
    for number, name in enumerate(table.columns, 1):
        title = table.titles.get(name, "")
        fits = title in ("tokens", "words") if name == "form" else _TAGS.fullmatch(title)
        key = title if fits else usual.get(name, "")
        keys[name] = key if key and key not in keys.values() else f"column{number}"
    return keys


def _column_keys(records: list[Mapping[str, Any]]) -> list[str]:
    """The tokens come first, and entities last, since the last tags are the ones to learn."""
    listed = dict.fromkeys(k for each in records for k, v in each.items() if isinstance(v, list))
    tags = sorted(filter(_TAGS.fullmatch, listed), key=lambda key: bool(_MAIN_TAGS.fullmatch(key)))
    words = "words" if "words" in listed and "tokens" not in listed else "tokens"
    return [words, *tags, *["confidence"] * ("confidence" in listed and bool(tags))]


def _columns(record: Any, keys: list[str], place: str) -> list[list[str]]:
    tokens = record.get(keys[0]) if isinstance(record, dict) else None
    if not (isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)):
        raise PartwiseError(f'{place}: "{keys[0]}" must be a list of strings')
    columns = [tokens]
    for key in keys[1:]:
        tags = [None] * len(tokens) if record.get(key) is None else record[key]
        if not isinstance(tags, list) or len(tags) != len(tokens):
            count = f"{len(tags):,}" if isinstance(tags, list) else "no list"
            raise PartwiseError(
                f'{place}: "{keys[0]}" has {len(tokens):,} items and "{key}" has {count}; give '
                "each token one tag, and null where it is unknown"
            )
        columns.append([_cell(tag, key, place) for tag in tags])
    return columns


def _cell(tag: Any, key: str, place: str) -> str:
    if tag is None or tag in (_IGNORED, ""):
        return UNKNOWN
    if key == "confidence" and isinstance(tag, int | float):
        return f"{tag:.3f}"
    if type(tag) not in (str, int):
        raise PartwiseError(f'{place}: a tag is a string or an integer; "{key}" has {tag!r:.60}')
    return str(tag)
