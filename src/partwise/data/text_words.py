"""The words of many texts at once, each with its place in its own text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from partwise.data.annotated import AnnotatedText
from partwise.data.conllu import NO_SPACE, conllu_of
from partwise.data.entities import Entity, without_overlaps
from partwise.data.given_text import GivenText
from partwise.data.running_text import tokens_of
from partwise.data.table import UNKNOWN, Column, Origin, Table
from partwise.data.tokens import Conventions, Tokens
from partwise.runtime.arrays import Ints, offsets_of
from partwise.runtime.errors import warn


class TextWords(NamedTuple):
    """Tokenized texts. Their non-space characters are numbered in one sequence.

    Character c is `places[c, 0] .. places[c, 1]` of its original text. Text t starts at character
    `starts[t]`.
    """

    tokens: Tokens
    places: Ints
    starts: Ints

    @staticmethod
    def of(texts: Sequence[str], language: str, conventions: Conventions | None) -> "TextWords":
        given = [GivenText.of(text, True, None) for text in texts or [""]]
        units = list(chain.from_iterable(each.units() for each in given))
        places = [each.characters() for each in given]
        return TextWords(
            tokens_of(units, "text", language, conventions),
            np.concatenate(places),
            offsets_of(list(map(len, places))),
        )

    def table(self, name: str) -> Table:
        return Table.of({"form": self.tokens.forms()}, self.tokens.word_offsets(), name)

    def located(self, firsts: Ints, stops: Ints) -> tuple[Ints, Ints, Ints]:
        """For some ranges of characters, the number of each one's text, and its offsets there."""
        texts = self.starts.searchsorted(firsts, "right") - 1
        return texts, self.places[firsts, 0], self.places[stops - 1, 1]


class LabelledWords(NamedTuple):
    """`table` has the words and their IOB2 labels. `written` has the same words as CoNLL-U, which
    says where spaces stand. Sentence s is from the text `owners[s]`.
    """

    table: Table
    written: Table
    owners: Ints
    cuts_words: bool


def labelled_words(texts: Sequence[AnnotatedText], language: str, name: str) -> LabelledWords:
    """Words are cut by the rules, and at both ends of every entity. No sentence ends inside one."""
    words = TextWords.of([each.text for each in texts], language, None)
    tokens, entities = words.tokens, _in_characters(texts, words)
    by_rules = np.append(0, tokens.bounds()[:, 1])
    firsts, stops = np.array([each[:2] for each in entities], np.int64).reshape(-1, 2).T
    cuts = np.unique(np.concatenate([by_rules, firsts, stops]))
    spelled = "".join(tokens.texts.strings())
    forms = Column.of(spelled[start:stop] for start, stop in pairwise(cuts.tolist()))
    owners = words.starts.searchsorted(cuts[:-1], "right") - 1
    outside = ["O" if each.entities is not None and each.is_whole else UNKNOWN for each in texts]
    labels, opens = [outside[at] for at in owners.tolist()], np.isin(cuts, by_rules[tokens.offsets])
    for entity, first, stop in zip(entities, *cuts.searchsorted([firsts, stops]), strict=True):
        labels[first:stop] = [f"B-{entity.label}", *[f"I-{entity.label}"] * (stop - first - 1)]
        opens[first + 1 : stop] = False
    offsets, is_spaced = np.flatnonzero(opens), np.isin(cuts[1:], by_rules[1:][tokens.is_spaced])
    spans = np.stack(words.located(cuts[:-1], cuts[1:])[1:], axis=1)
    table = Table.of({"form": forms, "column2": Column.of(labels)}, offsets, name)
    misc = Column(is_spaced.astype(np.int32), [NO_SPACE, UNKNOWN])
    return LabelledWords(
        replace(table, origin=Origin(spans, np.zeros(table.size, np.bool_))),
        conllu_of(forms, offsets, name).with_columns({"misc": misc}),
        owners[offsets[:-1]],
        len(cuts) > len(by_rules),
    )


def _in_characters(texts: Sequence[AnnotatedText], words: TextWords) -> list[Entity]:
    """The entities that IOB2 can encode, with offsets that count only non-space characters."""
    found, overlapping, blank = [], [], []
    for each, first, stop in zip(texts, words.starts.tolist(), words.starts[1:], strict=False):
        starts, stops = words.places[first:stop].T
        moved = {
            Entity(
                int(stops.searchsorted(a, "right")), int(starts.searchsorted(b)), "", label
            ): None
            for a, b, _, label, _ in each.entities or ()
        }
        filled = [entity for entity in moved if entity.start < entity.end]
        kept = without_overlaps(filled)
        found += [e._replace(start=e.start + first, end=e.end + first) for e in kept]
        overlapping += [each.document.place] * (len(filled) - len(kept))
        blank += [each.document.place] * (len(moved) - len(filled))
    for places, cause in ((overlapping, "overlap a longer or earlier one"), (blank, "are blank")):
        if places:
            warn(f"entities that {cause} are left out: {len(places):,}, the first in {places[0]}")
    return found
