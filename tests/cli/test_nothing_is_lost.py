"""No command destroys a file, a column or a label of the user's, and one bad item costs no run."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from support import (
    as_columns,
    blanked,
    from_text,
    is_tree,
    to_text,
    toy_reviews,
    with_chunks,
    with_heads,
)

import partwise as pw


@pytest.fixture(autouse=True)
def files(partwise, toy):
    pw.write(toy[:20], "g1.conllu")
    pw.write(toy[20:40], "g2.conllu")
    pw.Tagger().fit(toy[:20]).save("tagger.pw")
    pw.DocumentClassifier().fit(toy_reviews(20, 0)).save("reviews.pw")
    Path("a.txt").write_text("It is great. It is small.")


def rows(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_text())))


@pytest.mark.parametrize(
    ("command", "target", "message"),
    [
        ("train tagger g2.conllu -o g1.conllu", "g1.conllu", "is not a model"),
        ("predict tagger.pw -o g1.conllu g2.conllu", "g1.conllu", "a wildcard after -o"),
        ("train parser g2.conllu --learner searn -o a.txt", "a.txt", "is not a model"),
        ("predict tagger.pw g1.conllu -o old.model", "old.model", "is a model"),
        ("summarize a.txt -o old.model", "old.model", "is a model"),
        ("show g1.conllu --as text -o old.model", "old.model", "is a model"),
        ("suggest tagger.pw g1.conllu -o g2.conllu", "g2.conllu", "may hold corrections"),
    ],
)
def test_a_file_is_replaced_only_by_force(partwise, command, target, message):
    Path("old.model").write_bytes(Path("tagger.pw").read_bytes())
    before = Path(target).read_bytes()
    assert message in partwise(command, 1)
    assert Path(target).read_bytes() == before
    partwise(f"{command} --force")
    assert Path(target).read_bytes() != before


def test_a_model_replaces_a_model_or_an_empty_file(partwise):
    Path("empty").touch()
    for name in ("reviews.pw", "empty"):
        partwise(f"train tagger g1.conllu -o {name}")
        assert isinstance(pw.load(name), pw.Tagger)


@pytest.mark.parametrize(
    "command",
    [
        "predict tagger.pw g1.conllu -o x.jsonl",
        "predict tagger.pw g1.conllu -o x.csv.gz",
        "predict reviews.pw a.txt -o x.conllu",
        "predict reviews.pw a.txt -o x.xlsx",
        "summarize a.txt -o x.conllu",
        "show g1.conllu --as svg -o x.html",
        "train tagger g1.conllu -o x.conllu",
    ],
)
def test_a_name_must_agree_with_the_format(partwise, command):
    assert partwise(command, 1).startswith("partwise: error: x.")
    assert not list(Path().glob("x.*"))


def test_so_it_must_in_python(toy):
    for items, name in ((toy, "x.jsonl"), (from_text("a X\n"), "x.conllu")):
        with pytest.raises(pw.PartwiseError, match="does not hold"):
            pw.write(items, name)
    pw.write(from_text("a X\n"), "x.tsv")
    assert Path("x.tsv").read_text() == "a\tX\n\n"


def test_a_tagger_of_spans_gives_columns_for_text(toy):
    tagger = pw.Tagger().fit(from_text(as_columns(with_chunks(toy), "xpos")))
    found = pw.read(io.StringIO("the fox"), format="text", tagger=tagger)
    assert to_text(found) == "the\tO\nfox\tB-THING\n\n"


def test_a_tagger_does_not_swap_the_trees_tag_set(toy):
    other = pw.Tagger().fit(
        [s.words for s in toy], [[t.lower() for t in s.column("upos")] for s in toy]
    )
    with pytest.raises(pw.PartwiseError, match="of another set than the tagger's"):
        pw.Parser(learner="searn").fit(toy, tagger=other)
    untagged = blanked(toy, "upos")
    assert (
        pw.Parser(learner="searn").fit(untagged, tagger=other).score(other.predict(untagged)) > 0.9
    )


@pytest.mark.parametrize("change", [{"templates": ["word[0]"]}, {"column": "deprel"}])
def test_a_warm_start_refuses_other_features(toy, change):
    tagger = pw.load("tagger.pw").set_params(warm_start=True, **change)
    for go_on in (tagger.fit, tagger.partial_fit):
        with pytest.raises(pw.PartwiseError, match=f"{next(iter(change))} has changed"):
            go_on(toy)


def test_a_replaced_label_moves_once(partwise):
    Path("a.csv").write_text("text,label,id\nIt is great.,mine,1\nIt is awful.,,2\n")
    partwise("predict reviews.pw a.csv -o b.csv")
    partwise("predict reviews.pw b.csv -o c.csv")
    assert Path("c.csv").read_text() == (
        "text,label,id,given_label\nIt is great.,pos,1,mine\nIt is awful.,neg,2,\n"
    )
    assert "given" not in partwise("predict reviews.pw a.csv --keep")
    model, given = pw.load("reviews.pw"), {"children": [{"text": "It is great.", "label": "mine"}]}
    (child,) = model.predict(model.predict([given]))[0]["children"]
    assert (child["label"], child["given_label"]) == ("pos", "mine")


def test_a_correction_that_has_nowhere_to_go_is_reported(partwise):
    Path("a.csv").write_text("text,label,given_label\nIt is great.,neg,\nIt is awful.,neg,\n")
    partwise("predict reviews.pw a.csv")
    assert "replaced by other ones (1)" in partwise.warnings[0]


def test_the_users_own_numbers_stay_however_many_decimals_they_have(partwise):
    Path("a.csv").write_text("text,label,confidence\nIt is great.,pos,0.833333\n")
    partwise("predict reviews.pw a.csv --confidence -o b.csv")
    assert partwise("predict reviews.pw b.csv").splitlines()[1] == "It is great.,pos,0.833333,pos"
    Path("a.tsv").write_text(text := "word\tlabel\tduration\nAna\tB-X\t0.312\nleft\tO\t0.250\n\n")
    partwise("train tagger a.tsv -o m.pw")
    partwise("predict m.pw a.tsv --confidence -o b.tsv")
    assert partwise("predict m.pw b.tsv") == text


def test_confidences_are_known_after_a_spreadsheet_has_trimmed_them(partwise):
    Path("a.csv").write_text(
        "text,label,given_label,confidence\nGreat.,pos,,0.912345\nAwful.,neg,,1\n"
    )
    assert "confidence" not in partwise("predict reviews.pw a.csv")


def test_a_replaced_summary_moves_and_so_do_keys_of_our_names():
    given = {"text": "It is great.", "summary": "Mine.", "selected": True, "children": 2}
    once = pw.Summarizer(inference="exact").predict([given])
    (twice,) = pw.Summarizer().predict(once)
    assert {key: value for key, value in twice.items() if key not in given} == {
        "given_summary": "Mine.",
        "given_selected": True,
        "given_children": 2,
    }


def test_each_model_has_its_own_confidences_and_clears_them(partwise):
    lines = [
        f"The {thing} is {word}.,{word},{thing}"
        for thing in ("lamp", "cup")
        for word in ("ok", "bad")
    ]
    Path("a.csv").write_text("\n".join(["text,mood,topic", *lines * 3]))
    for name in ("mood", "topic"):
        partwise(f"train classifier a.csv --label-column {name} -o {name}.pw")
    partwise("predict mood.pw a.csv --confidence -o b.csv")
    partwise("predict topic.pw b.csv --confidence -o c.csv")
    assert list(rows("c.csv")[0])[3:] == [
        "given_mood",
        "confidence",
        "given_topic",
        "topic_confidence",
    ]
    assert rows("c.csv")[0]["confidence"] == rows("b.csv")[0]["confidence"]
    for name, left in (("mood", "topic_confidence"), ("topic", "confidence")):
        assert partwise(f"predict {name}.pw c.csv --confidence") == Path("c.csv").read_text()
        partwise(f"predict {name}.pw c.csv -o d.csv")
        assert [title for title in rows("d.csv")[0] if "confidence" in title] == [left]


def test_in_json_only_our_confidences_are_cleared(partwise):
    Path("a.jsonl").write_text('{"text": "It is great.", "confidence": 0.8}\n')
    partwise("predict reviews.pw a.jsonl --confidence -o b.jsonl")
    assert re.findall(r"\w*confidence", Path("b.jsonl").read_text()).count("label_confidence") == 1
    assert re.findall(r'\w*confidence": [\d.]+', partwise("predict reviews.pw b.jsonl")) == [
        'confidence": 0.8'
    ]


def test_each_column_of_conllu_has_its_own_confidences(toy):
    corpus = with_chunks(toy[:9])
    tags, chunks = (pw.Tagger(column=name).fit(corpus) for name in ("upos", "xpos"))
    both = chunks.predict(tags.predict(corpus, confidence=True), confidence=True)
    for tagger, left in ((tags, "XposConfidence"), (chunks, "TagConfidence")):
        assert set(re.findall(r"\w+Confidence", to_text(tagger.predict(both)))) == {left}


def test_a_column_file_has_one_column_of_confidences(partwise, toy):
    Path("a.iob").write_text(as_columns(with_chunks(toy[:20]), "upos", "xpos"))
    partwise("train tagger a.iob -o m.pw")
    partwise("predict m.pw a.iob --confidence -o b.iob")
    assert partwise("predict m.pw b.iob --confidence") == Path("b.iob").read_text()
    assert partwise("predict m.pw b.iob") == Path("a.iob").read_text()
    partwise("train tagger a.iob b.iob -o m.pw")
    assert pw.load("m.pw").classes_ == ["B-THING", "O"]


def test_a_clusterer_keeps_the_header(partwise):
    Path("a.csv").write_text("Nr;Review;Class\n1;cat dog;x\n2;ship sail;y\n3;;z\n")
    partwise("train clusterer a.csv --clusters 2 -o m.pw")
    lines = partwise("predict m.pw a.csv").splitlines()
    assert (lines[0], lines[3]) == ("Nr;Review;Class;label", "3;;z;")
    assert "line 4: there is no text" in partwise.warnings[0]


def test_a_folders_results_name_each_file_and_an_empty_one_is_named(partwise):
    Path("texts").mkdir()
    for name, text in (("a", "It is great."), ("b", ""), ("c", "It is awful.")):
        Path(f"texts/{name}.txt").write_text(text)
    found = list(map(json.loads, partwise("predict reviews.pw texts").splitlines()))
    assert [(Path(each["source"]).stem, each.get("label")) for each in found] == [
        ("a", "pos"),
        ("b", None),
        ("c", "neg"),
    ]
    for command in (
        "predict reviews.pw texts",
        "summarize texts",
        "predict tagger.pw texts --format text",
    ):
        assert "great" in partwise(command)
        (warning,) = partwise.warnings
        assert "b.txt" in warning


@pytest.mark.parametrize("empty", ["", " \n", None, float("nan")])
def test_an_empty_text_in_python(empty):
    with pytest.warns(pw.PartwiseWarning, match=r"X\[1\]: there is no text, so it is left out"):
        model = pw.DocumentClassifier().fit(["Good.", empty, "Bad."], ["a", "b", "c"])
    with pytest.warns(pw.PartwiseWarning, match=r"X\[0\]: there is no text"):
        assert model.predict([empty, "Bad."])[1] == "c"
    assert model.classes_.tolist() == ["a", "c"]
    with pytest.warns(pw.PartwiseWarning, match=r"X\[0\]: the document is empty"):
        assert pw.Summarizer().predict([empty, "It works."]) == ["", "It works."]


def test_a_sentence_over_the_limit_is_parsed_in_pieces_and_not_trained_on(toy):
    parser, pins = pw.Parser().fit(toy[:9]), [None] * 2101
    pins[0], pins[1500] = 2000, 0
    corpus = with_heads([None] * 3, pins, [None] * 4)
    with pytest.warns(
        pw.PartwiseWarning, match="line 5: this sentence has over 2,000 words"
    ) as said:
        plain, kept, ranked, again = (
            parser.predict(corpus, confidence=True),
            parser.predict(corpus, keep=True),
            parser.predict_k_best(corpus, 2),
            pw.Parser().fit(toy[:9] + corpus[1:2]),
        )
    assert len(said) == 4
    assert plain[[0, 2]] == parser.predict(corpus[[0, 2]], confidence=True)
    assert all(is_tree(each.heads) for each in (plain[1], kept[1], ranked[1][0][0]))
    assert (kept[1].heads[0], kept[1].heads[1500], list(map(len, ranked))) == (2000, 0, [2, 1, 2])
    assert again.predict(toy) == parser.predict(toy)
