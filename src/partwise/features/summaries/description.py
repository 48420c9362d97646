"""A document's sentences and terms, with their features."""

import re
from typing import NamedTuple

import numpy as np

from partwise.data.prose import word_count, words_of
from partwise.features.summaries.content import content_of
from partwise.features.summaries.quality import quality_features
from partwise.features.summaries.source import SourceText
from partwise.features.summaries.terms import (
    Terms,
    content_features,
    recurrence,
    size_features,
    terms_of,
)
from partwise.features.words import Words
from partwise.runtime.arrays import Array, Bools, Doubles, Ints

FILLERS = frozenset(
    "uh um uhm er erm ah eh oh hm hmm mm mmm mhm huh äh ähm öh euh ehm эм ээ 嗯 呃 음".split()  # noqa: SIM905
)
# A transcriber's notes: {vocalsound}, [laughs], <noise>.
_NOTE = re.compile(r"\{[^{}]{1,30}\}|\[[^\[\]]{1,30}\]|<[^<>]{1,30}>")
_QUESTION = re.compile(r"[?\uff1f\u061f\u037e]\W*$")
_SHORT_TURN = 3


class Description(NamedTuple):
    """The sentence and term features say what is relevant, and the quality features what reads
    well. `answers[i]` answers `questions[i]`.
    """

    lengths: Ints
    sentence_features: dict[str, Array]
    terms: Terms
    term_features: dict[str, Array]
    quality_features: dict[str, Array]
    questions: Ints
    answers: Ints


def describe(passage: SourceText) -> Description:
    texts, speakers, count = passage.texts, passage.speakers, len(passage.texts)
    spoken = speakers >= 0
    words = Words.of(
        words_of(_NOTE.sub(" ", text) if is_spoken else text)
        for text, is_spoken in zip(texts, spoken.tolist(), strict=True)
    )
    lengths, owners = np.array(list(map(word_count, texts)), np.int64), words.owners
    fillers = words.among(FILLERS) & spoken[owners]
    terms, content = Terms.of(words, fillers), content_of(words, passage.language)
    sizes = np.array([len(form.encode(errors="replace")) for form in words.forms])[words.codes]
    said = np.diff(words.starts) - np.bincount(owners, fillers, count)
    is_aside, match = spoken & (said <= _SHORT_TURN), _query_match(passage.query, terms)
    medium = "spoken" if passage.is_dialogue else "written"
    room, is_word = min(passage.budget / max(lengths.sum(), 1), 1), ~terms.is_pair
    share = terms.frequency / terms.frequency.max(initial=1)
    term_features = {
        **size_features(terms, sizes, medium),
        **content_features(terms, content.information, medium),
        "new word": is_word,
        # Words that stand alone as a turn, such as "yeah", are backchannels.
        "term of asides": terms.term_means(is_aside) * recurrence(terms),
        "new long word, by room": room * is_word * (sizes[terms.first] > 4),
        "term near the query": np.sqrt(terms.term_means(match) * share),
    }
    is_question = np.array([bool(_QUESTION.search(text[-20:])) for text in texts])
    questions, answers = _exchanges(speakers, is_question, is_aside)
    quality = quality_features(passage, lengths, is_question, terms, content)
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
        "written in the first person": ~spoken * quality["first person"],
        "conversational words": quality.get("conversational words", np.zeros(count)),
        "articles and prepositions": quality.get("articles and prepositions", np.zeros(count)),
    }
    return Description(
        lengths, sentence_features, terms, term_features, quality, questions, answers
    )


def _query_match(query: str, terms: Terms) -> Doubles:
    """Up to 1 for each sentence. A query's rare words say more about it than its common ones."""
    is_asked = np.isin(terms.keys, terms_of(Words.of([words_of(query)]))[0])
    rarity = np.log((terms.sentences + 1) / (terms.frequency + 0.5)) / np.sqrt(terms.frequency)
    overlap = terms.sentence_sums(is_asked * rarity)
    return np.asarray(overlap / (overlap.max() or 1))


def _exchanges(speakers: Ints, is_question: Bools, is_aside: Bools) -> tuple[Ints, Ints]:
    """Each spoken question, with the first real remark by someone else within three sentences."""
    questions = np.flatnonzero(is_question & (speakers >= 0))
    later = np.minimum(questions[:, None] + np.arange(1, 4), len(speakers) - 1)
    fits = (speakers[later] != speakers[questions, None]) & ~is_question[later]
    rank = fits * (2 - is_aside[later])
    answered = fits.any(axis=1)
    return questions[answered], later[np.arange(len(later)), rank.argmax(axis=1)][answered]
