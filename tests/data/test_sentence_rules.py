# ruff: noqa: RUF001
import io
import textwrap
from itertools import pairwise
from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import partwise as pw
from partwise.data.line_ends import INVISIBLE, layout_starts, wrapped_hyphens
from partwise.data.prose import ends_sentence, leaves
from partwise.data.sentence_rules import sentence_starts

CASES = Path(__file__).parents[1] / "cases" / "text"


def marked(text, starts):
    return "¦".join(text[a:b] for a, b in pairwise([0, *starts, len(text)]))


def texts(text, language="en"):
    return [leaf["text"] for leaf in leaves(text, language)]


@pytest.mark.parametrize(
    ("name", "language", "last_words"),
    [
        ("citations", "en", "1911.[4] twice.[5][6] sway. details."),
        ("no-space", "en", '1931. it. cost? knows! engine". today.'),
        ("zero-width", "en", "pro\xadpos\xadal. them. early. soon."),
        ("arabic", "ar", "صباحاً. الاجتماع؟ تماماً."),
        ("ordinals-de", "de", "Park. Nordheim. Anlauf. Stock. Bahnhof."),
        ("greek", "el", "σταθμός; πλατεία. πόδια."),
        ("thai", "th", "วันแรก เช้า เล่ม ทุกวัน จ่าย"),
        ("bullets", "en", "notes faster. changed: notes images gone program. build."),
        ("emoji", "en", "job!👍🏿 y=2. please."),
        ("units", "en", "1.5kg. 2024-05-01. it."),
        ("hyphen-wrap", "en", "spring."),
    ],
)
def test_case_files(name, language, last_words):
    path, ends = CASES / f"{name}.txt", last_words.split()
    for code in {language, language if language == "de" else "en"}:
        found = texts(path.read_text("utf-8"), code)
        assert [text[-len(end) :] for text, end in zip(found, ends, strict=True)] == ends
        assert len(pw.read(path, format="text", language=code)) == len(ends)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "Ես եկա: ¦Նա ասաց. լավ է։ ¦Ժամը 10:30 է․ գնանք:"),
        ("hy", "Նա ասաց. Արամը եկավ: ¦«Լավ է»: ¦Գնանք:"),
        ("en", "သူလာ၏ ¦သူ၏ အိမ်၊ ကောင်းသည်။ ¦သွားမည်။"),
        ("en", "Τι\u037e ¦Ναι. ¦Ήρθε ο κ. Νίκος; ¦Όχι."),
        ("el", "Ήρθε το 1990; ¦Ναι. ¦Πού είναι το PC; ¦Εδώ."),
        ("en", "It is Armenia (Armenian: Հայաստան) or Athens (Athina; Αθήνα)."),
        ("de", "Im 19. und 20. Jahrhundert war es so. ¦Karl V. regierte."),
        ("en", "Take α; then β; Ann agrees: Bo does not | Cy does."),
        ("en", "वह आया। ¦वह गया | ¦डॉ. राम आए।"),
        ("en", "ሰላም። ¦ሰላም፡፡ ¦ሰላም:: ¦ሰላም፡ነው"),
        ("en", "ក។ ¦ខ៕ ¦བཀྲ་ཤིས། ¦وہ آیا۔ ¦وہ گیا"),
        ("zh", "他好。¦“你好!”¦好吗?¦是３．５。"),
        ("ja", "「行く。」と言った。¦「来た。」¦終わり。"),
        ("en", "It fell.[1, 2] ¦It rose.[citation needed] ¦It held.¹² ¦Lee et al. (2009) agree."),
        ("en", "Use example.com, file.Name(), U.S.Army, Ph.D, ASP.NET or Amazon.Com now."),
        ("en", "See http://a.org/x.Html or http://a.org/b?Query and www.Example now."),
        ("en", "Call java.util.List or fmt.Println with Mr.Smith or ann.Lee@a.org now."),
        ("en", "I came.¦He left.¦I stayed!¦Why not?"),
        ("en", "We left.\u200b¦They came.\u200f \u2060¦Dr\u200e. Lee saw a.\u200bcom too.\u200b"),
        ("en", "1. Close it. ¦2. Open it."),
        ("en", "He got 12. ¦Then J. K. Lee left... and came back... ¦Fine. :) ¦So be it."),
        ("en", '"Why?" she said. ¦"Go." ¦He went. ¦**Stop.** ¦No.'),
        ("fr", "« Viens. » ¦Il vit George W. Bush."),
        ("de", "Es war Montag, 4. Juli. ¦Er wurde 12. ¦Dann kam sein 13. Jahr. ¦»Gut.« ¦Ja."),
        ("cs", "Přišel 4. května. ¦Bylo jich 12. ¦Pak odešel."),
    ],
)
def test_sentence_starts(language, expected):
    text = expected.replace("¦", "")
    assert marked(text, sentence_starts(text, language)) == expected
    assert marked(text, sentence_starts(text.replace(" ", "\n"), language)) == expected


def test_documents_keep_a_short_quotation_whole_and_ignore_a_stray_quote():
    assert texts('He said "Go. Now." I went (Yes. Fast.) home.') == [
        'He said "Go. Now."',
        "I went (Yes. Fast.) home.",
    ]
    assert len(texts('He said "so. ' + "It rains. " * 50 + 'She is 5" tall.')) == 52


@pytest.mark.parametrize(
    "expected",
    [
        "Bring\n¦- tea\n¦- milk\n¦Then we can start.",
        "Steps:\n¦1) Close the program, and wait until\n   Windows has ended it\n¦2) open it",
        "• one\n¦• two and\nmore",
        "I. One\n¦II. Two",
        "a) one\n¦b) two",
        "# Title\n¦text\n¦## Part\n¦More",
        "Title\n=====\n¦Text",
        "Results\r\n¦The new build starts faster.\r\nIt is small.",
        "I met the\nPresident of the club on a rainy day.",
        "Wir treffen uns wie immer am\n4. Juli im Park, und dann am\n5. Juli im Garten.",
        "The plan that they had made\n- a bad one, as we all knew\nby then - came to nothing.",
    ],
)
def test_layout_starts(expected):
    text = expected.replace("¦", "")
    assert marked(text, layout_starts(text)[1:]) == expected


@pytest.mark.parametrize("width", range(20, 100, 7))
def test_wrapped_prose_is_cut_as_if_on_one_line(width):
    text = (
        "Ann Lee met Bo Smith in New York City on 4 May - a Monday - and told Congressman "
        "Featherstonehaugh of it. The count rose to 12. Nobody at General Electric knew. "
    ) * 9
    assert texts(textwrap.fill(text, width)) == texts(text)
    assert len(pw.read(io.StringIO(textwrap.fill(text, width)), format="text")) == 27


@pytest.mark.parametrize("line_end", ["\n", " \r\n  "])
@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("repre-\nsenta-\ntives", "representatives"),
        ("repre\xad\nsentatives", "representatives"),
        ("REPRE-\nSENTATIVES", "REPRESENTATIVES"),
        ("well-\nknown self-\nish", "well-known selfish"),
        ("anti-\nAmerican COVID-\n19 12-\nyear e-\nmail", "anti-American COVID-19 12-year e-mail"),
        ("state-\nof-the-\nart", "state-of-the-art"),
        ("co-\noperate, co-operate", "co-operate, co-operate"),
        ("low-\nland, lowland", "lowland, lowland"),
        ("a tree, a lined tree-\nlined road", "a tree, a lined tree-lined road"),
        ("the col-\nor of it", "the color of it"),
        ("pre-\nand post-war", None),
        ("two-\nor three-day", None),
        ("Ein-\nund Ausgang", None),
        ("a dash -\nand a gap-\n\nhere", None),
    ],
)
def test_wrapped_hyphens(wrapped, whole, line_end):
    text = given = wrapped.replace("\n", line_end)
    for start, stop in reversed(wrapped_hyphens(text)):
        text = text[:start] + text[stop:]
    assert text == (whole or given)


def test_joined_words_do_not_shift_the_lines():
    found = leaves("We ad-\njourned. It is well-\nknown.\n\u200b\nThe end", "en", "a")
    assert [(leaf["source"], leaf["text"]) for leaf in found] == [
        ("a:1", "We adjourned."),
        ("a:2", "It is well-known."),
        ("a:5", "The end"),
    ]


def test_a_line_ends_a_sentence_only_if_no_word_could_continue_it():
    assert all(ends_sentence(line, "en") for line in ("He left.", "Ես եկա:", "他好。", "Yes.[4]\r"))
    assert not any(ends_sentence(line, "en") for line in ("He met Mr.", "1.", "so", ""))


@given(
    st.text(
        st.characters() | st.sampled_from(f' \n\r.?-"(aA1ก;{INVISIBLE[:2]}\xad\ud800'), max_size=60
    ),
    st.sampled_from(["en", "de", "el", "hy", "th"]),
)
def test_any_text_gives_rising_offsets_of_visible_characters(text, language):
    starts = sentence_starts(text, language)
    assert starts == sorted(set(starts))
    assert all(text[:at].strip() and text[at].strip().strip(INVISIBLE) for at in starts)
    assert all(sentence.strip(INVISIBLE + " ") for sentence in texts(text, language))


def test_every_sentence_terminal_of_unicode_counts():
    marks = regex.findall(r"\p{STerm}", "".join(map(chr, range(0x20000))))
    missed = [mark for mark in marks if not sentence_starts(f"It rains{mark} We stay", "en")]
    # A comma, and a semicolon that only newer versions of Unicode list.
    assert missed == [mark for mark in marks if mark in "\u104a\u2024"]
