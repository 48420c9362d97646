"""Plain text as CoNLL-U: its sentences and words, with what it takes to restore the text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from partwise.data.conllu import NO_SPACE
from partwise.data.extracted import ExtractedText
from partwise.data.given_text import GivenText
from partwise.data.pieces import Pieces
from partwise.data.sentence_rules import sentence_starts
from partwise.data.table import Origin, Table
from partwise.data.tokens import Conventions, Tokens
from partwise.runtime.arrays import Bools, Ints, offsets_of

# A parser's time grows with the cube of a sentence's length. So a pipeline takes a stretch of more
# tokens than the first number to be no sentence, and cuts it into pieces of the second.
LONGEST_SENTENCE, SENTENCE_PIECE = 400, 100


class Place(NamedTuple):
    """Where a text stands. `title` names its file in IDs. It `opens_paragraph` at the file's start
    or after a blank line, and `is_followed` if another file comes next.
    """

    source: str
    title: str
    first_line: int = 1
    first_offset: int = 0
    opens_paragraph: bool = True
    is_followed: bool = False


def table_of_text(
    text: str, place: Place, shape: str, language: str, conventions: Conventions | None
) -> Table:
    """The `shape` is "text", or "lines" for a sentence a line, or "tokens" if spaces also stand
    between all words.
    """
    given = GivenText.of(text, shape == "text", conventions.knows if conventions else None)
    units = given.units() if shape == "text" else list(filter(str.strip, given.clean.split("\n")))
    tokens = tokens_of(units, shape, language, conventions)
    if (is_pipeline := bool(conventions and conventions.language)) and shape == "text":
        tokens = tokens.cut_at(LONGEST_SENTENCE, SENTENCE_PIECE)
    count, firsts = len(tokens.is_spaced), tokens.offsets[:-1]
    places = given.places(np.concatenate([tokens.bounds(), tokens.word_bounds()]))
    lines, misc = place.first_line + given.lines_before(places[firsts, 0]), tokens.spacing()
    if isinstance(text, ExtractedText):
        starts = given.starts[places[firsts, 0]].tolist()
        lines = np.array([text.position_at(start).line for start in starts], np.int64)
    name = normalize("NFC", re.sub(r"[\s/\\]", "-", place.title))
    comments = list(_identifiers(name, lines))
    if is_pipeline and count:
        misc, opens = given.layout(tokens.texts, places[:count], place.is_followed)
        opens[0] |= place.opens_paragraph
        comments = [
            "# newpar\n" * is_new + c
            for is_new, c in zip(opens[firsts].tolist(), comments, strict=True)
        ]
        comments[0] = f"# newdoc id = {name}\n" * (place.first_line == 1) + comments[0]
    table = tokens.table(place.source, misc, comments)
    by_rules = np.full(table.size, not conventions and shape != "tokens")
    origin = Origin(given.given(places[count:]) + place.first_offset, by_rules)
    return replace(table, lines=table.per_token(lines.astype(np.int32)), origin=origin)


def tokens_of(
    units: Sequence[str], shape: str, language: str, conventions: Conventions | None
) -> Tokens:
    """No sentence runs from one of the `units` into the next."""
    pieces = Pieces.of(units, already_split=shape == "tokens")
    ends = ends_by_rules(pieces, units, language) if shape == "text" else pieces.lasts()
    # What was learned of sentences corrects the rules of one language, and fits no other's.
    if conventions and shape == "text" and conventions.language == language:
        ends = conventions.sentence_ends(pieces, ends)
    return Tokens.of(pieces, ends, None if shape == "tokens" else conventions)


def ends_by_rules(pieces: Pieces, units: Sequence[str], language: str) -> Bools:
    """Marks the last piece of each sentence. The `units` have single spaces between words."""
    sentences = (
        unit[start:stop]
        for unit in units
        for start, stop in pairwise([0, *sentence_starts(unit, language), len(unit)])
    )
    ends = offsets_of([len(each) - each.count(" ") for each in sentences])
    is_end = np.zeros(ends[-1] + 1, np.bool_)
    is_end[ends] = True
    return np.asarray(is_end[pieces.texts.integers(len).cumsum()])


def cut_again(table: Table, conventions: Conventions | None) -> Table:
    """The sentences that only the general rules have cut, cut by a treebank's conventions.

    It is for raw text to learn from: those sentences keep their words, and nothing else.
    """
    if not (conventions and table.is_conllu and table.origin and table.origin.by_rules.any()):
        return table
    by_rules = table.origin.by_rules[table.offsets[:-1]]
    text, others = (table.take(np.flatnonzero(each)) for each in (by_rules, ~by_rules))
    spaces = text.columns["misc"].map(lambda misc: "" if NO_SPACE in misc else " ").strings()
    words = list(map(str.__add__, text.columns["form"].strings(), spaces))
    pieces = Pieces.of(["".join(words[start:stop]) for start, stop in text.bounds()])
    tokens = Tokens.of(pieces, pieces.lasts(), conventions)
    again = tokens.table(table.name, tokens.spacing(), repeat(""))
    places = again.per_token(text.offsets[:-1])
    again = replace(again, files=text.files.take(places), lines=text.lines[places])
    both = Table.concatenate([again, others])
    return both.take(np.argsort(np.argsort(~by_rules, kind="stable")))


def _identifiers(name: str, lines: Ints) -> Iterator[str]:
    """An ID names the file, the line, and the sentence's place among those that start there."""
    started = Counter[int]()
    for line in lines.tolist():
        started[line] += 1
        yield f"# sent_id = {name}:{line}.{started[line]}\n"
