"""What the summarizer sees in a word and in a sentence."""

import pytest

from partwise.data.prose import words_of
from partwise.features.frequencies import frequencies, language_of
from partwise.features.summaries.content import content_of
from partwise.features.words import Words
from partwise.stages.summarizing.candidates import Candidates

GOOD = "The council will replace the library roof in May."
FLAWS = {
    "They are good at golf.": "opens with a dangling pronoun",
    "It really doesn't.": "says little",
    "But the shelves are dry.": "opens with a connective",
    "I hope this helps.": "small talk",
    "Can you hear me?": "small talk",
    "A bigger, brighter room upstairs.": "no verb",
    "Could be cheaper in the spring.": "no subject",
    "The second one is the reading room.": "one of a list",
    "If the money comes in time.": "no main clause",
    "and the gutters are full.": "starts midway",
    "The other problem with the": "unfinished",
}


def features_of(texts):
    source = Candidates.of({"children": [{"text": text} for text in texts]}, None, 100)
    found = source.description.quality_features
    return [{name for name in found if found[name][at]} for at in range(len(texts))]


def test_each_flaw_is_seen_and_a_good_sentence_has_none():
    good, *flawed = features_of([GOOD, *FLAWS])
    assert not good & set(FLAWS.values())
    assert [
        t for (t, flaw), found in zip(FLAWS.items(), flawed, strict=True) if flaw not in found
    ] == []


def test_a_pronoun_does_not_dangle_after_its_noun_or_as_a_dummy():
    found = features_of(["The roof leaks when it rains.", "It is hard to heat the hall."])
    assert not [name for each in found for name in each if "dangling" in name]


@pytest.mark.parametrize(
    "text",
    [
        "We have agreed to pay 40 € for the roof.",
        "Wir haben beschlossen, für das Dach 40 € zu zahlen.",
        "Nous avons décidé de payer 40 € pour le toit.",
    ],
)
def test_decisions_and_amounts_are_seen(text):
    assert features_of([text])[0] >= {"decision", "figure", "amount"}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The roof of the library is leaking.", "en"),
        ("Das Dach der Bibliothek ist undicht.", "de"),
        ("Крыша библиотеки течёт, и это не в первый раз.", "ru"),
        ("图书馆的屋顶在漏水。", "zh"),
        ("Paa la maktaba linavuja tena leo.", ""),
        ("12 34", ""),
    ],
)
def test_the_language_is_told_from_the_words(text, language):
    assert language_of(words_of(text)) == language


def test_words_are_measured_against_ordinary_language():
    assert (frequencies("en")["the"], frequencies("en")["battery"]) == (7.7, 4.5)
    words = Words.of([["the", "thing", "yeah", "price", "gutter"]])
    assert content_of(words, "en").information == pytest.approx([0, 0, 0, 0.5, 1], abs=0.05)


def test_without_a_list_short_and_frequent_words_say_least():
    words = Words.of([["na", "maktaba", "na", "paa", "na", "maktaba"]])
    assert content_of(words, "").information[:2].tolist() == [0, 1]
