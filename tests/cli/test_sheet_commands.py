"""A sheet of which a few rows have labels, from training to scoring."""

import csv
import json
from pathlib import Path

import pytest
from support import toy_topics

import partwise as pw

ROWS = toy_topics(150, 0)


def write(name, rows):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def read(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@pytest.fixture
def sheets(partwise):
    write("all.csv", ROWS)
    write("few.csv", ROWS[:50] + [row | {"topic": "", "mood": ""} for row in ROWS[50:]])


def test_raw_text_from_a_file_counts_as_empty_cells_do(partwise, sheets):
    write("some.csv", ROWS[:50])
    Path("raw.txt").write_text("\n".join(row["text"] for row in ROWS[50:]))
    partwise("train classifier few.csv --label-column topic -o one.pw")
    assert any("by cross-validation, on 50 labels; always saying" in x for x in partwise.said)
    partwise("train classifier some.csv --label-column topic --unlabeled raw.txt -o two.pw")
    assert partwise("predict one.pw all.csv --confidence") == partwise(
        "predict two.pw all.csv --confidence"
    )


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("columns", [["topic"], ["topic", "mood"]])
def test_one_model_fills_its_columns(partwise, sheets, suffix, columns):
    pw.write(ROWS, "all.jsonl")
    pw.write(ROWS[:50] + [{"text": row["text"]} for row in ROWS[50:]], "few.jsonl")
    named = " ".join(f"--label-column {column}" for column in columns)
    partwise(f"train classifier few.{suffix} {named} -o m.pw")
    partwise(f"predict m.pw few.{suffix} --confidence -o out.{suffix}")
    for column in columns:
        found = partwise(f"evaluate all.{suffix} out.{suffix} --label-column {column} --json")
        assert json.loads(found)["columns"] == [column]
        assert json.loads(found)["accuracy"] > 0.85
    if len(columns) > 1:
        assert "drop --label-column" in partwise("predict m.pw few.csv --label-column x", 1)


def test_a_round_of_suggestions(partwise, sheets):
    write("raw.csv", [{"id": at, "text": row["text"]} for at, row in enumerate(ROWS)][50:])
    partwise("train classifier few.csv --label-column topic -o m.pw")
    partwise("suggest m.pw raw.csv -n 5 -o next.csv")
    chosen = read("next.csv")
    assert list(chosen[0]) == ["id", "text", "topic", "suggested_topic"]
    assert [row["topic"] for row in chosen] == [""] * 5
    write("next.csv", [row | {"topic": ROWS[int(row["id"])]["topic"]} for row in chosen])
    partwise("train classifier few.csv next.csv --label-column topic -o m.pw")
    assert "on 55 documents" in partwise.said[0]
    partwise("suggest m.pw few.csv --annotated next.csv -n 200 -o more.csv")
    assert len(read("more.csv")) == 95


@pytest.mark.parametrize("columns", ["topic", "topic --label-column mood"])
def test_labels_from_another_file_are_kept(partwise, sheets, columns):
    write("next.csv", [ROWS[70] | {"topic": "mine"}, ROWS[0] | {"topic": "other"}])
    partwise(f"train classifier few.csv --label-column {columns} -o m.pw")
    partwise("predict m.pw few.csv --annotated next.csv -o out.csv")
    assert [read("out.csv")[at]["topic"] for at in (0, 70, 71)] == ["other", "mine", "travel"]
    assert "line 2: --annotated changes 'food' to 'other'" in partwise.warnings[0]
    write("next.csv", [{"text": "Any.", "topik": "mine"}])
    assert "'topik'" in partwise("predict m.pw few.csv --annotated next.csv", 1)


def test_mistyped_columns_and_labels_show(partwise, sheets):
    for command in ("train classifier few.csv -o m.pw", "evaluate all.csv all.csv"):
        assert "values are 'topic', 'mood'" in partwise(f"{command} --label-column topik", 1)
    write("next.csv", [{"text": "Any.", "topik": "food"}])
    write("slip.csv", [{"text": "Some.", "topic": "Food"}])
    partwise("train classifier few.csv next.csv slip.csv --label-column topic -o m.pw")
    assert "next.csv: there are no labels in a column 'topic'" in partwise.warnings[0]
    assert "'Food' and 'food'" in partwise.warnings[1]
    assert any(line.endswith("travel (16), Food (1)") for line in partwise.said)
    partwise("suggest m.pw few.csv --label-column topik")
    assert "no row has a label in 'topik'" in partwise.warnings[0]


def test_evaluate_scores_each_column_and_counts_missing_predictions(partwise, sheets):
    found = partwise("evaluate all.csv few.csv --label-column topic --label-column mood --json")
    assert [json.loads(line)["columns"] for line in found.splitlines()] == [["topic"], ["mood"]]
    assert "100 documents have no prediction in 'topic'" in partwise.warnings[0]


def test_sets_are_noticed_learned_and_written_as_they_came(partwise):
    tagged = [
        {"text": r["text"], "label": r["topic"] + ";happy" * (r["mood"] == "glad")} for r in ROWS
    ]
    write("tags.csv", tagged)
    assert "say --multi-label" in partwise("train classifier tags.csv -o m.pw", 1)
    partwise("train classifier tags.csv --multi-label -o m.pw")
    partwise("predict m.pw tags.csv -o out.csv")
    assert {"happy;sport", "sport"} < {row["label"] for row in read("out.csv")}
    assert json.loads(partwise("evaluate tags.csv out.csv --json"))["accuracy"] > 0.95


def test_sets_are_scored_and_shown_in_any_order(partwise):
    for name, labels in (("gold", ["a#b", "b#c", "a", ""]), ("out", ["b#a", "b", "a#c", "a"])):
        write(f"{name}.csv", [{"text": f"T{at}", "label": x} for at, x in enumerate(labels)])
    scores = json.loads(partwise("evaluate gold.csv out.csv --by-label --json"))
    found = [scores[key] for key in ("accuracy", "precision", "recall", "f1", "documents")]
    assert found == pytest.approx([1 / 3, 4 / 5, 4 / 5, 4 / 5, 3])
    assert scores["by_label"]["c"] == {"precision": 0, "recall": 0, "f1": 0, "count": 1}
    shown = partwise("show out.csv --gold gold.csv")
    assert (shown.count("a|b"), shown.count("b|c")) == (1, 1)
