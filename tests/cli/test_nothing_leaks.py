"""Rare text stays out of model files, and users' text does not control the terminal."""

import io
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from support import TwoWords, from_text, to_text, toy_reviews

import partwise as pw

SECRET = "zqxmira"


def treebank(toy):
    def row(number, form, tag="_", head="_", relation="_"):
        return f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"

    token = row("1-2", f"{SECRET}'s") + row(1, SECRET, "X", 3, "odd") + row(2, "is", "X", 1, "odd")
    sentence = token + row(3, f"{SECRET}@example.org", "SYM", 0, "root") + "\n"
    return from_text(to_text(toy[:12]) + sentence * 2)


def dicts(corpus):
    return [[{"w": w} for w in s.words] for s in corpus], [s.column("upos") for s in corpus]


REVIEWS = [*toy_reviews(8, 0), {"text": f"{SECRET}@example.org", "label": "odd"}]
MODELS = {
    "tagger": lambda trees: pw.Tagger().fit(trees),
    "word classes": lambda trees: pw.Tagger(templates=["class9[0]"]).fit(trees),
    "dicts": lambda trees: pw.Tagger().fit(*dicts(trees)),
    "parser": lambda trees: pw.Parser().fit(trees),
    "searn": lambda trees: pw.Parser(learner="searn", jackknife=True).fit(trees),
    "classifier": lambda _: pw.DocumentClassifier().fit(REVIEWS),
    "clusterer": lambda _: pw.Clusterer(n_clusters=3).fit(REVIEWS),
    "own": lambda trees: pw.StructuredModel(TwoWords()).fit(
        [s.words for s in trees], [[0, 1]] * 14
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_holds_common_words_only(partwise, toy, name):
    MODELS[name](treebank(toy)).save("m.pw")
    shown = partwise("inspect m.pw -n 20")
    assert SECRET[:4].encode() not in Path("m.pw").read_bytes()
    assert any(word in shown for word in ("the", "every", "some", "great"))


def test_a_rare_token_is_still_cut_into_its_words(partwise, toy):
    pw.Tagger().fit(treebank(toy)).save("m.pw")
    (found,) = pw.read(io.StringIO(f"{SECRET}'s"), format="lines", tagger=pw.load("m.pw"))
    assert found.words[0] == SECRET


def test_summaries_warnings_and_errors_hold_no_control_characters(partwise):
    Path("a\x1b[2J.txt").write_text("It \x1b]0;title\x07works\x9b2J.")
    Path("b.csv").write_text("\x1b[2J,\x07\n")
    printed = partwise("summarize a\x1b[2J.txt --query \x1b") + "".join(partwise.said)
    printed += partwise("summarize b.csv", 1)
    assert "works" in printed
    assert not set(printed) & set("\x1b\x07\x9b")


def test_nor_do_predictions_on_a_terminal(partwise, toy):
    pw.Tagger().fit(toy[:3]).save("m.pw")
    Path("a.txt").write_text("a\x1b[2Jb\n")
    assert "\x1b" in partwise("predict m.pw a.txt")
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "partwise", "predict", "m.pw", "a.txt"], stdout=theirs, check=True
    )
    assert os.read(ours, 1000).decode().startswith("a\ufffd[2Jb\t")
