"""The files of `tests/cases/sheets`, and others of their kinds."""

import io
import json
import shutil
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import from_text, to_text

import partwise as pw

CASES = Path(__file__).parents[1] / "cases" / "sheets"
HEADER, ROW = ["text", "label"], ["Good.", "pos"]


@pytest.fixture
def run(partwise):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)
    return partwise


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("separator-line.csv", "sep=;\ntext;label;given_label\nThe lamp is great.;pos;pos\n"),
        ("title-row.csv", "Reviews of the third quarter,\n,\ntext,label,given_label\nThe lamp"),
        ("reviews.xlsx", "text,label,given_label\nThe kettle is great. I love it.,pos,pos\n"),
        ("fasttext.txt", "__label__pos The lamp is great.\n__label__pos The lamp is lovely.\n"),
        ("cats.jsonl", '{"text": "The kettle is great. I love it.", "cats": {"pos": 1, "neg": 0}'),
    ],
)
def test_a_file_trains_a_classifier_and_comes_back_in_its_shape(run, name, start):
    assert {each["label"] for each in pw.read(name)} == {"pos", "neg"}
    run(f"train classifier {name} -o m.pw")
    assert run(f"predict m.pw {name}").startswith(start)
    for output in ("out.csv", "out.tsv", "out.jsonl", "out.txt"):
        run(f"predict m.pw {name} --confidence -o {output}")
        assert "confidence" in Path(output).read_text("utf-8")
        assert json.loads(run(f"evaluate {name} {output} --json"))["accuracy"] == 1
    assert "does not hold" in run(f"predict m.pw {name} -o out.xlsx", 1)


@pytest.mark.parametrize("shape", ["doccano", "fasttext", "cats"])
def test_sets_of_labels_need_the_option(run, shape):
    name = "doccano-multi.csv"
    rows = [(each["text"], each["label"].split("#")) for each in pw.read(name)]
    if shape == "fasttext":
        lines = [
            " ".join([*(f"__label__{each}" for each in labels), text]) for text, labels in rows
        ]
    else:
        names = ("pos", "neg", "price")
        lines = [json.dumps({"text": t, "cats": {n: n in own for n in names}}) for t, own in rows]
    if shape != "doccano":
        Path(name := "a.txt").write_text("\n".join(lines))
    assert "--multi-label" in run(f"train classifier {name} -o m.pw", 1)
    run(f"train classifier {name} --multi-label -o m.pw")
    assert list(pw.load("m.pw").classes_) == ["neg", "pos", "price"]
    run(f"predict m.pw {name} -o out.txt")
    assert json.loads(run(f"evaluate {name} out.txt --json"))["f1"] > 0.8


@pytest.mark.parametrize(
    "above", ["sep=,", '"sep=,"\nReport', "Review,\n", '"A long\ntitle"', "Exported:,today\n,"]
)
def test_what_stands_above_the_header(above):
    (row,) = from_text(f"{above}\ntext,label\nGood.,pos\n")
    assert (row, row.place[-1]) == (dict(zip(HEADER, ROW, strict=True)), str(above.count("\n") + 3))


def test_a_row_of_data_is_no_header():
    with pytest.raises(pw.PartwiseError, match="names no column 'text'"):
        pw.read(io.StringIO("Good,praise\nWell,comment\nBad,blame\n"), format="sheet")


def test_the_cells_of_a_workbook(run):
    rows = [
        [None, "Report"],
        [None, "text", "label", "day", "share", "done"],
        [None, 'Two\nlines, "quoted"', 1.0, datetime(2024, 5, 1), 0.1 + 0.2, True],
        [],
        [None, 12345678901, "#N/A", datetime(2024, 5, 1, 9, 30)],
    ]
    with pytest.warns(pw.PartwiseWarning, match="cell C5: the cell holds an error"):
        first, second = pw.read(workbook(data=rows))
    assert list(first.values()) == ['Two\nlines, "quoted"', "2024-05-01", "0.3", "TRUE", "1"]
    assert list(second.values()) == ["12345678901", "2024-05-01 09:30:00", "", ""]
    assert second.place == "a.xlsx, line 5"


def test_several_worksheets(run):
    with pytest.raises(pw.PartwiseError, match="'old', 'new' may be meant; hide the others"):
        pw.read(workbook(old=[HEADER, ROW], new=[HEADER, ROW, ROW]))
    assert len(pw.read(workbook(["old"], old=[HEADER, ROW], new=[HEADER, ROW, ROW]))) == 2
    with pytest.warns(pw.PartwiseWarning, match="only the worksheet 'data'"):
        assert len(pw.read(workbook(about=[["Read me"]], data=[HEADER, ROW]))) == 1


def test_formulas_give_their_saved_values(run):
    with pytest.raises(pw.PartwiseError, match="cell B2: this formula has no saved value"):
        pw.read(workbook(data=[HEADER, ["Good.", "=1+1"], ["Bad.", '=""']]))
    shutil.unpack_archive("a.xlsx", "parts", "zip")
    part = Path("parts/xl/worksheets/sheet2.xml")
    xml = part.read_text().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
    part.write_text(xml.replace("<v/>", "<v>2</v>", 1).replace('r="B3"', 'r="B3" t="str"'))
    Path(shutil.make_archive("b", "zip", "parts")).rename("b.xlsx")
    assert pw.read("b.xlsx") == [{"text": "Good.", "label": "2"}, {"text": "Bad."}]


def test_tokens_in_a_workbook(run):
    rows = [["New York", "B-LOC"], [",", "O"], [], [5, "O"], ['"', "O"]]
    for header in ([], [["Word", "Tag"]]):
        corpus = pw.read(workbook(data=header + rows))
        assert [each.words for each in corpus] == [["New York", ","], ["5", '"']]


def test_workbooks_that_cannot_be_read(run, monkeypatch):
    for name in ("a.xls", "a.ods", "a.xlsx"):
        Path(name).write_bytes(b"\xd0\xcf\x11\xe0")
        assert "as .xlsx" in run(f"train classifier {name} -o m.pw", 1)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert 'pip install ".[excel]"' in run("train classifier reviews.xlsx -o m.pw", 1)


def test_where_fasttext_labels_may_stand():
    found = from_text("__label__1 , Good.\nBad. __label__2\n__label__1\tFine.\nUnknown.\n")
    assert [each["text"] for each in found] == ["Good.", "Bad.", "Fine.", "Unknown."]
    assert [each.get("label") for each in found] == ["1", "2", "1", None]
    assert from_text("label\ttext\n" + "__label__a\tSo good.\n" * 3)[0]["label"] == "__label__a"


@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(["a", "C#", "1"]), unique=True), st.text('ab"#é.', min_size=1)
        )
    )
)
def test_fasttext_comes_back(rows):
    lines = (" ".join([*(f"__label__{each}" for each in labels), text]) for labels, text in rows)
    text = "__label__a The first.\n" + "".join(f"{line}\n" for line in lines)
    assert to_text(from_text(text)) == text


@given(
    st.lists(
        st.dictionaries(st.sampled_from("abc"), st.sampled_from([0, 1, True, 0.25, 0.75])),
        min_size=1,
    )
)
def test_cats_come_back(rows):
    text = "".join(json.dumps({"text": "A.", "cats": cats, "id": 1}) + "\n" for cats in rows)
    assert to_text(from_text(text)) == text


def test_replaced_cats_are_kept(run):
    run("train classifier cats.jsonl -o m.pw")
    given = {"pos": 0.7, "neg": 0.3}
    Path("a.jsonl").write_text(json.dumps({"text": "The lid broke. Awful.", "cats": given}))
    found = json.loads(run("predict m.pw a.jsonl"))
    assert (found["cats"], found["given_cats"]) == ({"pos": 0, "neg": 1}, given)
    assert "label" not in found
    assert json.loads(run("predict m.pw a.jsonl --keep"))["cats"] == given
