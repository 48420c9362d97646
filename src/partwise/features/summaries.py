"""The summarizer's features of a document's sentences, and of the terms that they share.

A term is the beginning of a word, or two of those in a row. No list of stop words is needed, and
all counts come from the document itself. A saved model holds weights by the names below, so a
feature may be added, but none may change its meaning.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwise.data.prose import word_count, words_of
from partwise.features.words import Words, paired
from partwise.runtime.arrays import Array, Bools, Doubles, Ints, Keys

FILLERS = frozenset(
    "uh um uhm er erm ah eh oh hm hmm mm mmm mhm huh äh ähm öh euh ehm эм ээ 嗯 呃 음".split()  # noqa: SIM905
)
# A transcriber's notes: {vocalsound}, [laughs], <noise>.
_NOTE = re.compile(r"\{[^{}]{1,30}\}|\[[^\[\]]{1,30}\]|<[^<>]{1,30}>")
_QUESTION = re.compile(r"[?\uff1f\u061f\u037e]\W*$")
_STEM, _SHORT_TURN = 5, 3


class SourceText(NamedTuple):
    """Sentences, with a number for each one's speaker (−1 for none) and for the text it is from."""

    texts: Sequence[str]
    speakers: Ints
    sources: Ints
    query: str
    budget: int


class Description(NamedTuple):
    """Sentence `holders[i]` has the term `held[i]`, and `answers[i]` answers `questions[i]`."""

    lengths: Ints
    sentence_features: dict[str, Array]
    terms: Keys
    term_features: dict[str, Array]
    holders: Ints
    held: Ints
    questions: Ints
    answers: Ints


def terms_of(words: Words) -> tuple[Keys, Ints, Ints]:
    """Each occurrence of a term, with the numbers of its first and last word."""
    stems, owners = words.keys(_STEM), words.owners
    single, double = np.arange(len(stems)), np.flatnonzero(owners[1:] == owners[:-1])
    keys = np.concatenate([stems, paired(stems[double], stems[double + 1])])
    return keys, np.concatenate([single, double]), np.concatenate([single, double + 1])


def describe(passage: SourceText) -> Description:
    texts, speakers, count = passage.texts, passage.speakers, len(passage.texts)
    spoken = speakers >= 0
    words = Words.of(
        words_of(_NOTE.sub(" ", text) if is_spoken else text)
        for text, is_spoken in zip(texts, spoken.tolist(), strict=True)
    )
    lengths, owners = np.array(list(map(word_count, texts)), np.int64), words.owners
    fillers = words.among(FILLERS) & spoken[owners]
    keys, firsts, lasts = terms_of(words)
    real = ~(fillers[firsts] | fillers[lasts])
    terms, example, codes = np.unique(keys[real], return_index=True, return_inverse=True)
    holders, held = np.divmod(np.unique(owners[firsts[real]] * len(terms) + codes), len(terms) or 1)
    first, last = firsts[real][example], lasts[real][example]
    is_pair, frequency = first != last, np.bincount(held, minlength=len(terms))

    def share_in(marked: Array) -> Doubles:
        return np.asarray(np.bincount(held, marked[holders], len(terms)) / frequency)

    sizes = np.array([len(form.encode(errors="replace")) for form in words.forms])[words.codes]
    said = np.diff(words.starts) - np.bincount(owners, fillers, count)
    is_aside = spoken & (said <= _SHORT_TURN)
    is_asked = np.isin(terms, terms_of(Words.of([words_of(passage.query)]))[0])
    # A query's rare words say more about it than its common ones.
    asked = is_asked * np.log((count + 1) / (frequency + 0.5)) / np.sqrt(frequency)
    overlap = np.bincount(holders, asked[held], count)
    match = overlap / (overlap.max() or 1)
    is_dialogue = bool(2 * spoken.sum() > count)
    term_features = _term_features(
        frequency, is_pair, np.maximum(sizes[first], sizes[last]), share_in(is_aside), is_dialogue
    )
    room = min(passage.budget / max(lengths.sum(), 1), 1)
    term_features |= {
        "new long word, by room": room * ~is_pair * (sizes[first] > 4),
        "term near the query": np.sqrt(share_in(match) * frequency / frequency.max(initial=1)),
    }
    is_question = np.array([bool(_QUESTION.search(text[-20:])) for text in texts])
    questions, answers = _exchanges(speakers, is_question, is_aside)
    turn_starts = np.diff(speakers, prepend=-1) != 0
    talk = np.bincount(speakers + 1, lengths)[speakers + 1] / max(lengths.sum(), 1)
    order = np.arange(count)
    opened = np.maximum.accumulate(order * (np.diff(passage.sources, prepend=-1) != 0))
    place, scale = order - opened, lengths / 10
    sentence_features = {
        "sentence": np.ones(count),
        "words": scale,
        "written share of the budget": ~spoken * lengths / passage.budget,
        "spoken words": scale * spoken,
        "early in its text": ~spoken * np.minimum(scale, 1) / (1 + place),
        "early in the talk": scale * spoken * (order < count / 10),
        "late in the talk": scale * spoken * (order > count * 0.85),
        "fillers and notes": spoken * np.maximum(lengths - said, 0) / 10,
        "aside": is_aside,
        "scrap": ~spoken & (said <= _SHORT_TURN),
        "question": is_question,
        "answer": np.isin(order, answers),
        "opens a turn": spoken & turn_starts,
        "speaker's share": scale * spoken * talk,
        "matches the query": match,
    }
    return Description(
        lengths, sentence_features, terms, term_features, holders, held, questions, answers
    )


def _term_features(
    frequency: Ints, is_pair: Bools, sizes: Ints, in_asides: Doubles, is_dialogue: bool
) -> dict[str, Array]:
    """Size in bytes tells content words from function words, which are short in every language.
    Words that stand alone as a turn, such as "yeah", are backchannels.
    """
    share = frequency / frequency.max(initial=1)
    recurring = np.log(frequency) / np.log(frequency.max(initial=2))
    features: dict[str, Array] = {}
    for kind, is_kind in (("word", ~is_pair), ("pair", is_pair)):
        for size, fits in (("short", sizes <= 4), ("long", sizes > 4)):
            name = f"{'spoken' if is_dialogue else 'written'} {size} {kind}"
            features[f"{name}, by share"] = is_kind * fits * share
            features[f"{name}, by root share"] = is_kind * fits * np.sqrt(share) * (frequency > 1)
            features[f"{name}, by log count"] = is_kind * fits * recurring
    return features | {"new word": ~is_pair, "term of asides": in_asides * recurring}


def _exchanges(speakers: Ints, is_question: Bools, is_aside: Bools) -> tuple[Ints, Ints]:
    """Each spoken question, with the first real remark by someone else within three sentences."""
    questions = np.flatnonzero(is_question & (speakers >= 0))
    later = np.minimum(questions[:, None] + np.arange(1, 4), len(speakers) - 1)
    fits = (speakers[later] != speakers[questions, None]) & ~is_question[later]
    rank = fits * (2 - is_aside[later])
    answered = fits.any(axis=1)
    return questions[answered], later[np.arange(len(later)), rank.argmax(axis=1)][answered]
