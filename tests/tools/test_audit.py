import json
from pathlib import Path

import numpy as np
import pytest
from support import as_columns, blanked, toy_topics, with_chunks

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.data.table import Column


def with_slip(corpus, sentence, word, column, label):
    """The corpus with one label changed, and the start of the finding that should report it."""
    table = as_table(corpus)
    cells, at = table.columns[column].strings(), table.offsets[sentence] + word - 1
    right, cells[at] = cells[at], label
    changed = as_corpus(table.with_columns({column: Column.of(cells)}))
    return changed, (sentence, word, column, label, right)


@pytest.mark.parametrize(("column", "label"), [("upos", "VERB"), ("deprel", "obj"), ("head", None)])
def test_a_slip_in_a_treebank_comes_first(toy, column, label):
    at = next(n for n, s in enumerate(toy) if len(s) > 5 and s.column("deprel")[0] == "det")
    corpus, expected = with_slip(toy[:80], at, 1, column, label or str(len(toy[at])))
    found = pw.audit(corpus)
    assert expected in [each[:5] for each in found[:2]]
    assert [each.odds for each in found] == sorted((each.odds for each in found), reverse=True)
    assert {each.column for each in pw.audit(corpus, column=column)} == {column}


def test_copies_of_a_slip_do_not_vouch_for_each_other(toy):
    corpus, _ = with_slip(toy[:60], 0, 1, "upos", "VERB")
    found = pw.audit(corpus[[0, 0, 0, 0, *range(60)]], column="upos")
    assert {each[:2] for each in found[:5]} == {(at, 1) for at in range(5)}


def test_open_labels_are_not_judged(toy):
    is_open = np.arange(as_table(toy[:60]).size) % 3 == 0
    corpus, _ = with_slip(
        blanked(toy[:60], "upos", "head", "deprel", where=is_open), 0, 2, "upos", "X"
    )
    assert "X" in (given := {each.given for each in pw.audit(corpus)})
    assert "_" not in given


def test_the_command_on_a_column_file(partwise, toy):
    word = toy[3].column("upos").index("NOUN") + 1
    corpus, _ = with_slip(with_chunks(toy), 3, word, "xpos", "O")
    Path("a.txt").write_text(as_columns(corpus, "xpos"))
    (first,) = json.loads(partwise("audit a.txt --json -n 1"))
    assert [first[key] for key in ("sentence", "word", "given", "expected")] == [
        3,
        word,
        "O",
        "B-THING",
    ]
    assert partwise("audit a.txt").split()[:5] == [
        "sentence",
        "word",
        "column",
        "given",
        "expected",
    ]


def test_an_entity_of_the_wrong_type_is_one_finding():
    def row(number, label):
        text = f"Item {number} is here. We saw Ann Lee in Oslo on day {number}."
        who, town = text.index("Ann"), text.index("Oslo")
        return {"text": text, "entities": [[who, who + 7, label], [town, town + 4, "LOC"]]}

    (found,) = pw.audit([row(number, "LOC" if number == 9 else "PER") for number in range(30)])
    assert (found.sentence, found.given[2:], found.expected[2:]) == (9, "LOC", "PER")
    assert (found.word, found.text) in [(8, "Ann"), (9, "Lee")]


def test_a_label_that_only_one_item_has_is_no_reason_to_fail():
    rows = [
        {"text": f"word{number} here", "label": "rare" if number else "odd"} for number in range(9)
    ]
    assert [each for each in pw.audit(rows) if each.sentence] == []
    rows = [
        {"text": row["text"], "entities": [[0, 5, "X"]] * (row["label"] == "odd")} for row in rows
    ]
    assert [each for each in pw.audit(rows) if each.given != "O"] == []


def test_documents(partwise):
    rows = toy_topics(90, 0)
    rows[5]["mood"] = {"glad": "sad", "sad": "glad"}[right := rows[5]["mood"]]
    for ending, line in ((".csv", 4), (".jsonl", 3)):
        pw.write(rows[:3], f"a{ending}")
        pw.write(rows[3:], f"b{ending}")
        first = json.loads(partwise(f"audit a{ending} b{ending} --label-column mood --json"))[0]
        assert (first["sentence"], first["word"], first["expected"]) == (5, None, right)
        assert first["place"] == f"b{ending}, line {line}"


def test_what_cannot_be_audited(toy):
    for X, options, message in [
        (toy[:3], {}, "at least 5"),
        (blanked(toy, "upos", "xpos", "head", "deprel"), {}, "no labels"),
        ([{"text": "a", "label": "x"}], {}, "two different"),
        ([{"text": "a", "label": ["x", "y"]}], {}, "sets"),
        ([{"text": "a", "label": "x"}], {"column": "upos"}, "no column"),
    ]:
        with pytest.raises(pw.PartwiseError, match=message):
            pw.audit(X, **options)
