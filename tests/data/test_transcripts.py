"""Subtitles and exported transcripts give sentences, with their speakers and times."""

import io
from pathlib import Path

import pytest

import partwise as pw
from partwise.data.prose import leaves

CASES = Path(__file__).parents[1] / "cases" / "transcripts"
MEETING = [
    ("Mara Quill", "0:00", "We need to decide on the budget for the new warehouse."),
    ("Tom Reed", "0:05", "The warehouse budget is too small for the loading dock."),
    ("Mara Quill", "0:10", "Okay."),
    ("Ines Vale", "0:15", "I suggest we move the training budget to the warehouse this year."),
    ("Tom Reed", "0:20", "That would pay for the loading dock and the roof."),
    ("Mara Quill", "0:25", "Then we agree to move the budget and build the dock in May."),
]
RECIPE = [
    "today we bake a simple rye bread",
    "you need rye flour water and salt",
    "mix the flour and the water first",
    "then let the dough rest overnight",
    "bake the bread for one hour",
    "and let the bread cool before cutting",
]


def case(name):
    return (CASES / name).read_text("utf-8")


def turns(found):
    return [(leaf.get("speaker"), leaf.get("time"), leaf["text"]) for leaf in found]


def said(text):
    return turns(pw.read(io.StringIO(text), format="subtitles")[0]["children"])


def words(text):
    return [each for _, _, each in said(text)]


def vtt(*cues):
    times = "00:{0:02}.000 --> 00:{1:02}.000"
    return "WEBVTT\n\n" + "".join(f"{times.format(n, n + 1)}\n{c}\n\n" for n, c in enumerate(cues))


def test_teams():
    found = pw.read(CASES / "teams.vtt")[0]["children"]
    assert turns(found) == MEETING
    assert [leaf["source"].rpartition(":")[2] for leaf in found[:3]] == ["5", "9", "13"]


def test_otter():
    assert turns(leaves(case("otter.txt"), "en")) == MEETING


def test_what_otter_adds_is_left_out():
    head = "Budget\n\nSUMMARY KEYWORDS\ndock, roof\n\nSPEAKERS\nTom Reed, Mara Quill\n\n"
    text = f"{head}{case('otter.txt')}1:02:03\nGood.\n\nTranscribed by https://otter.ai\n"
    assert turns(leaves(text, "en")) == [
        (None, None, "Budget"),
        *MEETING,
        ("Mara Quill", "1:02:03", "Good."),
    ]


def test_times_on_lines_of_their_own():
    assert turns(leaves("0:00\nWe bake.\n0:04\nIt rises.", "en")) == [
        (None, "0:00", "We bake."),
        (None, "0:04", "It rises."),
    ]
    meet = "00:00:00\n\nAnn: Go?\nBo: Yes.\n00:05:00\n\nAnn: Now?\nBo: Now."
    assert [(name, text) for name, _, text in turns(leaves(meet, "en"))] == [
        *[("Ann", "Go?"), ("Bo", "Yes.")],
        *[("Ann", "Now?"), ("Bo", "Now.")],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Welcome 9:00\nBy the chair.\nLunch 12:30\nIn the hall.",
        "Best part (0:45)\nSo good.",
        "Best part (0:45)\nYes.\nMy part (1:05)\n" + "So good.\n" * 50,
        "9:00\nWelcome\n12:30\nLunch",
        "Intro  0:00\nDough  1:20\nBaking  4:05",
        "We meet at 0:30\nand go.\nWe meet at 0:45\nand stay.",
    ],
)
def test_agendas_chapters_and_comments_are_no_transcripts(text):
    found = leaves(text, "en")
    assert " ".join(leaf["text"] for leaf in found).split() == text.split()
    assert {key for leaf in found for key in leaf} == {"text"}


def test_youtube_gives_each_word_once():
    assert words(case("youtube.vtt")) == RECIPE
    assert words(case("youtube.vtt").replace("\n \n", "\n\n")) == RECIPE


def test_rolling_captions_without_word_times_give_each_word_once():
    assert words(vtt("We bake", "We bake\nbread and", "bread and\ncakes.")) == [
        "We bake bread and cakes."
    ]


def test_what_is_said_again_stays():
    assert words(vtt("No.", "No.", "No.")) == ["No."] * 3


SUBRIP = [
    (None, "0:00", MEETING[0][2]),
    (None, "0:10", MEETING[1][2]),
    (None, "0:20", MEETING[5][2]),
]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\n\n" + text.rstrip(),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace(",000", ".000"),
        lambda text: text.replace("<i>", '{\\an8}<font color="#fff">').replace("</i>", "</font>"),
        lambda text: text + "7\n00:00:30,000 --> 00:00:31,000\n\n",
        lambda text: "WEBVTT\n\n" + text,
        lambda text: "\n".join(line for line in text.split("\n") if not line.isdigit()),
    ],
)
def test_subrip_gives_sentences_across_cues(change):
    assert said(change(case("plain.srt"))) == SUBRIP


def test_zoom_names_the_account_in_each_cue():
    text = vtt("ann's iPhone 12: We move", "ann's iPhone 12: the dock.", "Bo (he/him): Plan: yes.")
    assert said(text) == [
        ("ann's iPhone 12", "0:00", "We move the dock."),
        ("Bo (he/him)", "0:02", "Plan: yes."),
    ]


def test_voices():
    text = vtt(
        "<v.loud Lee, Ann &amp; Co>We move\nthe</v>", "<v Lee,\xa0Ann &amp; Co>dock.</v> <v Bo>No."
    )
    assert said(text) == [("Lee, Ann & Co", "0:00", "We move the dock."), ("Bo", "0:01", "No.")]


def test_the_short_times_of_teams():
    assert said("WEBVTT\n\n1:2:3.40 --> 1:2:5.0\n<v Bo>Hi.</v>") == [("Bo", "1:02:03", "Hi.")]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["- Are you in\n- Yes."], ["Are you in", "Yes."]),
        (["Come in", ">> Thanks."], ["Come in", "Thanks."]),
        (["[Music]", "we start now."], ["[Music]", "we start now."]),
        (["It was", "-5 degrees."], ["It was -5 degrees."]),
        (["The plan is this: go."], ["The plan is this: go."]),
        (["If a < b, A --> B &amp; <sighs> <b>C</b>."], ["If a < b, A --> B & <sighs> C."]),
        (["It is", "42", "NOTE that."], ["It is 42 NOTE that."]),
        (["今日は", "晴れです。"], ["今日は晴れです。"]),
    ],
)
def test_the_words_of_cues(cues, expected):
    assert words(vtt(*cues)) == expected


def test_comments_and_styles_are_not_said():
    text = vtt("One.", "Two.").replace("WEBVTT", "WEBVTT - Talk\n\nSTYLE\n::cue { color: red }")
    assert words(text.replace("One.", "One.\n\nNOTE check\nthis") + "NOTE end") == ["One.", "Two."]


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        ("plain.srt", "00:00:05,000 -->", "00:00:05,000 ->", 6),
        ("plain.srt", "00:00:05,000 -->", "00:00:xx,000 -->", 6),
        ("plain.srt", "\n2\n", "\n", 5),
        ("plain.srt", "25,000 --> 00:00:29,000\nand build the dock in May.", "2", 22),
        ("teams.vtt", "00:00:05.000 -->", "00:00:05 -->", 8),
        ("teams.vtt", "00:00:05.000 -->", "00:00:05.000 ->", 8),
        ("teams.vtt", "WEBVTT\n", "WEBVTT\n\nWords without times.\n", 3),
    ],
)
def test_a_damaged_cue_is_refused_and_not_dropped(name, old, new, line):
    with pytest.raises(pw.PartwiseError, match=f"line {line}: cannot read a cue .* times such as"):
        said(case(name).replace(old, new))


def test_subtitles_in_a_string():
    found = pw.Summarizer().predict([{"text": case(name)} for name in ("teams.vtt", "plain.srt")])
    assert [turns(each["children"]) for each in found] == [MEETING, SUBRIP]


def test_other_text_is_no_subtitles():
    assert leaves("WEBVTT is a format.", "en") == [{"text": "WEBVTT is a format."}]
    with pytest.raises(pw.PartwiseError, match=r"line 2: subtitles start with .* name the file"):
        said("\nWe bake.")
