"""Plain text as CoNLL-U: its sentences and words, with what it takes to restore the text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise, repeat
from operator import itemgetter
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from partwise.data.conllu import NO_SPACE
from partwise.data.extracted import ExtractedText
from partwise.data.given_text import GivenText
from partwise.data.pieces import Pieces
from partwise.data.sentence_rules import sentence_starts
from partwise.data.table import Column, Origin, Table, name_of_all
from partwise.data.tokens import Conventions, Tokens, sentence_texts
from partwise.runtime.arrays import Bools, Ints, offsets_of, ranks_of

# A parser's time grows with the cube of a sentence's length. So a pipeline cuts a sentence of
# more than `LONGEST_SENTENCE` tokens into pieces of `SENTENCE_PIECE` tokens.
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


def table_of_texts(
    texts: Sequence[tuple[str, Place]], shape: str, language: str, conventions: Conventions | None
) -> Table:
    """The `shape` is "text", or "lines" for a sentence a line, or "tokens" if spaces also stand
    between all words. Many short texts take far less time together than one by one.
    """
    knows, where = conventions.knows if conventions else None, [place for _, place in texts]
    each = [GivenText.of(text, shape == "text", knows) for text, _ in texts]
    units = (own.units() if shape == "text" else own.clean.split("\n") for own in each)
    tokens = tokens_of(list(filter(str.strip, chain(*units))), shape, language, conventions)
    if (is_pipeline := bool(conventions and conventions.language)) and shape == "text":
        tokens = tokens.cut_at(LONGEST_SENTENCE, SENTENCE_PIECE)
    given, edges = GivenText.joined(each), offsets_of([len(own.normal) for own in each])
    count, firsts = len(tokens.is_spaced), tokens.offsets[:-1]
    places = given.places(np.concatenate([tokens.bounds(), tokens.word_bounds()]))
    owners = edges.searchsorted(starts := places[firsts, 0], "right") - 1
    lines = _lines(texts, given, edges, starts, owners)
    misc, opens = tokens.spacing(), None
    if is_pipeline and count:
        is_followed = np.array([place.is_followed for place in where])
        misc, opens = given.layout(tokens.texts, places[:count], edges, is_followed)
    comments = _comments(where, owners, lines, None if opens is None else opens[firsts])
    table = tokens.table(name_of_all([place.source for place in where]), misc, comments)
    owners = table.per_token(owners)
    spans = given.given(places[count:]) + np.array([[each.first_offset] for each in where])[owners]
    return replace(
        table,
        files=Column.of(place.source for place in where).take(owners),
        lines=table.per_token(lines.astype(np.int32)),
        origin=Origin(spans, np.full(table.size, not conventions and shape != "tokens")),
    )


def _lines(
    texts: Sequence[tuple[str, Place]], given: GivenText, edges: Ints, starts: Ints, owners: Ints
) -> Ints:
    """The line of its own file on which each sentence starts."""
    before = given.lines_before(np.concatenate([edges[:-1], starts]))
    firsts = np.array([place.first_line for _, place in texts]) - before[: len(texts)]
    lines: Ints = firsts[owners] + before[len(texts) :]
    for number, (text, _) in enumerate(texts):
        if isinstance(text, ExtractedText):
            own = given.starts[starts[owners == number]].tolist()
            lines[owners == number] = [text.position_at(start).line for start in own]
    return lines


def _comments(
    places: Sequence[Place], owners: Ints, lines: Ints, opens: Bools | None
) -> Iterator[str]:
    """An ID names the file, the line, and the sentence's place among those that start there.

    Paragraphs and documents are marked if it is known which sentence `opens` a paragraph.
    """
    number = 0
    for owner, own in groupby(zip(owners.tolist(), lines.tolist(), strict=True), itemgetter(0)):
        place, started = places[owner], Counter[int]()
        name = normalize("NFC", re.sub(r"[\s/\\]", "-", place.title))
        for _, line in own:
            marks = ""
            if opens is not None:
                marks = f"# newdoc id = {name}\n" * (not started and place.first_line == 1)
                marks += "# newpar\n" * bool(
                    opens[number] or (not started and place.opens_paragraph)
                )
            started[line] += 1
            number += 1
            yield f"{marks}# sent_id = {name}:{line}.{started[line]}\n"


def tokens_of(
    units: Sequence[str], shape: str, language: str, conventions: Conventions | None
) -> Tokens:
    """No sentence runs from one of the `units` into the next."""
    pieces = Pieces.of(units, already_split=shape == "tokens")
    ends = ends_by_rules(pieces, units, language) if shape == "text" else pieces.lasts()
    # The learned sentence boundaries correct one language's rules, so they apply to no other.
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
    """Tokenize again, by a treebank's conventions, the sentences that only the rules have split.

    This is for unlabelled training text, so those sentences keep no columns but their words.
    """
    if not (conventions and table.is_conllu and table.origin and table.origin.by_rules.any()):
        return table
    by_rules = table.origin.by_rules[table.offsets[:-1]]
    text, others = (table.take(np.flatnonzero(each)) for each in (by_rules, ~by_rules))
    is_spaced = text.columns["misc"].integers(lambda misc: NO_SPACE not in misc) > 0
    pieces = Pieces.of(sentence_texts(text.columns["form"], is_spaced, text.offsets))
    tokens = Tokens.of(pieces, pieces.lasts(), conventions)
    again = tokens.table(table.name, tokens.spacing(), repeat(""))
    places = again.per_token(text.offsets[:-1])
    again = replace(again, files=text.files.take(places), lines=text.lines[places])
    both = Table.concatenate([again, others])
    return both.take(ranks_of(~by_rules))
