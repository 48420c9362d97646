"""Annotation tools' files through the commands, and from one format to another."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import partwise as pw
from partwise.cli.main import run
from partwise.data.annotated import annotated_texts
from partwise.data.name_lists import read_names

CASES = Path(__file__).parents[1] / "cases"
TEXT = "Ana Ruiz moved to Lyon ."
SPANS = [(0, 8, "PER"), (18, 22, "LOC")]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [k]} for a, b, k in SPANS]
RESULTS = [{"value": v, "from_name": "ner", "to_name": "body", "type": "labels"} for v in VALUES]
TOKENS = [{"text": w, "start": TEXT.index(w), "end": TEXT.index(w) + len(w)} for w in TEXT.split()]
SHAPES = {
    "doccano.jsonl": {"text": TEXT, "label": SPANS},
    "old.jsonl": {"text": TEXT, "labels": SPANS, "label": "news"},
    "relations.jsonl": {
        "text": TEXT,
        "entities": [
            {"id": a, "label": k, "start_offset": a, "end_offset": b} for a, b, k in SPANS
        ],
        "relations": [{"from_id": 0, "to_id": 18, "type": "in"}],
    },
    "prodigy.jsonl": {
        "text": TEXT,
        "tokens": TOKENS,
        "spans": [{"start": a, "end": b, "label": k} for a, b, k in SPANS],
        "answer": "accept",
    },
    "studio.json": {
        "data": {"review": TEXT, "by": "x"},
        "annotations": [{"result": RESULTS}, {"result": [], "was_cancelled": True}],
        "predictions": [4],
    },
    "min.json": {"review": TEXT, "ner": VALUES, "annotation_id": 3},
}
TARGETS = {
    **dict.fromkeys(["jsonl", "doccano", "prodigy", "huggingface"], ".jsonl"),
    **{"label-studio": ".json", "json": ".json", "brat": "", "columns": ".conll", "sheet": ".csv"},
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("entities") / "names.pw"
    pw.Tagger().fit(pw.read(CASES / "tokens" / "doccano-ner.jsonl")).save(path)
    return path


def save(name, *documents):
    lines = list(map(json.dumps, documents))
    Path(name).write_text(f"[{','.join(lines)}]" if name.endswith(".json") else "\n".join(lines))


def spans_in(name):
    found = annotated_texts(pw.read(name), "", guesses=True)
    return [(each.text, [(e.start, e.end, e.label) for e in each.entities or ()]) for each in found]


@pytest.mark.parametrize("name", SHAPES)
def test_a_file_comes_back_in_its_shape_with_its_other_keys(partwise, model, name):
    save(name, given := {"id": 7, **SHAPES[name], "meta": {"price": 1.10}})
    partwise(f"train tagger {name} -o own.pw")
    assert [each[:2] for each in pw.load("own.pw").entities(TEXT)] == [each[:2] for each in SPANS]
    partwise(f"predict {model} {name} -o out.{name}")
    assert spans_in(f"out.{name}") == [(TEXT, SPANS)]
    (back,), shapes = (
        pw.read(f"out.{name}"),
        [annotated_texts(pw.read(n), "") for n in (name, f"out.{name}")],
    )
    assert shapes[0][0].shape == shapes[1][0].shape
    for key, value in json.loads(json.dumps(given)).items():
        assert back.get(f"given_{key}", back.get(key)) == value
    assert Path(f"out.{name}").read_text().startswith("[" if name.endswith(".json") else "{")
    if name != "old.jsonl":
        assert json.loads(partwise(f"evaluate {name} out.{name} --json"))["f1"] == 1
    assert "[Lyon | LOC" in partwise(f"show out.{name}")
    assert json.loads(partwise(f"predict {model} {name} --keep").strip("[]\n"))["id"] == 7


def test_guesses_do_not_pass_for_annotations(partwise, model):
    for name in ("studio.json", "prodigy.jsonl"):
        save(name, SHAPES[name])
        partwise(f"predict {model} {name} -o out.{name}")
    assert "no entities to learn from" in partwise("train tagger out.studio.json -o m.pw", 1)
    (task,) = pw.read("out.prodigy.jsonl")
    assert "answer" not in task
    assert [(s["token_start"], s["token_end"]) for s in task["spans"]] == [(0, 1), (4, 4)]


def test_wrong_entities_are_scored_and_shown(partwise):
    save("gold.jsonl", {"text": TEXT, "label": SPANS}, {"text": "Hi", "label": []}, {"text": "Raw"})
    wrong = {"text": TEXT, "label": [(0, 9, "PER"), (18, 22, "ORG"), (9, 14, "LOC")]}
    save("out.jsonl", {"text": "Raw", "label": [(0, 3, "PER")]}, {"text": "Hi"}, wrong)
    scores = json.loads(
        partwise("evaluate gold.jsonl out.jsonl --json --confusions --against gold.jsonl")
    )
    assert (scores["precision"], scores["recall"], scores["documents"]) == (1 / 3, 1 / 2, 2)
    assert {"gold": "LOC", "predicted": "ORG", "count": 1} in scores["label_confusions"]
    assert scores["against"]["f1"]["difference"] == pytest.approx(-0.6)
    shown = partwise("show out.jsonl --gold gold.jsonl")
    assert "[Ana Ruiz | PER] [moved | LOC ✗ gold: none] to [Lyon | ORG ✗ gold: LOC] ." in shown


def test_doccanos_way_of_counting_emoji(partwise, model):
    text = "\U0001f600\U0001f600 . " + TEXT
    for name, shift in (("points.jsonl", 5), ("units.jsonl", 7)):
        save(
            name,
            {"text": text, "label": (spans := [[a + shift, b + shift, k] for a, b, k in SPANS])},
        )
        assert spans_in(name) == [(text, [(a + 5, b + 5, k) for a, b, k in SPANS])]
        assert json.loads(partwise(f"predict {model} {name}"))["label"][-2:] == spans


def test_plain_text_gives_json_lines_with_offsets(partwise, model):
    Path("a.txt").write_text(f"{TEXT}\nNothing here .\n")
    partwise(f"predict {model} a.txt --format lines -o a.jsonl")
    tagger = pw.load(model)
    expected = [tagger.entities(text).as_document() for text in (TEXT, "Nothing here .")]
    assert pw.read("a.jsonl") == expected
    assert partwise(f"predict {model} a.txt --format lines").startswith("Ana\tB-PER\n")


def test_suggest_passes_over_what_is_done(partwise, model):
    texts = [TEXT, "Zed Qux saw Foo Bar .", "the cat sat .", "Zed Qux saw Foo Bar ."]
    save("all.jsonl", {"text": TEXT, "label": SPANS}, *({"text": t, "label": []} for t in texts))
    save("done.jsonl", {"text": texts[2], "spans": [], "answer": "accept"})
    partwise(f"suggest {model} all.jsonl --annotated done.jsonl -o next.jsonl")
    (chosen,) = pw.read("next.jsonl")
    assert (chosen["text"], chosen["label"][0]) == (texts[1], [0, 7, "PER"])


def test_a_brat_collection(partwise):
    shutil.copytree(CASES / "tokens" / "brat", "brat")
    Path("brat/annotation.conf").write_text("[entities]\nPerson\n")
    Path("brat/note2.txt").write_bytes(b"Hello.\r\n\r\nMira Holt visited Elmford.")
    partwise("train tagger brat -o m.pw")
    partwise("predict m.pw brat -o out")
    assert Path("out/note1.ann").read_text() == Path("brat/note1.ann").read_text()
    assert Path("out/note2.txt").read_bytes() == Path("brat/note2.txt").read_bytes()
    assert "Person 10 19\tMira Holt" in Path("out/note2.ann").read_text()
    assert "may hold corrections" in partwise("predict m.pw brat -o out", 1)
    assert "also an input" in partwise("predict m.pw brat -o brat --force", 1)
    assert json.loads(partwise("evaluate brat out --json"))["documents"] == 2
    Path("brat/note1.txt").write_bytes(Path("out/note1.txt").read_bytes().replace(b"\n", b"\r\n"))
    assert spans_in("brat/note1.ann") == spans_in("out/note1.ann")


def test_brats_fragments_and_other_lines_come_back(partwise):
    lines = "T1\tP 0 3;4 8\tAna Ruiz\nT5\tL 9 12;17 21\tNew York\nR1\tIn Arg1:T1 Arg2:T5\n"
    Path("a.txt").write_text("Ana\nRuiz New and York")
    Path("a.ann").write_text(lines)
    assert spans_in("a.ann")[0][1] == [(0, 8, "P"), (9, 12, "L"), (17, 21, "L")]
    pw.write(pw.read("a.ann"), "b.ann")
    assert Path("b.ann").read_text() == lines
    assert "cannot hold relations" in partwise("convert a.ann --to doccano", 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '\n{"text": "Ana", "label": [[0, 9, "P"]]}',
            "line 2: the entity P from 0 to 9 lies",
        ),
        (
            "a.jsonl",
            '{"text": "Ana", "label": [[-1, 2, "P"]]}',
            "line 1: the entity P from -1 to 2",
        ),
        (
            "a.jsonl",
            '{"text": "Ana", "spans": [{"start": 3, "end": 0, "label": "P"}]}',
            "line 1: the",
        ),
        ("a.jsonl", '{"text": "Ana", "label": [[0, 3]]}', "line 1: an entity needs"),
        ("a.jsonl", '{"text": "Ana", "label": [["0", "3", "P"]]}', "line 1: an entity needs"),
        (
            "a.json",
            json.dumps([{"text": "x"}, {"text": TEXT[::-1], "l": VALUES}]),
            "item 2: the entity",
        ),
        ("a.json", '[{"text": "x"},\n{"text": ', "line 2: this is not JSON"),
        ("a.jsonl", '{"tokens": ["a", "b"], "ner_tags": ["O"]}', 'line 1: "tokens" has 2 items'),
        ("b.ann", "T1\tP 0 3\tAna\n", "line 1: brat keeps the text of these entities in b.txt"),
        ("a.ann", "T1\tP 0 3\tAna\nT2\tP 2 30\tx\n", "line 2: the entity P from 2 to 30 lies"),
        ("a.ann", "T1 P three\n", "line 1: this line is not in brat's format"),
    ],
)
def test_bad_input_names_its_file_and_line(partwise, name, content, message):
    Path("a.txt").write_text("Ana ran")
    Path(name).write_text(content)
    said = partwise(f"train tagger {name} -o m.pw", 1)
    assert f"error: {name}, line " in said
    assert message in said


def test_lists_of_tokens_and_tags(partwise):
    source = CASES / "tokens" / "hf-tokens.jsonl"
    assert len(pw.read(source)) == 3
    partwise(f"train tagger {source} -o m.pw")
    assert partwise(f"predict m.pw {source}") == source.read_text()
    save("n.jsonl", row := {"langs": ["en"] * 2, "tokens": ["Ana", "ran"], "ner_tags": [1, 0]})
    partwise("train tagger n.jsonl -o n.pw")
    assert "tags are numbers" in partwise.warnings[0]
    assert json.loads(partwise("predict n.pw n.jsonl")) == row
    save("bare.jsonl", {"tokens": ["Mira", "Holt", "left"]})
    assert json.loads(partwise("predict m.pw bare.jsonl"))["tags"] == ["B-PER", "I-PER", "O"]


def test_an_export_on_one_long_line(partwise):
    save("long.json", *[{"data": {"text": "word " * 2000}}] * 450)
    assert len(pw.read("long.json")) == 450


@st.composite
def annotated_documents(draw):
    word = st.text("abZ9é\u0301.,\"'#=|_<中\U0001f600", min_size=1, max_size=4).map("x{}x".format)
    text, spans = draw(st.sampled_from(["", " ", "="])), []
    for number in range(draw(st.integers(1, 5))):
        piece = " ".join(draw(st.lists(word, min_size=1, max_size=2)))
        if not number or draw(st.booleans()):
            spans.append([len(text), len(text + piece), draw(st.sampled_from(["PER", "b-c", "É"]))])
        text += piece + draw(st.sampled_from([" ", ". ", "\n", "\r\n\r\n", "\t", ", "]))
    return {"text": text, "label": spans}


@pytest.mark.parametrize("target", TARGETS)
@settings(max_examples=25)
@given(st.lists(annotated_documents(), min_size=1, max_size=3))
def test_entities_survive_every_format(target, documents):
    with tempfile.TemporaryDirectory() as folder:
        first, between, last = (
            f"{folder}/{n}" for n in ("a.jsonl", f"b{TARGETS[target]}", "c.jsonl")
        )
        if target == "sheet":  # A sheet's line ends are read as any file's.
            documents = [each | {"text": each["text"].replace("\r", " ")} for each in documents]
        save(first, *(documents := [{"id": at, **each} for at, each in enumerate(documents)]))
        assert run(["convert", first, "--to", target, "-o", between]) == 0
        assert run(["convert", between, "--to", "doccano", "-o", last]) == 0
        back = [{"id": int(d.get("id", d.get("source")))} for d in pw.read(last)]
        assert spans_in(last) == spans_in(first)
        assert [each["id"] for each in back] == list(range(len(documents)))


@pytest.mark.parametrize("target", ["columns", "huggingface"])
def test_a_treebank_survives(partwise, toy, target):
    pw.write(toy[:20], "a.conllu")
    Path("a.conllu").write_text('# id = 01\n# said = "Yes"\n' + Path("a.conllu").read_text())
    partwise(f"convert a.conllu --to {target} -o b")
    assert partwise("convert b --to conllu") == Path("a.conllu").read_text()


@pytest.mark.parametrize(
    ("name", "content", "target", "lost"),
    [
        (
            "a.jsonl",
            '{"text": "A B", "label": [[0, 3, "X"], [2, 3, "Y"]]}',
            "columns",
            "overlapping",
        ),
        ("a.jsonl", json.dumps(SHAPES["relations.jsonl"]), "prodigy", "relations"),
        ("a.jsonl", json.dumps(SHAPES["old.jsonl"]), "doccano", "the key 'label'"),
        ("a.jsonl", '{"text": "A", "label": [[0, 1, "X"]], "by": "Ann"}', "brat", "the key 'by'"),
        (
            "a.jsonl",
            '{"text": "A", "children": [{"text": "A", "label": "x"}]}',
            "sheet",
            "sentences",
        ),
        ("a.conll", "Ana\tNNP\tB-PER\nran\tVBD\tO\n", "doccano", "column2 (NNP VBD"),
        ("a.conll", "Ana\tB-PER\nran\tO\n", "conllu", "column2 (B-PER O"),
        ("a.conll", "Ana\tB-PER\nran\t_\n.\tO\n", "prodigy", "unknown labels"),
        (
            "a.conllu",
            "1-2\tab" + "\t_" * 8 + "\n1\ta" + "\t_" * 8 + "\n2\tb" + "\t_" * 8,
            "columns",
            "multi-word",
        ),
    ],
)
def test_what_would_be_lost_is_refused(partwise, name, content, target, lost):
    Path(name).write_text(content)
    assert lost in partwise(f"convert {name} --to {target} -o out", 1)
    assert not Path("out").exists()
    partwise(f"convert {name} --to {target} -o out --force")
    assert lost in partwise.warnings[0]


def test_documents_between_sheets_and_json(partwise):
    save("a.jsonl", *(rows := [{"text": "=1, 2", "label": "pos"}, {"text": "Bad", "label": "neg"}]))
    for name in ("b.csv", "b.json", "b.tsv"):
        partwise(f"convert a.jsonl -o {name}")
        assert list(map(json.loads, partwise(f"convert {name} --to jsonl").splitlines())) == rows
    assert "does not agree" in partwise("convert a.jsonl --to sheet -o c.jsonl", 1)
    assert "give one with --to" in partwise("convert a.jsonl", 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff# Places\r\nNew York\tLOC\r\n\r\nOslo \tLOC\r\nAna\tPER\r\nLi\tPER"),
        ("a.txt", "LOC\tNew York\nLOC\tOslo\nPER\tAna\nPER\tLi"),
        ("a.txt", "New York LOC\nOslo LOC\nAna PER\nLi PER"),
        ("a.csv", 'id;Type;Name\n1;LOC;"New York"\n2;LOC;Oslo\n3;PER;Ana\n4;PER;Li'),
        (
            "a.jsonl",
            '{"label": "LOC", "pattern": [{"TEXT": "New"}, {"TEXT": "York"}]}\n'
            + "\n".join(
                json.dumps({"label": k, "pattern": n})
                for n, k in [("Oslo", "LOC"), ("Ana", "PER"), ("Li", "PER")]
            ),
        ),
    ],
)
def test_a_gazetteer_as_people_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    expected = {"New York": {"LOC"}, "Oslo": {"LOC"}, "Ana": {"PER"}, "Li": {"PER"}}
    assert read_names([tmp_path / name], "utf-8") == expected


def test_several_gazetteers_are_told_apart_by_their_files(partwise):
    Path("people.txt").write_text("Ana Ruiz\nSmith, John\n")
    Path("towns.txt").write_text("Lyon\n")
    export = CASES / "tokens" / "doccano-ner.jsonl"
    partwise(f"train tagger {export} --gazetteer people.txt --gazetteer towns.txt -o m.pw")
    assert pw.load("m.pw")._stage.features.gazetteer.kinds == ("", "people", "towns")
    assert "also an input" in partwise(
        f"train tagger {export} --gazetteer towns.txt -o towns.txt", 1
    )


def test_label_studio_has_one_text_field_for_a_file(partwise):
    tasks = [{"data": {"title": "word " * 30, "body": text}} for text in (TEXT, "Oslo")]
    save("a.json", tasks[0] | {"annotations": [{"result": RESULTS}]}, tasks[1])
    assert spans_in("a.json") == [(TEXT, SPANS), ("Oslo", [])]
    save("b.json", *tasks)
    lines = partwise("convert b.json --to jsonl --text-column body").splitlines()
    assert json.loads(lines[1]) == {"text": "Oslo", "title": "word " * 30}
    assert "no text under 'no'" in partwise("convert b.json --to jsonl --text-column no", 1)


def test_converting_keeps_guesses_and_empty_texts_what_they_are(partwise):
    save("a.json", {"data": {"text": TEXT}, "predictions": [{"result": RESULTS}]})
    assert "answer" not in partwise("convert a.json --to prodigy")
    for target in ("doccano", "columns", "jsonl"):
        assert "a model's guesses" in partwise(f"convert a.json --to {target}", 1)
    save(
        "b.jsonl",
        *(rows := [{"text": TEXT, "label": [[0, 8, "PER"]]}, {"text": "Hi", "label": []}]),
    )
    partwise("convert b.jsonl -o b.json")
    assert list(map(json.loads, partwise("convert b.json --to doccano").splitlines())) == rows


def test_of_two_annotators_the_last_counts(partwise):
    save(
        "a.json",
        {"id": 1, **SHAPES["min.json"], "ner": VALUES[:1]},
        {"id": 1, **SHAPES["min.json"]},
    )
    scores = json.loads(partwise("evaluate a.json a.json --json"))
    assert (scores["documents"], scores["by_label"]["LOC"]["spans"]) == (1, 1)


def test_a_new_doccano_project_gets_its_own_counting_and_confidences(partwise, model):
    save("a.jsonl", {"text": "\U0001f600 . " + TEXT, "label": [], "Comments": []})
    found = json.loads(partwise(f"predict {model} a.jsonl --confidence"))
    assert found["label"][-1] == [23, 27, "LOC"]
    assert len(found["label_confidences"]) == len(found["label"])


def test_show_lists_what_it_cannot_mark(partwise):
    save("a.jsonl", {"text": "Bank of Spain", "label": [[0, 13, "ORG"], [8, 13, "LOC"]]})
    assert partwise("show a.jsonl") == "1.\n[Bank of Spain | ORG]\nOverlapping: [Spain | LOC]\n"
