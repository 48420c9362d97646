"""Taggers that cut text into words, and parsers that are trained for a tagger's output."""

import io

import pytest
from support import blanked, from_text, written

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.training.tagging.fitter import fit_like
from partwise.training.tagging.held_out import jackknifed

GLUED = "SpaceAfter=No"


def treebank():
    def row(number, form, misc="_"):
        return f"{number}\t{form}\t_\t{'_' if '-' in str(number) else 'X'}\t_\t_\t_\t_\t_\t{misc}\n"

    sentences = [
        row("1-2", "zum") + row(1, "zu") + row(2, "dem") + row(3, f"{word}-Bahn", GLUED)
        + row(4, ",") + row("5-6", f"l'{word}", GLUED) + row(5, "l'") + row(6, word) + row(7, ".")
        for word in ("Auto", "Eis", "Berg", "Ring", "Hoch", "Seil")
    ]  # fmt: skip
    return from_text("\n".join(sentences))


def test_a_tagger_cuts_words_as_its_treebank_did(tmp_path):
    pw.Tagger().fit(treebank()).save(tmp_path / "tagger.pw")
    text = "Zum Stadt-Rand, l'Ost zum."
    (sentence,) = pw.read(io.StringIO(text), format="text", tagger=pw.load(tmp_path / "tagger.pw"))
    assert sentence.words == ["Zu", "dem", "Stadt-Rand", ",", "l'", "Ost", "zu", "dem", "."]
    assert written(sentence).strip() == text
    assert set(sentence.column("upos")) == {"X"}


def test_a_treebank_without_spacing_teaches_nothing_of_it(toy):
    (sentence,) = pw.read(io.StringIO("a fox, a-b"), format="text", tagger=pw.Tagger().fit(toy))
    assert sentence.words == ["a", "fox", ",", "a", "-", "b"]


def test_jackknifed_tags_come_from_taggers_that_have_not_seen_the_sentence(toy):
    odd = from_text("1\tzzz\t_\tUNIQUE\t_\t_\t0\troot\t_\t_\n")
    corpus = toy[:40] + odd + toy[40:]
    tagger = pw.Tagger().fit(corpus)
    found = as_corpus(jackknifed(*fit_like(tagger._stage, as_table(corpus), "upos", 0)))
    assert found[40].column("upos") != odd[0].column("upos")
    assert found[:40] == toy[:40]


@pytest.mark.parametrize("jackknife", [False, True])
def test_a_parser_for_a_tagger_reads_words_and_tags_alone(toy, toy_test, jackknife):
    rich = as_table(toy).with_columns({"xpos": as_table(toy).columns["deprel"]})
    tagger, raw = pw.Tagger().fit(toy), blanked(toy, "upos", "head")
    parser = pw.Parser(learner="searn", jackknife=jackknife)
    parser.fit(as_corpus(rich)[:30], unlabeled=raw, dev=blanked(toy_test, "upos"), tagger=tagger)
    assert parser.supervision_ == "semi-supervised"
    assert parser.score(toy_test) > 0.85  # With XPOS missing, this would warn.


def test_jackknifing_needs_tags_and_a_tagger_must_be_one(toy, toy_test, toy_parser):
    assert pw.Parser(learner="searn", jackknife=True).fit(toy).score(toy_test) > 0.9
    with pytest.raises(pw.PartwiseError, match="needs trees with tags"):
        pw.Parser(jackknife=True).fit(blanked(toy, "upos"))
    with pytest.raises(pw.PartwiseError, match="must be a Tagger"):
        pw.Parser().fit(toy, tagger=toy_parser)
