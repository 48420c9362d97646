"""Which format a file is in, by its name and its first lines."""

import re
from collections.abc import Sequence

from partwise.data.sheets import Titles, header_of
from partwise.runtime.files import suffix_of

DELIMITERS = {".csv": ",", ".tsv": "\t"}
DATA_SUFFIXES = (".conllu", ".conll", ".iob", ".jsonl", *DELIMITERS)
# An ID and most of the columns, so that a faulty first row is still reported as CoNLL-U.
_CONLLU_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){6}")
_COMMA_ROW = re.compile(r"1(-[0-9]+)?([,;])(.*\2){8}")
_SENTENCE_END = re.compile(r"\w[.!?]\W*$")
_DOCUMENT = re.compile(r'\{ *"[^"]+" *:')


def first_row(lines: Sequence[str]) -> str:
    stripped = (line.strip("\ufeff \t") for line in lines)
    return next((line for line in stripped if line and not line.startswith(("#", '"# '))), "")


def format_of(name: str, lines: Sequence[str], titles: Titles, plain: str | None) -> str:
    """Where documents are wanted, a file that shows no other format has the `plain` one."""
    format = _apparent(name, lines, titles)
    if plain and format != "jsonl" and suffix_of(name) in DELIMITERS:
        # Where a line is a document anyway, a table needs no header.
        is_table = header_of(lines, titles, name) or plain != "lines" or any(titles[:2])
        return "sheet" if is_table else plain
    if plain and (format == "columns" or (format == "conllu" and "\t" not in first_row(lines))):
        return plain
    return format


def is_prose(lines: Sequence[str]) -> bool:
    """Whether these are sentences that would pass for columns, being of one length."""
    rows = [line.split() for line in lines if line.strip()]
    widths = set(map(len, rows))
    if len(widths) != 1 or min(widths) < 2 or any("\t" in line for line in lines):
        return False
    if min(widths) > 3 and (len(rows) == 1 or all(_SENTENCE_END.search(r[-1][-20:]) for r in rows)):
        return True
    # Labels repeat or are in capitals, and a blank line follows each sentence that has them.
    ends = {row[-1] for row in rows if row[-1][1:].islower() and row[-1][0].isalpha()}
    starts = {row[0] for row in rows if not row[0].isupper() and row[0][0].isalpha()}
    has_breaks = "" in map(str.strip, "\n".join(lines).strip().split("\n"))
    return len(rows) > 1 and not has_breaks and bool(starts) and 4 * len(ends) > 3 * len(rows)


def _apparent(name: str, lines: Sequence[str], titles: Titles) -> str:
    first, suffix = first_row(lines), suffix_of(name)
    if (
        suffix == ".jsonl"
        or (suffix == ".json" and first.startswith(("[", "{")))
        or _DOCUMENT.match(first)
    ):
        return "jsonl"
    if suffix == ".conllu" or not first or _CONLLU_ROW.match(first):
        return "conllu"
    if suffix == ".csv" and _COMMA_ROW.match(first) and not any(titles[:2]):
        return "conllu"  # Its reader names the fault.
    delimiter, header = header_of(lines, titles, name) or ("", [])
    if delimiter == "\t":  # A column file may have a header too, but it has sentences.
        is_sheet = bool(titles.find("label", header)) and _has_phrases(lines)
    else:
        is_sheet = bool(titles.find("label", header) or (header and suffix == ".csv"))
    return "sheet" if is_sheet or any(titles[:2]) else "columns"


def _has_phrases(lines: Sequence[str]) -> bool:
    """Whether many rows hold a space, or none is set off by a blank line."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    spaced = sum(" " in lines[at].strip() for at in filled)
    return 10 * spaced > len(filled) or filled[-1] - filled[0] < len(filled)
