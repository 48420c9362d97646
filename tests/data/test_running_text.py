import io
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import to_text, written

import partwise as pw
from partwise.data.corpus import as_table
from partwise.data.formats import blocks

BOOK = """Chapter 1

Mr. Smith didn't write to a@b.com. "Go now. It's 3.50," she said,
and--left. (See http://x.org/a?b=1.) 他好。你好。
"""


def cut(text, format="text", **options):
    return pw.read(io.StringIO(text), format=format, **options)


def test_sentences_and_words():
    assert [" ".join(each.words) for each in cut(BOOK)] == [
        "Chapter 1",
        "Mr. Smith did n't write to a@b.com .",
        '" Go now .',
        "It 's 3.50 , \" she said , and -- left .",
        "( See http://x.org/a?b=1 . )",
        "他 好 。",
        "你 好 。",
    ]
    assert "".join(map(written, cut(BOOK))).split() == BOOK.split()


def test_a_stray_quote_does_not_swallow_the_sentences_after_it():
    assert len(cut('He is 6" tall. ' + "It rains. " * 50 + 'She is 5" tall.')) == 52


def test_a_sentence_a_line():
    text = "a well-known U.S. firm . It is\n\nNo stop"
    assert [len(each) for each in cut(text, "tokens")] == [7, 2]
    assert [len(each) for each in cut(text, "lines")] == [9, 2]


@given(
    st.text(
        st.characters(exclude_categories=["Cs"]) | st.sampled_from(" \n.\"'(-n't漢"), max_size=40
    )
)
@pytest.mark.parametrize("format", ["text", "lines", "tokens"])
def test_no_character_is_lost_and_the_output_reads_back(format, text):
    corpus = cut(text, format)
    for sentence in corpus:
        assert f"\n# text = {written(sentence).strip()}\n" in str(sentence)
    clean = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
    assert "".join("".join(each.words) for each in corpus) == "".join(clean.split())
    assert pw.read(io.StringIO(to_text(corpus)), format="conllu") == corpus


def test_blocks_give_what_the_whole_text_does(monkeypatch):
    text = "He met Mr.\nLee, who said\nnothing. Then\nhe left.\n" * 200
    whole = cut(text)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 10)
    assert cut(text) == whole
    assert len(set(re.findall("sent_id.*", to_text(whole)))) == len(whole) == 400


def test_a_folder_is_its_visible_files(tmp_path):
    (tmp_path / "b").mkdir()
    for name, text in {"b/z.txt": "Two.", "a.txt": "One.", ".hidden": "No."}.items():
        (tmp_path / name).write_text(text)
    assert [each.words[0] for each in pw.read(tmp_path, format="text")] == ["One", "Two"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(pw.PartwiseError, match="holds no files"):
        pw.read(tmp_path / "empty")


def test_text_without_its_format_says_so():
    with pytest.raises(pw.PartwiseError, match="--format text"):
        cut(BOOK, None)
    with pytest.warns(pw.PartwiseWarning, match="--format text"):
        cut("One line of running text.", None)


@pytest.mark.parametrize(("language", "word"), [("en", "n't"), ("de", "dem"), ("zh", "我們")])
def test_parsed_text_is_valid_ud(corpora, tmp_path, language, word):
    treebank = pw.read(corpora / "ud" / language / "train.conllu")[:400]
    text = {"en": BOOK, "de": "Im Haus geht es zum Ende.", "zh": "我們在1999年來。"}[language]
    tagger = pw.Tagger(iterations=2).fit(treebank)
    parser = pw.Parser(learner="searn", iterations=1).fit(treebank[:50], tagger=tagger)
    parsed = parser.predict(cut(text, tagger=tagger, language=language))
    assert word in {form for sentence in parsed for form in sentence.words}
    pw.write(parsed, tmp_path / "out.conllu")
    validator = Path(sys.executable).with_name("udvalidate")
    subprocess.run(
        [validator, "--lang", language, "--level", "2", tmp_path / "out.conllu"], check=True
    )


@given(
    st.text("ab. \n\t\ufeff\xa0é'\u0301\u1112\u1161\u0958\u2000😀"),
    st.sampled_from(["text", "lines"]),
)
def test_each_word_knows_its_place_in_the_text_as_it_was_given(text, format):
    table = as_table(pw.read(io.StringIO(text), format=format))
    for word, (start, stop) in zip(
        table.columns["form"].strings(), table.origin.spans, strict=True
    ):
        assert word in unicodedata.normalize("NFC", text[start:stop].replace("\ufeff", ""))
        assert stop - start <= 3 * len(word) + text[start:stop].count("\ufeff") + 1


def test_offsets_hold_across_blocks_and_follow_a_choice_of_sentences(monkeypatch, toy):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 300)
    text = "".join(f"  Cafe\u0301 {' '.join(each.words)}.\n\n" for each in toy)
    corpus = pw.read(io.StringIO(text), format="text")
    table = as_table(corpus[::-7] + toy[:1])
    found = [unicodedata.normalize("NFC", text[a:b]) for a, b in table.origin.spans if a >= 0]
    assert found == [word for each in corpus[::-7] for word in each.words]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("emoji", ["@maple_tree", "#roadtrip", ":)", "kim@example.org"]),
        ("units", ["3:30", "2024-05-01"]),
        ("hyphen-wrap", ["representatives", "adjourned"]),
        ("no-space", ["it", "Was", "example.com"]),
        ("zero-width", ["We", "left"]),
    ],
)
def test_words_of_the_cases(name, words):
    corpus = pw.read(Path(__file__).parents[1] / "cases" / "text" / f"{name}.txt", format="text")
    assert set(words) <= {word for each in corpus for word in each.words}


@pytest.mark.parametrize("mark", ["\u200b", "\u200f", "\u2060", "\xad"])
def test_an_invisible_character_is_never_a_word(mark):
    words = [each.words for each in cut(f"{mark}It rains.{mark} {mark} We left{mark}.\n\n{mark}")]
    assert [[word.strip(mark) for word in each] for each in words] == [
        ["It", "rains", "."],
        ["We", "left", "."],
    ]
