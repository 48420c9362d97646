"""From raw text to a full treebank."""

import io
import pickle
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from support import blanked, from_text, is_tree, restored, running_text, to_text, toy_language

import partwise as pw
from partwise.data.corpus import as_table
from partwise.data.formats import blocks

FILLED = ["lemma", "upos", "xpos", "feats", "head", "deprel"]
TRAIN, TEST = toy_language(60, 0), toy_language(20, 1)


@pytest.fixture(scope="module")
def nlp():
    return pw.Pipeline().fit(TRAIN)


def cells(corpus, *names):
    return [[each.column(name) for name in names] for each in corpus]


def test_it_learns_sentences_words_and_every_column_of_unseen_words(nlp):
    assert nlp.columns_ == FILLED
    assert cells(nlp.annotate(running_text(TEST)), "form", *FILLED) == cells(TEST, "form", *FILLED)
    assert nlp.score(TEST) == 1


def test_the_same_data_gives_the_same_file_on_any_number_of_threads(nlp, tmp_path):
    nlp.save(tmp_path / "a.pw")
    clone(nlp).set_params(n_jobs=1).fit(TRAIN).save(tmp_path / "b.pw")
    assert (tmp_path / "a.pw").read_bytes() == (tmp_path / "b.pw").read_bytes()
    expected = nlp.annotate(text := running_text(TEST), confidence=True)
    for copy in (pw.load(tmp_path / "a.pw"), pickle.loads(pickle.dumps(nlp))):
        assert copy.annotate(text, confidence=True) == expected


PIECES = [*"ab.~ \n\r\t|\\-1é\u0301\xa0\u200b\u200f\xad\u2028😀漢", "-\n", "ka", "gomim"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_the_output_gives_the_text_back_with_its_offsets(nlp, text):
    found = nlp.annotate(text)
    assert from_text(to_text(found)) == found
    if len(found):
        assert restored(found) == unicodedata.normalize("NFC", text)
    for sentence in found:
        assert is_tree(sentence.heads)
        for word, (start, stop) in zip(sentence.words, sentence.offsets, strict=True):
            assert set(word.lower()) - {" "} <= set(unicodedata.normalize("NFC", text[start:stop]))


def test_offsets_are_into_the_string_as_it_was_given(nlp):
    text = "\ufeff  Cafe\u0301x ba-\r\n  noed 2 000 gomimka~"
    (sentence,) = nlp.annotate(text)
    assert sentence.words == ["Caféx", "banoed", "2 000", "gomim", "ka", "~"]
    expected = ["Cafe\u0301x", "ba-\r\n  noed", "2 000", "gomim", "ka", "~"]
    assert [text[start:stop] for start, stop in sentence.offsets] == expected
    assert TEST[0].offsets == [None] * len(TEST[0])


def test_documents_and_paragraphs_are_marked(nlp):
    one, two, three = (running_text(TEST[n : n + 1]) for n in range(3))
    found = list(map(str, nlp.annotate([f"{one} {two}\n \n{three}", one])))
    assert ["# newpar" in each for each in found] == [True, False, True, True]
    assert ["# newdoc id" in each for each in found] == [True, False, False, True]
    assert "SpaceAfter=No" not in found[2].splitlines()[-2]


@pytest.mark.parametrize("text", ["", " \n\n", "\u200b", []])
def test_empty_text_gives_no_sentence(nlp, text):
    assert len(nlp.annotate(text, confidence=True)) == 0


def test_text_without_a_sentence_end_is_cut_at_the_stated_length(nlp):
    assert list(map(len, nlp.annotate("gomim " * 400))) == [400]
    assert list(map(len, nlp.annotate("gomim " * 401))) == [100] * 4 + [1]


def test_a_text_without_any_features_is_no_fault(nlp):
    assert cells(nlp.annotate("~"), "upos", "feats") == [[["PUNCT"], ["_"]]]


def test_given_words_it_ignores_their_labels_unless_they_are_kept(nlp):
    rows = "1\tBalox\tmine\tX\t_\tOdd=Yes\t3\tdep\t_\t_\n2\tgomied\t_\t_\t_\t_\t_\t_\t_\t_\n"
    given = from_text(rows + "3\tsatum\t_\tNOUN\t_\tCase=Nom\t_\t_\t_\t_\n")
    assert nlp.predict(given) == nlp.predict(blanked(given, *FILLED))
    (kept,) = nlp.predict(given, keep=True, confidence=True)
    first = [kept.column(name)[0] for name in ("lemma", "upos", "feats", "head", "deprel")]
    assert first == ["mine", "X", "Odd=Yes", "3", "dep"]
    assert kept.column("xpos")[2] == "Nn"
    assert kept.column("lemma")[1] == "gomir"
    assert "FeatsConfidence=1.000" in kept.column("misc")[0]


@pytest.mark.parametrize(
    "missing",
    [["lemma"], ["xpos", "feats"], ["upos", "feats"], ["upos", "xpos", "feats"], FILLED[:4]],
    ids="-".join,
)
def test_it_learns_whichever_columns_there_are(missing):
    nlp = pw.Pipeline().fit(blanked(TRAIN[:25], *missing))
    found, others = nlp.predict(blanked(TEST, *FILLED)), [n for n in FILLED if n not in missing]
    assert nlp.columns_ == others
    assert not any(map(as_table(found).has, missing))
    for name in others:
        assert as_table(found).columns[name].equal(as_table(TEST).columns[name]).mean() > 0.9


def test_it_learns_from_scattered_labels():
    few, random = TRAIN, np.random.default_rng(0)
    for name in ("lemma", "upos", "xpos", "head"):
        few = blanked(few, name, where=random.random(as_table(TRAIN).size) < 0.4)
    assert cells(pw.Pipeline().fit(few).predict(TEST), *FILLED) == cells(TEST, *FILLED)


def test_an_undecided_part_of_speech_is_never_predicted():
    odd = from_text("1\tzuzu\t_\t_\t_\tOdd=Yes\t0\troot\t_\t_\n")
    assert pw.Pipeline().fit(TRAIN[:10] + odd).predict(odd)[0].column("upos") != ["_"]


def test_sentences_that_wait_for_their_features_teach_none():
    few = TRAIN[:10] + blanked(TRAIN[10:], "feats")
    for model in (pw.Pipeline(), pw.Tagger(column="feats")):
        assert cells(model.fit(few).predict(TEST), "feats") == cells(TEST, "feats")


def test_a_curly_apostrophe_is_read_as_the_treebanks_straight_one():
    nlp = pw.Pipeline().fit(from_text(to_text(TRAIN).replace("~", "'")))
    text = running_text(TEST).replace("~", "\u2019")
    found = nlp.annotate(text)
    assert cells(found, *FILLED[1:]) == cells(TEST, *FILLED[1:])
    assert restored(found) == text
    assert found[0].column("lemma")[-1] == "\u2019"


def test_the_treebanks_words_tell_a_real_hyphen_from_a_wrap(nlp):
    word = from_text("# text = peut-etre\n1\tpeut-etre\t_\tX\t_\t_\t0\troot\t_\t_\n")
    assert "-" in running_text(pw.Pipeline().fit(TRAIN[:5] + word).annotate("peut-\netre"))
    assert "-" not in running_text(nlp.annotate("peut-\netre"))


def test_tags_without_trees_give_trees_by_the_prior():
    found = pw.Pipeline().fit(blanked(TRAIN, "head", "deprel")).predict(TEST)
    assert {(each.heads[0], each.heads[1], each.heads[3]) for each in found} == {(2, 0, 2)}


def test_raw_text_alone_gives_word_classes_and_trees(toy):
    texts = [" ".join(each.words) for each in toy]
    (sentence,) = (nlp := pw.Pipeline().fit([], unlabeled=texts)).annotate(
        texts[0], confidence=True
    )
    assert nlp.columns_ == ["xpos", "head", "deprel"]
    assert is_tree(sentence.heads)
    assert all(tag[0] == "C" for tag in sentence.column("xpos"))


@pytest.mark.parametrize("count", [1, 2])
def test_one_sentence_is_enough_to_train(count):
    assert is_tree(pw.Pipeline().fit(TRAIN[:count]).annotate("Gomix baloed~")[0].heads)


def test_spacing_is_read_from_the_text_comment_too():
    bare = from_text(to_text(TRAIN).replace("SpaceAfter=No", "_"))
    assert cells(pw.Pipeline().fit(bare).annotate(running_text(TEST)), "form") == cells(
        TEST, "form"
    )


def test_raw_text_comes_as_strings_paths_or_a_corpus(tmp_path):
    (path := tmp_path / "a.txt").write_text(text := running_text(toy_language(30, 2)))
    kinds = [text, [text], path, str(tmp_path), pw.read(path, format="text")]
    found = [pw.Pipeline().fit(TRAIN[:4], unlabeled=each)._trained.record.data for each in kinds]
    assert all(each == found[0] for each in found)
    assert found[0]["words of raw text"] > 100


def test_mistakes_name_their_remedy(nlp):
    with pytest.raises(pw.PartwiseError, match="use annotate"):
        nlp.predict(["A text."])
    with pytest.raises(pw.PartwiseError, match="as a string"):
        nlp.annotate(b"A text.")
    with pytest.raises(pw.PartwiseError, match="train a tagger"):
        pw.Pipeline().fit(pw.read(io.StringIO("a X\nb Y\n")))
    with pytest.raises(pw.PartwiseError, match="no sentences"):
        pw.Pipeline().fit([])
    with pytest.raises(pw.PartwiseError, match="not trained"):
        pw.Pipeline().annotate("A text.")


def test_the_commands(partwise, monkeypatch):
    pw.write(TRAIN, "few.conllu"), pw.write(TEST, "gold.conllu"), Path("texts").mkdir()
    text = "\n\n".join(running_text(TEST[n : n + 2]) for n in range(0, 20, 2)) + "\n"
    for name in ("book.txt", "texts/a.txt", "texts/b"):
        Path(name).write_text(text)
    partwise("train pipeline few.conllu --unlabeled texts --language pt-BR -o m.pw")
    partwise("predict m.pw book.txt --confidence -o book.conllu")
    assert restored(pw.read("book.conllu")) == text
    assert '"las": 1.0' in partwise("evaluate gold.conllu book.conllu --json")
    assert "nummod" in partwise("show book.conllu --gold gold.conllu")
    assert "parser: temperature" in partwise("inspect m.pw")
    assert partwise("predict m.pw texts").count("# newdoc") == 2
    assert partwise("suggest m.pw texts -n 3 --annotated few.conllu").count("# suggestion") == 3
    assert "LAS on 12 other" in partwise("curve pipeline few.conllu --sizes 5,10 --runs 1")
    assert "name it .conllu" in partwise("predict m.pw book.txt -o out.jsonl", 1)
    whole = partwise("predict m.pw book.txt")
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 200)
    assert partwise("predict m.pw book.txt --jobs 1") == whole


def test_the_language_is_stored(partwise):
    pw.write(TRAIN[:5], "few.conllu"), Path("a.txt").write_text("Er kam am 4. Juli an.")
    for language, count in (("de", 1), ("en", 2)):
        partwise(f"train pipeline few.conllu --language {language} -o m.pw")
        assert partwise("predict m.pw a.txt").count("# text") == count


def test_a_treebank_without_spacing_trains_and_says_so(partwise, toy):
    pw.write(toy[:10], "few.conllu"), Path("a.txt").write_text("1 fox, a b c d e f goose. A dog.")
    partwise("train pipeline few.conllu -o m.pw")
    assert any("cannot learn where sentences and words end" in line for line in partwise.said)
    assert partwise("predict m.pw a.txt").count("# text") == 2


def test_parts_that_train_in_other_processes_give_the_same_model(monkeypatch, tmp_path):
    treebank, here = toy_language(40, 0), []
    pw.Pipeline(n_jobs=1).fit(treebank).save(tmp_path / "one.pw")
    monkeypatch.setattr("partwise.training.thresholds.WORDS_FOR_HELPER", 0)
    monkeypatch.setattr("partwise.training.tagging.held_out.StageSequence", here.append)
    pw.Pipeline(n_jobs=2).fit(treebank).save(tmp_path / "two.pw")
    assert (tmp_path / "one.pw").read_bytes() == (tmp_path / "two.pw").read_bytes()
    assert here == []
