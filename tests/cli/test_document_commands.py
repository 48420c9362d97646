import json
from pathlib import Path

import pytest
from support import MEETING, toy_reviews

import partwise as pw


@pytest.fixture(autouse=True)
def files(partwise):
    pw.write(toy_reviews(40, 0), "reviews.jsonl")
    pw.write(toy_reviews(40, 0), "reviews.csv")
    Path("meeting.txt").write_text(MEETING)


def test_a_sheet_goes_in_and_comes_out(partwise):
    partwise("train classifier reviews.csv -o m.pw")
    Path("new.csv").write_text("Nr;Text\n1;=It is great.\n2;It is awful. So dull.\n")
    header, first, second = partwise("predict m.pw new.csv --confidence").splitlines()
    assert header == "Nr;Text;label;confidence"
    assert first.startswith("1;'=It is great.;pos;0.")
    assert second.startswith("2;It is awful. So dull.;neg;0.")
    partwise("predict m.pw new.csv -o new.jsonl")
    assert [child["label"] for child in pw.read("new.jsonl")[1]["children"]] == ["neg", "neg"]
    partwise("predict m.pw reviews.csv -o out.tsv")
    assert json.loads(partwise("evaluate reviews.csv out.tsv --json"))["accuracy"] > 0.9
    assert len(partwise("predict m.pw meeting.txt").splitlines()) == 1
    assert len(partwise("predict m.pw meeting.txt --format lines").splitlines()) == 9
    assert "does not take --k-best" in partwise("predict m.pw new.csv --k-best 2", 1)


def test_a_summary_names_the_file_line_and_speaker(partwise):
    Path("mail.txt").write_text("Hi.\n\nThe battery of the remote control is late.")
    lines = partwise("summarize meeting.txt mail.txt --words 60").splitlines()
    assert "meeting.txt:1: Ann: Today we decide on the battery of the remote control." in lines
    assert lines[-1].startswith(("meeting.txt:9: Bob: ", "mail.txt:"))
    focused = partwise("summarize meeting.txt mail.txt --words 8 --query late")
    assert focused == "mail.txt:3: The battery of the remote control is late.\n"
    assert partwise("summarize reviews.csv --words 4").startswith("reviews.csv:")


def test_empty_rows_do_not_shift_a_summary(partwise):
    Path("rows.csv").write_text(
        "id,text\n1,\n2,The battery lasts long.\n3,Some other thing there.\n"
    )
    line = partwise("summarize rows.csv --query battery --words 4")
    assert line == "rows.csv:3: The battery lasts long.\n"


def test_a_short_transcript_keeps_all_that_has_content(partwise):
    assert "A rechargeable battery" in (summary := partwise("summarize meeting.txt"))
    assert "Yeah" not in summary


def test_labels_go_to_the_column_that_was_trained_on_and_no_other(partwise):
    Path("a.csv").write_text("Meinung,stars\n" + "It is great.,5\nIt is awful.,1\n" * 5)
    partwise("train classifier a.csv --text-column meinung --label-column stars -o m.pw")
    Path("b.csv").write_text("category,Meinung,stars\nphones,It is great.,1\n")
    assert partwise("predict m.pw b.csv").splitlines()[1] == "phones,It is great.,5,1"
    Path("b.csv").write_text("category,text\nphones,It is great.\n")
    assert partwise("predict m.pw b.csv") == "category,text,label\nphones,It is great.,5\n"


def test_a_summarizer_is_trained_and_scored(partwise):
    pw.write([{"text": MEETING, "references": ["Yellow rubber fits the colours."]}], "m.jsonl")
    partwise("train summarizer m.jsonl --words 6 -C 1 -o s.pw")
    partwise("summarize m.jsonl --model s.pw -o out.jsonl")
    assert partwise("predict s.pw m.jsonl") == Path("out.jsonl").read_text()
    assert json.loads(partwise("evaluate m.jsonl out.jsonl --json"))["rouge1"] == 10 / 11


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (
            '{"text": "a"}\n{"text": \n',
            "train classifier x.jsonl -o m",
            "x.jsonl, line 2: this is not",
        ),
        (
            '{"children":[' * 60 + "]}" * 60,
            "summarize x.jsonl",
            "line 1: a document nests at most 50",
        ),
        ("text,stars\nGood.,5\n", "train classifier x.csv -o m", "x.csv: there are no labels"),
        ("a,b\nGood.,5\n", "train classifier x.csv -o m", "names no column 'text'"),
        ("\n", "summarize x.txt", "x.txt: the document is empty"),
        ("Three words here.", "summarize x.txt --words 2", "raise --words"),
        ("Fine.", "summarize x.txt reviews.jsonl", "give one kind"),
    ],
)
def test_mistakes_get_one_line(partwise, content, line, message):
    Path(next(word for word in line.split() if word.startswith("x."))).write_text(content)
    assert message in partwise(line, 1)
    assert len(partwise.said) == 1
