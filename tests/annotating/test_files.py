"""What goes into a project, and what comes out."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import SAMPLE, toy_topics

import partwise as pw
from partwise.annotating import views
from partwise.annotating.tasks.entities import EntityTask
from partwise.annotating.trainer import run_audit


def test_a_treebank_comes_back_as_it_went_in(annotator, partwise):
    Path("a.conllu").write_text(SAMPLE, "utf-8")
    annotator("p", annotated=["a.conllu"])
    partwise("annotate p --export b.conllu")
    assert Path("b.conllu").read_text("utf-8").replace("# text = New York ca fé\n", "") == SAMPLE


def test_only_what_was_confirmed_is_exported(annotator, partwise, inflected):
    person = annotator("p", ["raw.txt"], ["few.conllu"])
    person.train()
    for verdict in ("skip", "flag", "accept", None):
        person.next()
        person.do("set", 0, "lemma", f"by-{verdict}")
        person.do("unsure", 1, "upos")
        person.do("unsure", 2, "head")
        if verdict:
            person.do(verdict)
    partwise("annotate p --export out.conllu")
    assert re.findall(r"by-\w+", Path("out.conllu").read_text()) == ["by-accept"]
    *_, last = found = pw.read("out.conllu")
    assert (len(found), last.column("upos")[1], last.column("head")[2]) == (31, "_", "_")
    assert "Unsure=upos" in last.column("misc")[1]
    assert last.column("upos").count("_") == 1
    assert "--force" in partwise("annotate p --export out.conllu", 1)


def test_labels_in_raw_files_are_not_taken_for_gold(annotator, partwise, treebank):
    person = annotator("p", ["few.conllu"])
    assert person.next().draft.labels() == []
    assert "nothing to export" in partwise("annotate p --export out.conllu", 1)
    assert "too little" in partwise("annotate p --export out.pw", 1)


def test_the_exported_model_has_seen_the_last_item(annotator, partwise, treebank):
    person = annotator("p", ["raw.txt"], ["few.conllu"])
    person.train()
    partwise("annotate p --export first.pw")
    assert "Training" not in partwise.said[0]
    person.next()
    person.do("set", 0, "upos", "NEW")
    person.do("accept")
    partwise("annotate p --export second.pw")
    assert ["NEW" in partwise(f"inspect {m}.pw") for m in ("first", "second")] == [False, True]


@pytest.mark.parametrize(("format", "ending"), [*EntityTask.formats.items(), ("brat", "")])
def test_entities_come_back_through_every_format(annotator, partwise, names, format, ending):
    def spans(person):
        words = ([(w.form, w.confirmed) for w in i.draft.words] for i in person.project.accepted())
        return sorted(map(repr, words))

    first = annotator("p", annotated=["few.jsonl"])
    partwise(f"annotate p --export out{ending} --to {format}")
    assert spans(annotator("q", annotated=[f"out{ending}"])) == spans(first)


def test_offsets_leave_out_a_text_with_an_open_label(annotator, partwise, names):
    (person := annotator("p", annotated=["few.jsonl"])).open(1)
    person.do("unsure", 0, "entity", last=1)
    partwise("annotate p --export out.jsonl")
    assert "1 text" in partwise.warnings[0]
    assert [row["id"] for row in pw.read("out.jsonl")] == [r["id"] for r in pw.read("few.jsonl")][
        1:
    ]
    partwise("annotate p --export out.conll")
    assert Path("out.conll").read_text().startswith("Ann\t_\nLee\t_\nwent\tO\n")


def test_a_sheet_keeps_its_other_columns_and_its_cells_stay_text(annotator, partwise):
    Path("a.jsonl").write_text(json.dumps({"text": "=1+1", "label": "sum", "id": "007"}))
    annotator("p", annotated=["a.jsonl"])
    partwise("annotate p --export out.csv")
    assert list(map(dict, pw.read("out.csv"))) == [{"text": "=1+1", "label": "sum", "id": "007"}]
    assert not re.search(r'(?m)^"?=', Path("out.csv").read_text("utf-8-sig"))


def test_the_same_command_again_adds_nothing_and_a_new_file_its_new_texts(annotator, treebank):
    def count(*arguments):
        return len(annotator("p", *arguments).project.items("status IN ('new', 'accepted')"))

    size = count(["raw.txt"], ["few.conllu"])
    assert count(["raw.txt"], ["few.conllu"]) == size
    Path("raw.txt").write_text(Path("raw.txt").read_text() + "\n\nSomething new.")
    assert count(["raw.txt"]) == size + 1


def test_a_file_never_replaces_corrections(annotator, partwise, treebank):
    (person := annotator("p", annotated=["few.conllu"])).open(1)
    partwise("annotate p --export old.conllu")
    person.do("set", 0, "upos", "X")
    with pytest.warns(pw.PartwiseWarning, match="30 annotated items"):
        again = annotator("p", annotated=["old.conllu"])
    assert again.project.item(1).draft.words[0].confirmed["upos"] == "X"


def test_a_base_guesses_at_once_and_needs_its_file_no_more(annotator, treebank, toy):
    pw.Pipeline().fit(toy[:30]).save("base.pw")
    annotator("p", ["raw.txt"], base="base.pw")
    Path("base.pw").unlink()
    (person := annotator("p")).next()
    assert None not in person.shown("head")
    person.do("accept")
    assert person.train().has_model


def test_a_base_of_entities_goes_on_learning(annotator, partwise, names):
    partwise("train tagger few.jsonl -o base.pw")
    (person := annotator("p", ["raw.txt"], base="base.pw")).next()
    person.do("set", 4, "entity", "SITE", last=5)
    person.do("accept")
    person.train()
    assert {"B-SITE", "B-PER", "B-LOC"} <= set(person.bench.models.latest[1].classes_)


def test_the_review_lists_a_slip_until_it_is_mended(annotator):
    rows = [{"text": row["text"], "label": row["mood"]} for row in toy_topics(60, 0)]
    right, rows[7]["label"] = rows[7]["label"], {"glad": "sad", "sad": "glad"}[rows[7]["label"]]
    pw.write(rows, "a.csv")
    run_audit((person := annotator("p", annotated=["a.csv"])).project)
    first = views.audit_view(person.bench)["findings"][0]
    assert (first["sentence"], first["expected"]) == (rows[7]["text"], right)
    person.open(first["item"])
    person.do("set", 0, "label", right)
    assert first not in views.audit_view(person.bench)["findings"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("new", "give --texts"),
        ("new --texts absent", "no such file"),
        ("new --texts raw.txt --task poems", "--task"),
        ("new --texts .", "may not lie within"),
        ("raw.txt --texts few.conllu", "is no project"),
        ("p --task entities", "another --task"),
        ("p --to conllu", "--export"),
        ("p --export p/out.conllu", "within the project"),
        ("new --export out.conllu", "no such project"),
    ],
)
def test_a_mistaken_command(annotator, partwise, treebank, line, message):
    pytest.importorskip("starlette")
    annotator("p", ["raw.txt"])
    assert message in partwise(f"annotate {line}", 1)
    assert not Path("new").exists()


def test_a_bad_file_among_good_ones_adds_nothing(annotator, partwise, treebank):
    Path("bad.conllu").write_text("1\tA\t_\tX\t_\t_\t7\tdep\t_\t_\n")
    project = annotator("p", ["raw.txt"]).project
    assert "bad.conllu" in partwise("annotate p --annotated few.conllu --annotated bad.conllu", 1)
    assert project.accepted() == []
    assert len(annotator("p", annotated=["few.conllu"]).project.accepted()) == 30


def test_a_newer_or_a_damaged_project_is_refused(annotator, partwise, treebank):
    annotator("p", ["raw.txt"]).project.close()
    with closing(sqlite3.connect("p/project.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade partwise" in partwise("annotate p", 1)
    Path("p/project.sqlite").write_text("This is no database." * 9)
    assert "project.sqlite" in partwise("annotate p --export a.conllu", 1)


@pytest.mark.parametrize("ending", [".csv", ".jsonl"])
def test_an_export_has_the_label_column_that_was_named(annotator, partwise, ending):
    rows = toy_topics(30, 0)
    pw.write(rows, f"a{ending}")
    (person := annotator("p", annotated=[f"a{ending}"], label="topic")).open(1)
    assert person.confirmed("label") == ["food"]
    person.do("set", 0, "label", "sport")
    partwise(f"annotate p --export b{ending}")
    assert list(map(dict, pw.read(f"b{ending}"))) == [rows[0] | {"topic": "sport"}, *rows[1:]]
    partwise(f"train classifier b{ending} --label-column topic -o m.pw")
    partwise(f"predict m.pw a{ending} --annotated b{ending} -o c{ending}")
    assert "changes 'food' to 'sport'" in partwise.warnings[0]
    assert pw.read(f"c{ending}")[0]["topic"] == "sport"
