"""Speech loses its noises, and nothing that was meant."""

import numpy as np
import pytest

from partwise.stages.summarizing.sentences import tidied
from partwise.stages.summarizing.tidying import fluent, respaced


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [
        ("en", "Um, so, uh, we we need to to fix the the roof.", "we need to fix the roof."),
        ("en", "W-we need a bud- budget.", "we need a budget."),
        ("en", "He [the mayor] agreed [laughs].", "He [the mayor] agreed."),
        ("en", "We need the [inaudible] by Friday.", "We need the... by Friday."),
        ("en", "He went to the ER, um, yesterday.", "He went to the ER, yesterday."),
        ("en", "All right, the plan is, you know, too dear.", "the plan is too dear."),
        ("en", "It was down for, like, an hour.", "It was down for an hour."),
        ("en", "The a roof would cost, um, forty pounds.", "a roof would cost forty pounds."),
        ("en", "Seventy five seventy five percent agree.", "Seventy five percent agree."),
        ("en", "Uh-huh.", ""),
        ("de", "Das Dach kostet, äh, 400 Euro.", "Das Dach kostet 400 Euro."),
        ("de", "Äh, er kommt um acht, ähm, ins Büro.", "er kommt um acht, ins Büro."),
        ("fr", "Euh, nous nous sommes décidés.", "nous nous sommes décidés."),
        ("zh", "嗯\uff0c我们决定了。", "我们决定了。"),
    ],
)
def test_fillers_stutters_and_notes_go(language, said, written):
    assert fluent(said, language, False) == written


@pytest.mark.parametrize(
    "said",
    [
        "The wire is .5 mm thick.",
        "The battery has 40 Ah of charge.",
        "I know that that is wrong.",
        "It is very very slow.",
        "The code is one one two.",
        "The price is right.",
        "With plan A the roof stays.",
        "So many people came.",
        "Well water is unsafe.",
        "All right turns are banned.",
        "We will go to Bora Bora.",
        "Re-read the t-test.",
        "No, no, we do not agree.",
        ".NET is what we use.",
        "Er kommt um acht.",
    ],
)
def test_what_only_looks_like_them_stays(said):
    assert fluent(said, "en", False) == said


def test_a_verbatim_transcript_loses_the_halves_of_words():
    said = "{vocalsound} Um the L_C_D_ s screen {disfmarker} it's it's too expen expensive ."
    assert fluent(said, "en", True) == "the LCD screen... it's too expensive."


def test_a_tokenizers_spaces_go_but_not_those_of_french():
    assert (
        respaced("It does n't fit ( at all ) , sadly .", "en") == "It doesn't fit (at all), sadly."
    )
    assert respaced("Il pleut : quel temps !", "fr") == "Il pleut : quel temps !"


def test_turns_are_cut_into_sentences_and_an_interrupted_one_is_joined():
    texts = ["The roof leaks. Um, the repair would cost", "Mm-hmm.", "about 900 pounds.", "Fine."]
    found = tidied(texts, np.array([0, 1, 0, 1]), np.zeros(4, int), "en")
    assert [(each.text, each.leaves) for each in found if each.text] == [
        ("The roof leaks.", (0,)),
        ("The repair would cost about 900 pounds.", (0, 2)),
        ("Fine.", (3,)),
    ]


def test_written_text_keeps_its_words():
    text = "So, um, the the word {name} means [laughs] here."
    assert tidied([text], np.array([-1]), np.zeros(1, int), "en")[0].text == text
