"""A score is true, or refused."""

import json
import warnings
from pathlib import Path

import pytest
from support import SAMPLE, as_columns, blanked, from_text, to_text, with_chunks, with_heads

import partwise as pw
from partwise.data.corpus import as_corpus, as_table

FEATURES = """\
1\tdogs\t_\tNOUN\t_\tNumber=Plur\t_\t_\t_\t_
2\tand\t_\tCCONJ\t_\t_\t_\t_\t_\t_
3\tcats\t_\tNOUN\t_\tNumber=Plur\t_\t_\t_\t_
4\thm\t_\t_\t_\t_\t_\t_\t_\t_

"""
NAMES = "Ana B-PER\nRuiz I-PER\nleft O\n\nIn O\nLyon B-LOC\n\n"


def test_a_taggers_output_gets_no_las_and_a_parsers_no_accuracy(partwise, toy, toy_test):
    pw.write(toy_test, "gold.conllu")
    pw.write(pw.Tagger().fit(toy[:2]).predict(toy_test), "tagged.conllu")
    scores = json.loads(partwise("evaluate gold.conllu tagged.conllu --json --by-label"))
    assert (scores["uas"], scores["las"], "by_relation" in scores) == (None, None, False)
    assert scores["columns"] == ["head", "deprel", "upos"]
    assert 0.3 < scores["accuracy"] < 1
    rows = [line.split() for line in partwise("evaluate gold.conllu tagged.conllu").splitlines()]
    assert ["LAS", "identical"] in rows
    scores = pw.evaluate(toy_test, pw.Parser(learner="left-branching").fit(toy).predict(toy_test))
    assert scores["accuracy"] is None
    assert scores["uas"] < 0.7
    assert pw.evaluate(toy_test, toy_test)["las"] == 1


@pytest.mark.parametrize(
    ("gold", "predicted", "differing"),
    [
        ("a N B-X\nb V O\n", "a O B-X\nb O O\n", "column2"),
        ("a B-X\nb O\n", "a B-X O\nb O O\n", "column3"),
    ],
)
def test_a_copied_column_is_not_scored(gold, predicted, differing):
    scores = pw.evaluate(from_text(gold), from_text(predicted))
    assert (scores["f1"], scores["accuracy"], scores["differing"]) == (None, None, [differing])


def test_confidences_are_no_difference():
    assert pw.evaluate(from_text("a B-X\nb O\n"), from_text("a B-X 0.900\nb O 1.000\n"))["f1"] == 1


def test_a_sheets_other_label_column_is_not_scored_for_the_models(partwise):
    rows = [f"It is {word} {n},{n % 2},{word}" for n in range(6) for word in ("good", "bad")]
    Path("a.csv").write_text("\n".join(["text,category,polarity", *rows]))
    Path("b.csv").write_text("text,category,polarity\nSo good,1,good\nSo bad,0,good\n")
    partwise("train classifier a.csv --label-column polarity -o m.pw")
    partwise("predict m.pw b.csv -o out.csv")
    scores = json.loads(partwise("evaluate b.csv out.csv --json"))
    assert (scores["columns"], scores["accuracy"]) == (["category"], None)
    assert scores["differing"] == ["polarity"]
    scores = json.loads(partwise("evaluate b.csv out.csv --json --label-column polarity"))
    assert (scores["columns"], scores["accuracy"]) == (["polarity"], 0.5)


def test_the_gold_column_is_scored_though_a_clusterer_has_added_another(partwise):
    Path("a.csv").write_text("text,sentiment\nGood,pos\nBad,neg\n")
    Path("b.csv").write_text(
        "text,sentiment,given_sentiment,label\nGood,pos,pos,C1\nBad,pos,neg,C2\n"
    )
    scores = json.loads(partwise("evaluate a.csv b.csv --json"))
    assert (scores["columns"], scores["accuracy"]) == (["sentiment"], 0.5)


def test_no_features_is_a_value_that_is_learned_and_scored():
    gold = from_text(FEATURES)
    predicted = (
        pw.Tagger(column="feats").fit(from_text(FEATURES * 3)).predict(blanked(gold, "feats"))
    )
    assert predicted[0].column("feats")[:3] == ["Number=Plur", "_", "Number=Plur"]
    everywhere = from_text(FEATURES.replace("CCONJ\t_\t_", "CCONJ\t_\tNumber=Plur"))
    scores = pw.evaluate(gold, everywhere, column="feats")
    assert (scores["accuracy"], scores["words"]) == (2 / 3, 3)
    assert pw.evaluate(gold, blanked(gold, "feats"), column="feats")["accuracy"] == 1 / 3


def test_a_file_without_features_says_nothing_of_them(tmp_path):
    (tmp_path / "a.conllu").write_text(FEATURES)
    (tmp_path / "b.conllu").write_text(FEATURES.replace("Number=Plur", "_") * 9)
    tagger = pw.Tagger(column="feats").fit(pw.read(tmp_path))
    for keep in (False, True):
        (sentence, *_) = tagger.predict(pw.read(tmp_path / "b.conllu"), keep=keep)
        assert sentence.column("feats")[0] == "Number=Plur"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NAMES.replace(" O", " _"), "line 3: .*outside every span.*unknown"),
        (NAMES.replace("In O", "In o"), "line 5: the label 'o'"),
        (NAMES.replace(" O", " 0"), "line 3: the label '0'"),
        (NAMES.replace("B-LOC", "b-LOC"), "line 6: the label 'b-LOC'"),
    ],
)
def test_slips_among_chunks_are_refused_in_training_and_in_gold(text, message):
    slipped, right = from_text(text), from_text(NAMES)
    for use in (pw.Tagger().fit, pw.Tagger().fit(right).score, lambda x: pw.evaluate(x, right)):
        with pytest.raises(pw.PartwiseError, match=message):
            use(slipped)


def test_partial_labels_stay_possible():
    for text in (NAMES.replace("In O", "In _"), "a B\nb E\nc _\nd S\n"):
        assert "_" not in pw.Tagger().fit(from_text(text)).classes_


def test_the_words_that_were_really_scored_are_counted():
    scores = pw.evaluate(from_text(NAMES.replace("In O", "In _")), from_text(NAMES))
    assert (scores["words"], scores["f1_words"]) == (4, 3)
    scores = pw.evaluate(with_heads([2, 0], [None]), blanked(with_heads([0, 1], [0]), "upos"))
    assert (scores["sentences"], scores["words"]) == (1, 2)
    gold = [{"text": "a", "label": "x"}, {"text": "b"}]
    assert pw.evaluate(gold, [each | {"label": "x"} for each in gold])["documents"] == 1


@pytest.mark.parametrize("key", ["text", "id"])
def test_reordered_documents_are_aligned_and_other_ones_refused(key):
    gold = [{key: f"t{n}", "label": n % 2} for n in range(4)]
    assert pw.evaluate(gold, gold[::-1])["accuracy"] == 1
    with pytest.raises(pw.PartwiseError, match=rf"gold\[0\]: no predicted document has .* {key}"):
        pw.evaluate(gold, [gold[1], *gold[1:]])


def test_copies_of_a_text_are_told_apart_by_their_ids():
    gold = [{"text": "Same.", "id": n, "label": n} for n in range(2)]
    assert (
        pw.evaluate(gold, [each | {"id": str(each["id"])} for each in gold[::-1]])["accuracy"] == 1
    )


def test_a_parser_behind_a_tagger_cannot_read_gold_columns(partwise, toy, toy_test):
    def telling(corpus):  # XPOS gives the relation away.
        table = as_table(corpus)
        return as_corpus(table.with_columns({"xpos": table.columns["deprel"]}))

    pw.Parser(learner="searn").fit(telling(toy)).save("parser.pw")
    pw.Tagger().fit(toy[:1]).save("tagger.pw")
    pw.write(telling(toy_test), "gold.conllu")
    pw.write(toy_test, "bare.conllu")
    gold, bare = (
        from_text(partwise(f"predict parser.pw {name}.conllu --tagger tagger.pw"))
        for name in ("gold", "bare")
    )
    assert blanked(gold, "xpos") == bare
    assert gold[0].column("xpos") == toy_test[0].relations


def test_one_sentence_without_tags_is_named(toy, toy_parser):
    untagged = from_text(to_text(toy[:1] + blanked(toy[1:2], "upos")))
    with pytest.raises(pw.PartwiseError, match=f"line {len(toy[0]) + 2}: .*this sentence has none"):
        toy_parser.predict(untagged)


class TestLayouts:
    @pytest.fixture
    def texts(self, toy):
        corpus = with_chunks(toy[:30])
        layouts = {"words": [], "tags": ["upos"], "labels": ["xpos"], "both": ["upos", "xpos"]}
        found = {name: as_columns(corpus, *columns) for name, columns in layouts.items()}
        return found | {"conllu": to_text(toy[:30]), "twice": as_columns(corpus, "xpos", "xpos")}

    @pytest.mark.parametrize(
        ("trained", "given", "message"),
        [
            ("labels", "both", "column 2 .* would be lost"),
            ("labels", "tags", "column 2 .* would be lost"),
            ("both", "labels", "column 2 .* its own labels"),
            ("labels", "conllu", "CoNLL-U has no column"),
            ("conllu", "labels", "column 2 .* would be lost"),
            ("conllu", "both", "column 3 .* would be lost"),
        ],
    )
    def test_refused(self, texts, trained, given, message):
        with pytest.raises(pw.PartwiseError, match=message):
            pw.Tagger().fit(from_text(texts[trained])).predict(from_text(texts[given]))

    @pytest.mark.parametrize(
        ("trained", "given", "expected"),
        [
            ("labels", "words", "labels"),
            ("both", "tags", "both"),
            ("both", "both", "both"),
            ("twice", "labels", "twice"),
            ("conllu", "tags", "tags"),
            ("tags", "conllu", "conllu"),
        ],
    )
    def test_taken(self, texts, trained, given, expected):
        with warnings.catch_warnings(action="ignore" if trained == "twice" else "error"):
            tagger = pw.Tagger().fit(from_text(texts[trained]))
        assert to_text(tagger.predict(from_text(texts[given]))).split() == texts[expected].split()


def test_new_heads_blank_the_enhanced_graph_and_keep_its_empty_nodes(toy_parser):
    text = to_text(toy_parser.predict(from_text(SAMPLE)))
    assert {row.split("\t")[8] for row in text.split("\n") if row[:1].isdigit()} == {"_"}
    assert "# empty_node = 3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t3:conj\tCopyOf=3\n" in text
