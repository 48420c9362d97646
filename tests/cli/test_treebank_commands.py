import json

import pytest
from support import blanked, is_tree, to_text, toy_reviews

import partwise as pw
from partwise.cli.main import run
from partwise.experiments.learning_curve import LearningCurve, Point, outlook
from partwise.experiments.runs import Runs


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


def test_raw_files_of_any_kind_train_a_tagger(folder, capsys, toy):
    (folder / "words.txt").write_text("\n\n".join("\n".join(s.words) for s in toy))
    command = "train tagger few.conllu --unlabeled words.txt --unlabeled few.conllu -o t.pw"
    assert run(command.split()) == 0
    assert run(["inspect", "t.pw", "--json"]) == 0
    raw = json.loads(capsys.readouterr().out)["data"]["words of raw text"]
    assert raw == sum(map(len, toy + toy[:20]))


@pytest.mark.parametrize("task", ["tagger few.conllu", "classifier reviews.jsonl"])
def test_curve(folder, capsys, task):
    pw.write(toy_reviews(20, 0), "reviews.jsonl")
    assert run(f"curve {task} --runs 2 -o curve.svg".split()) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[0] for row in rows if "±" in row] == ["5", "16"]
    assert ("with raw text" in (folder / "curve.svg").read_text()) == task.startswith("tagger")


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
        ("curve clusterer few.conllu", "the task must be"),
        ("curve parser few.conllu --sizes 5,99", "from 1 to 16"),
        ("curve parser few.conllu --sizes five", "numbers such as"),
        ("curve parser raw.conllu", "there are 0"),
        ("inspect few.conllu", "not a partwise model"),
    ],
)
def test_a_mistake_gets_one_line(capsys, toy, command, message):
    pw.write(blanked(toy, "head"), "raw.conllu")
    assert run(command.split()) == 1
    printed = capsys.readouterr()
    assert (printed.out, message in printed.err.splitlines()[-1]) == ("", True)
