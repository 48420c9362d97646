import json
import re

import pytest
from support import blanked, is_tree, to_text, toy_reviews

import partwise as pw
from partwise.cli.main import run
from partwise.tools.learning_curve import ALONE, WITH_RAW_TEXT, LearningCurve, Point, outlook
from partwise.tools.runs import Runs


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, toy, toy_parser):
    monkeypatch.chdir(tmp_path)
    pw.write(toy[:20], "few.conllu")
    (tmp_path / "texts").mkdir()
    for name, part in (("a", toy[20:80]), ("b", toy[80:])):
        (tmp_path / f"texts/{name}.txt").write_text("\n\n".join(" ".join(s.words) for s in part))
    pw.Tagger().fit(toy).save("tagger.pw")
    toy_parser.save("parser.pw")
    return tmp_path


def test_text_to_trees(toy, toy_parser):
    for format in ("text", "lines", "tokens"):
        command = f"predict parser.pw texts --format {format} --tagger tagger.pw -o out.conllu"
        assert run(command.split()) == 0
        assert pw.evaluate(toy_parser.predict(toy[20:]), pw.read("out.conllu"))["las"] == 1


def test_a_tagger_keeps_pinned_tags_and_takes_a_word_a_line(folder, toy):
    (folder / "pinned.conllu").write_text(to_text(toy[:1]).replace("VERB", "NOUN"))
    (folder / "words.txt").write_text("\n".join(toy[0].words))
    for options, has_verb in (("pinned.conllu --keep", 0), ("pinned.conllu", 1), ("words.txt", 1)):
        assert run(f"predict parser.pw {options} --tagger tagger.pw -o out.conllu".split()) == 0
        (sentence,) = pw.read("out.conllu")
        assert (is_tree(sentence.heads), sentence.column("upos").count("VERB")) == (True, has_verb)


def test_entities_in_text_come_as_columns(folder, capsys):
    pw.Tagger().fit([["Ada", "left", "."]], [["B-PER", "O", "O"]]).save("names.pw")
    (folder / "story.txt").write_text("Ada left.")
    assert run(["predict", "names.pw", "story.txt", "--format", "text"]) == 0
    assert capsys.readouterr().out == "Ada\tB-PER\nleft\tO\n.\tO\n\n"


def test_files_of_one_name_get_their_own_ids_and_clutter_is_skipped(folder):
    for name in ("book/a/x.txt", "book/b/x.txt", "book/a/x.txt~", "book/Thumbs.db"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("Ada left.")
    for name in ("book", folder / "book"):
        ids = re.findall("sent_id = (.*)", to_text(pw.read(name, format="text")))
        assert ids == ["book-a-x.txt:1.1", "book-b-x.txt:1.1"]


def test_a_language_may_have_a_region_or_capitals(folder, capsys):
    (folder / "de.txt").write_text("Er kam am 3. Oktober an. Sie ging.")
    assert len(pw.read("de.txt", format="text")) == 3
    assert len(pw.read("de.txt", format="text", language="de_AT")) == 2
    command = ["predict", "tagger.pw", "de.txt", "--format", "text", "--language"]
    assert run([*command, "DE"]) == 0
    assert capsys.readouterr().out.count("# text") == 2
    assert run([*command, "german"]) == 0
    assert "give two letters" in capsys.readouterr().err


def test_new_labels_lose_the_doubts_about_the_old_ones(toy, toy_parser):
    tagger = pw.load("tagger.pw")
    marked = pw.suggest(pw.Parser().fit(toy[:1]), toy, 30, tagger=tagger)
    marks = ("Doubtful", "# doubtful", "HeadConfidence", "TagConfidence")

    def found(corpus):
        return [mark for mark in marks if mark in to_text(corpus)]

    assert found(marked) == found(toy_parser.predict(marked, keep=True)) == list(marks)
    assert found(tagger.predict(marked, keep=True)) == list(marks)
    assert found(toy_parser.predict(marked)) == ["TagConfidence"]
    assert found(tagger.predict(marked)) == ["HeadConfidence"]
    assert found(toy_parser.predict(tagger.predict(marked))) == []
    other = tagger.predict(toy[:2], confidence=True)
    mixed = tagger.predict([*marked[:2], *other])
    assert (found(mixed[:2]), mixed[2:]) == (["HeadConfidence"], tagger.predict(toy[:2]))


def test_a_sheet_with_every_cell_in_quotes(folder, toy):
    rows = (line.split("\t") for line in to_text(toy[:3]).splitlines())
    padded = ([*row, *[""] * (10 - len(row))] for row in rows)
    (folder / "q.tsv").write_text("\n".join("\t".join(f'"{c}"' for c in row) for row in padded))
    assert pw.read("q.tsv") == toy[:3]


def test_raw_files_of_any_kind_train_a_tagger(folder, capsys, toy):
    (folder / "words.txt").write_text("\n\n".join("\n".join(s.words) for s in toy))
    command = "train tagger few.conllu --unlabeled words.txt --unlabeled few.conllu -o t.pw"
    assert run(command.split()) == 0
    assert run(["inspect", "t.pw", "--json"]) == 0
    reasons = {each["name"]: each["reason"] for each in json.loads(capsys.readouterr().out)["plan"]}
    assert f"its {sum(map(len, toy + toy[:20])):,} words" in reasons["raw text"]


@pytest.mark.parametrize("task", ["tagger few.conllu", "classifier reviews.jsonl"])
def test_curve(folder, capsys, task):
    pw.write(toy_reviews(20, 0), "reviews.jsonl")
    assert run(f"curve {task} --runs 2 -o curve.svg".split()) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[0] for row in rows if "±" in row] == ["5", "16"]
    assert "with raw text" in (folder / "curve.svg").read_text()


def test_a_curve_never_trains_on_what_it_tests(toy, monkeypatch):
    seen = []
    monkeypatch.setattr(LearningCurve, "_score", lambda _, *sets: seen.append(sets[:3]) or 0.0)
    study = LearningCurve(pw.Parser(), pw.Corpus(dict.fromkeys(toy)), None, None, None)
    for size in study.sizes(None):
        study.point(size, Runs(2, 0, 1))
    assert len(seen) > 10
    for train, raw, test in seen:
        assert len(test) == study.tested
        assert not set(test) & {*train, *(raw or [])}


def test_the_outlook_continues_the_fall_in_errors():
    points = [Point(10, None, {"": [60.0]}), Point(40, None, {"": [90.0]})]
    assert list(outlook(points, "trees"))[1].endswith("80 would give about 95, and 160 about 98.")
    assert "did not rise" in next(outlook([points[0], Point(20, None, {"": [50.0]})], "trees"))
    assert "no errors" in next(outlook([points[0], Point(20, None, {"": [100.0]})], "trees"))
    close = [points[0], Point(39, None, {"": [80.0]}), points[1]]
    assert list(outlook(close, "trees")) == list(outlook(points, "trees"))
    useless = Point(20, None, {ALONE: [0.0], WITH_RAW_TEXT: [0.0]})
    assert re.search("changed nothing.*Nothing was right", " ".join(outlook([useless], "trees")))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict parser.pw texts --format text", "--tagger"),
        ("predict parser.pw texts --tagger tagger.pw", "--format text"),
        ("predict parser.pw texts --tagger parser.pw", "not a tagger"),
        ("predict tagger.pw texts --format text -o texts/a.txt", "also an input"),
        ("train parser few.conllu --unlabeled texts --format text -o out", "--tagger"),
        ("suggest tagger.pw few.conllu --annotated few.conllu", "no sentence left"),
        ("show few.conllu -o tree.png", "a picture's ending"),
        ("show texts/a.txt", "give it to predict"),
        ("evaluate texts/a.txt texts/a.txt", "give it to predict"),
        ("curve clusterer few.conllu", "the task must be"),
        ("curve parser few.conllu --sizes 5,99", "from 1 to 16"),
        ("curve parser few.conllu --sizes five", "numbers such as"),
        ("curve parser raw.conllu", "there are 0"),
        ("curve parser few.conllu --dev raw.conllu", "no labels to test on"),
        ("curve parser few.conllu --column xpos", "for a tagger"),
        ("suggest tagger.pw even.txt", "looks like running text"),
        ("predict parser.pw even.txt --tagger tagger.pw", "looks like running text"),
        ("predict parser.pw few.conllu --tagger relations.pw", "the parser reads UPOS"),
        ("suggest parser.pw few.conllu --tagger relations.pw", "the parser reads UPOS"),
        ("predict names.pw texts --format text -o out.conllu", "the output is columns"),
        ("predict parser.pw commas.csv", "commas"),
        ("inspect few.conllu", "not a partwise model"),
    ],
)
def test_a_mistake_gets_one_line(folder, capsys, toy, command, message):
    (folder / "even.txt").write_text("The dog saw Ada.\nAda saw the dog.\n")
    (folder / "commas.csv").write_text(to_text(toy[:2]).replace("\t", ","))
    pw.Tagger(column="deprel").fit(toy[:2]).save("relations.pw")
    pw.Tagger().fit([["Ada", "left", "."]], [["B-PER", "O", "O"]]).save("names.pw")
    pw.write(blanked(toy, "head"), "raw.conllu")
    assert run(command.split()) == 1
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err.splitlines()[-1]) == ("", True)
