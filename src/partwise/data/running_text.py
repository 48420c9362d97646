"""Plain text as CoNLL-U: its sentences and words, with `# text` and SpaceAfter to restore it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple, Protocol

import numpy as np

from partwise.data.conllu import NO_SPACE, conllu_of
from partwise.data.pieces import INNER, JOINED, SPACE, Pieces
from partwise.data.prose import sentences
from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Codes, offsets_of, spans


class Conventions(Protocol):
    """How one treebank cuts text into words."""

    def gaps(self, pieces: Pieces) -> Codes: ...

    def words_of(self, token: str) -> list[str]:
        """The words of a token that is no mere row of them, such as German "zum"."""


class _Sentence(NamedTuple):
    line: int
    text: str
    is_spaced: bool = True


def sentences_in(lines: Iterable[str], first_line: int, language: str | None) -> list[_Sentence]:
    """By the rules of a language; without one, each line is a sentence."""
    clean = (unicodedata.normalize("NFC", line.replace("\ufeff", "")) for line in lines)
    numbered = ((number, " ".join(line.split())) for number, line in enumerate(clean, first_line))
    if language:
        return list(_running(numbered, language))
    return [_Sentence(number, line) for number, line in numbered if line]


def cut_into_words(
    found: list[_Sentence], source: str, title: str, conventions: Conventions | None, is_split: bool
) -> Table:
    """Text that `is_split` has spaces between all its words."""
    pieces = Pieces.of([each.text for each in found], already_split=is_split)
    if conventions := None if is_split else conventions:
        pieces = pieces._replace(gaps=conventions.gaps(pieces))
    return _table(pieces, found, source, title, conventions)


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
    found = [_Sentence(0, "".join(words[start:stop]).strip()) for start, stop in text.bounds()]
    again, firsts = cut_into_words(found, table.name, "", conventions, False), text.offsets[:-1]
    places = again.per_token(firsts)
    again = replace(again, files=text.files.take(places), lines=text.lines[places])
    both = Table.concatenate([again, others])
    return both.take(np.argsort(np.argsort(~by_rules, kind="stable")))


def _running(lines: Iterable[tuple[int, str]], language: str) -> Iterator[_Sentence]:
    for is_filled, paragraph in groupby(lines, lambda line: bool(line[1])):
        if is_filled:
            numbers, texts = zip(*paragraph, strict=True)
            flat, end = " ".join(texts), 0
            for line, text in sentences("\n".join(texts), language, inside_quotes=True):
                end = flat.find(text, end) + len(text)
                yield _Sentence(numbers[line], text, flat[end : end + 1] in ("", " "))


def _table(
    pieces: Pieces, found: list[_Sentence], source: str, title: str, conventions: Conventions | None
) -> Table:
    def words_of(token: str) -> list[str]:
        return conventions.words_of(token) if conventions and " " not in token else token.split(" ")

    # A token is held as its words, with spaces between them.
    marks = [{JOINED: "", INNER: " "}.get(gap, "\t") for gap in range(SPACE + 1)]
    joined = "".join(map(str.__add__, pieces.texts.strings(), Column(pieces.gaps, marks).strings()))
    tokens, closes = Column.of(joined.split("\t")[:-1]), pieces.gaps > INNER
    bounds, is_spaced = offsets_of(closes)[pieces.offsets], pieces.gaps[closes] == SPACE
    is_spaced[bounds[1:] - 1] = [each.is_spaced for each in found]

    words = list(map(words_of, tokens.values))
    sizes = np.array(list(map(len, words)), np.int64)
    counts = sizes[tokens.codes]
    firsts = offsets_of(counts)
    forms = Column.of(chain.from_iterable(words))
    forms = forms.take(spans(offsets_of(sizes)[tokens.codes], counts))
    table = conllu_of(forms, firsts[bounds], source)

    before = dict(zip(table.offsets.tolist(), _comments(found, title), strict=False))
    positions = table.positions()
    for token in np.flatnonzero(counts > 1).tolist():
        word, last = int(firsts[token]), firsts[token + 1] - 1
        cells = [f"{positions[word]}-{positions[last]}", tokens.at(token).replace(" ", "")]
        cells += [UNKNOWN] * 7 + [UNKNOWN if is_spaced[token] else NO_SPACE]
        before[word] = before.get(word, "") + "\t".join(cells) + "\n"
    misc = Column(np.repeat(~is_spaced & (counts == 1), counts).astype("i4"), [UNKNOWN, NO_SPACE])
    return replace(
        table.with_columns({"misc": misc}),
        before=Column.mostly_empty(before, table.size),
        lines=table.per_token(np.array([each.line for each in found], np.int32)),
    )


def _comments(found: list[_Sentence], title: str) -> Iterator[str]:
    """An ID names the file, the line, and the sentence's place among those that start there."""
    name, started = re.sub(r"[\s/\\]", "-", title), Counter[int]()
    for line, text, _ in found:
        started[line] += 1
        yield (
            f"# sent_id = {unicodedata.normalize('NFC', name)}:{line}.{started[line]}\n"
            f"# text = {text}\n"
        )
