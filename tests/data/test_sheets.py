import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partwise as pw

CLEAN = [{"text": 'Good, "very"; so', "label": "pos"}, {"text": "Bad\nreally"}]


def read(tmp_path, content, name="reviews.csv", **options):
    (tmp_path / name).write_bytes(content.encode())
    return pw.read(tmp_path / name, **options)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("name", ["reviews.csv", "reviews.tsv", "reviews.txt"])
@pytest.mark.parametrize("header", [["text", "label"], [" Review", "SENTIMENT "]])
def test_exports_read_as_the_clean_file(tmp_path, delimiter, name, header):
    rows = [[], header, [CLEAN[0]["text"], "pos "], ["", ""], header, ["Bad\r\nreally"], []]
    content = io.StringIO("\ufeff")
    content.seek(1)
    csv.writer(content, delimiter=delimiter).writerows(rows)
    assert read(tmp_path, content.getvalue(), name) == CLEAN


def test_tabs_without_quoting(tmp_path):
    rows = read(tmp_path, 'text\tlabel\n"Great" film\tpos\n"Oh no\tneg\n', "a.tsv")
    assert [row["text"] for row in rows] == ['"Great" film', '"Oh no']


def test_stray_quotes_swallow_no_rows(tmp_path):
    rows = read(tmp_path, 'text\tlabel\n"Great.\tpos\nIt is bad.\tneg\nOnly 5"\tneg\n', "a.tsv")
    assert [row["label"] for row in rows] == ["pos", "neg", "neg"]


def test_a_column_file_with_a_header_stays_a_corpus(tmp_path):
    assert isinstance(read(tmp_path, "text\tlabel\nA\tDET\n\ncat\tNOUN\n", "a.tsv"), pw.Corpus)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nGood,pos\nBad, really,neg\n", "line 3: this row has 3 cells"),
        ('text,label\nGood,pos\n"Bad,neg\nOk,pos\n', "line 3: a quote is not closed"),
        ("text,Text,label\n", "2 columns are named 'text'"),
        ("Good,pos\n", "names no column 'text'"),
    ],
)
def test_faults_name_their_cause(tmp_path, content, message):
    with pytest.raises(pw.PartwiseError, match=message):
        read(tmp_path, content, format="sheet")


def test_a_sheet_is_written_back_with_its_own_columns(tmp_path):
    content = "id;Meinung;id;Note\n1;Gut, ja;x;-1\n"
    rows = read(tmp_path, content, text_column="meinung", label_column="note")
    assert (rows[0]["text"], rows[0]["label"]) == ("Gut, ja", "-1")
    pw.write(rows, written := io.StringIO())
    assert written.getvalue() == content


@given(st.text("=+-@' \t1a,\"\n", min_size=1).filter(str.strip))
def test_text_stays_text_in_a_spreadsheet_and_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    pw.write([{"text": text, "label": "+"}], path)
    _, (cell, label) = csv.reader(io.StringIO(path.read_text(), newline=""))
    assert label == "'+"
    assert cell.lstrip()[0] not in "=+-@" or float(cell.replace(",", "."))
    assert pw.read(path) == [{"text": text, "label": "+"}]
