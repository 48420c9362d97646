"""The table of formats. A file has the first one that detects it."""

from partwise.data.formats.brat import Brat
from partwise.data.formats.cats import Cats
from partwise.data.formats.columns import Columns
from partwise.data.formats.conllu import Conllu
from partwise.data.formats.fasttext import FastText
from partwise.data.formats.format import Format
from partwise.data.formats.jsonl import JsonArray, JsonLines
from partwise.data.formats.marked_up import Html, Markdown, MarkedUp, Subtitles
from partwise.data.formats.sheet import Spreadsheet
from partwise.data.formats.tagged_words import TaggedWords
from partwise.data.formats.text import Lines, SplitLines, Text
from partwise.data.formats.token_lists import TokenLists
from partwise.runtime.errors import check_choice
from partwise.runtime.files import suffix_of

FORMATS: list[type[Format]] = [
    Html,
    Markdown,
    Subtitles,
    Brat,
    TokenLists,
    JsonArray,
    FastText,
    Cats,
    JsonLines,
    Conllu,
    Spreadsheet,
    TaggedWords,
    Columns,
    Text,
    Lines,
    SplitLines,
]


def formats(for_documents: bool) -> dict[str, type[Format]]:
    return {each.name: each for each in FORMATS if each.gives_documents or not for_documents}


def format_named(name: str | None, for_documents: bool = False) -> type[Format]:
    check_choice("format", name, usable := formats(for_documents))
    return usable[str(name)]


def marked_up_formats() -> list[type[Format]]:
    return [each for each in FORMATS if issubclass(each, MarkedUp)]


def marked_up_format_of(name: str) -> type[Format] | None:
    """The markup format that a file's extension names, if any."""
    return next((each for each in marked_up_formats() if suffix_of(name) in each.suffixes), None)


def is_plain_text(name: str | None) -> bool:
    return any(each.name == name and each.content == "plain text" for each in FORMATS)
