"""The files of `tests/cases/slips`, and others of their kinds."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from support import as_columns, from_text, toy_reviews, with_chunks

import partwise as pw
from partwise.data.prose import leaves

SLIPS = Path(__file__).parents[1] / "cases" / "slips"


@pytest.fixture(autouse=True)
def files(partwise):
    shutil.copytree(SLIPS, ".", dirs_exist_ok=True)
    pw.DocumentClassifier().fit(toy_reviews(20, 0)).save("reviews.pw")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    "command",
    ["predict m.pw queries.txt", "train tagger queries.txt -o m.pw", "suggest m.pw queries.txt"],
)
def test_lines_of_equal_length_are_no_columns(partwise, command):
    partwise("train tagger commas.csv -o m.pw")
    assert "--format" in partwise(command, 1)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("indexed.txt", ["Ana", "Ruiz", "moved"]),
        ("label-first.conll", ["Mira", "Holt", "visited"]),
        ("tokens-header.tsv", ["Ana", "Ruiz", "moved"]),
        ("commas.csv", ["Mira", "Holt", "left"]),
    ],
)
def test_words_and_labels_are_found_and_come_back_in_place(partwise, name, words):
    assert pw.read(name)[0].words[:3] == words
    partwise(f"train tagger {name} -o m.pw")
    assert set(pw.load("m.pw").classes_) <= {
        "B-PER",
        "I-PER",
        "B-LOC",
        "I-LOC",
        "B-ORG",
        "I-ORG",
        "O",
    }
    assert partwise(f"predict m.pw {name}").strip() == Path(name).read_text().strip()
    assert pw.load("m.pw").predict([words]) == [["B-PER", "I-PER", "O"]]
    partwise(f"predict m.pw {name} --confidence -o sure{Path(name).suffix}")
    assert json.loads(partwise(f"evaluate {name} sure{Path(name).suffix} --json"))["f1"] == 1
    partwise(f"train tagger sure{Path(name).suffix} -o again.pw")
    assert Path("again.pw").read_bytes() == Path("m.pw").read_bytes()


@pytest.mark.parametrize(
    "layout",
    [
        "{n} {word} {label}",
        "{zero}\t{word}\t{label}",
        "7 {n} {word} {label}",
        "doc7\t{n}\t{word}\t{label}",
        "palabra\tetiqueta\n|{word}\t{label}",
        "word\tgold\tsecond\n|{word}\t{label}\t{label}",
        "{label} {word}",
        "{n}\t{label}\t{word}",
        "{word};{label}",
        '"{word}","{label}"',
        "ID\tToken\tNER\n|{n}\t{word}\t{label}",
        "label,word\n|{label},{word}",
    ],
)
@pytest.mark.parametrize("column", ["upos", "xpos"])
def test_other_layouts(toy, layout, column):
    corpus, (header, _, row) = with_chunks(toy[:40]), layout.rpartition("|")
    sentences = (
        "".join(
            row.format(n=at + 1, zero=at, word=word, label=label) + "\n"
            for at, (word, label) in enumerate(zip(each.words, each.column(column), strict=True))
        )
        for each in corpus
    )
    found = from_text(header + "\n".join(sentences))
    assert as_columns(found, "column2") == as_columns(corpus, column)


def test_ids_of_words_are_no_words():
    assert from_text("1-1 Ana B-X\n1-2 has O\n1-3 left O\n")[0].words == ["Ana", "has", "left"]


def test_training_says_which_columns_it_reads_and_warns_of_a_copy_of_the_labels(partwise, toy):
    Path("a.txt").write_text(as_columns(toy[:9], "upos", "upos"))
    partwise("train tagger a.txt -o m.pw")
    assert partwise.said[0].startswith("The words are in column1 (")
    assert "column2 is read as input" in partwise.warnings[0]
    assert "column3" in partwise("evaluate indexed.txt indexed.txt --column 3")


def test_a_column_goes_by_its_title_or_its_place_in_the_file(partwise):
    partwise("train tagger tokens-header.tsv --column Tag -o m.pw")
    partwise("train tagger label-first.conll --column 1 -o m.pw")
    assert "B-PER" in pw.load("m.pw").classes_


def test_numbers_and_commas_may_be_words():
    assert from_text("3 A\n1 B\n2 A\n")[0].words == ["3", "1", "2"]
    assert from_text('a,X\n,,Y\n",",Y\n",Z\n')[0].words == ["a", ",", ",", '"']


def test_a_word_in_a_csv_file_is_no_formula():
    pw.write(corpus := from_text("=SUM(A1) X\n, Y\n- Y\n\n"), "a.csv")
    assert Path("a.csv").read_text() == '\'=SUM(A1),X\n",",Y\n-,Y\n\n'
    assert pw.read("a.csv")[0].words == corpus[0].words


@pytest.mark.parametrize("header", ["", "Word,Tag\n"])
def test_a_title_above_the_table_is_no_word(header):
    with pytest.raises(pw.PartwiseError, match="line 1: this looks like a title"):
        from_text(f"My report,\n\n{header}Ana,B-PER\nleft,O\n")
    assert (
        from_text(f"# Exported: today\n{header}Ana,B-PER\n" + "left,O\n" * 4)[0].words[0] == "Ana"
    )


def test_remarks_after_the_labels_are_no_labels():
    rows = "Ana\tB-PER\nRuiz\tI-PER\nleft\tO\nLyon\tB-LOC\n".replace("\n", "\tchecked\n")
    assert "O" in pw.Tagger().fit(from_text(f"Word\tTag\tRemarks\n{rows}")).classes_
    assert "O" in pw.Tagger().fit(from_text(rows)).classes_


def test_labels_that_are_all_outside(partwise):
    assert "nothing to learn" in partwise("train tagger all-o.conll -o m.pw", 1)


def test_a_parser_blanks_deps_and_keeps_the_users_comments(partwise, toy):
    pw.Parser().fit(toy[:9]).save("m.pw")
    assert from_text(partwise("predict m.pw deps.conllu"))[0].column("deps") == ["_"] * 4
    assert "2:det" in partwise("predict m.pw deps.conllu --keep")
    partwise("predict m.pw deps.conllu --k-best 1 -o once.conllu")
    twice = partwise("predict m.pw once.conllu --k-best 1")
    assert twice == Path("once.conllu").read_text()
    assert "# score = 4.5\n# rank = 7\n" in twice


def test_a_heading_stays_with_its_sentence(partwise):
    summary = json.loads(partwise("summarize rules.jsonl"))["summary"]
    assert "Forbidden: drink alcohol" in summary


@pytest.mark.parametrize(
    "text",
    [
        "Broken: the case.\nWorks: the lid.\nBroken: the cable.\nWorks: the lamp.",
        "Pros: It is light.\nCons: It leaks.\nPros: It is cheap.\nCons: It is loud.",
        "Dose: Two tablets.\nStorage: Keep them dry.",
    ],
)
def test_lines_with_colons_are_no_transcript(text):
    assert [leaf["text"] for leaf in leaves(text, "en")] == text.split("\n")


def test_a_classifier_reads_what_it_takes_for_a_speaker():
    texts = [f"{one}: The lid.\nSeen: The case.\n" * 2 for one in ("Broken", "Fine")]
    assert leaves(texts[0], "en")[0]["speaker"] == "Broken"
    assert pw.DocumentClassifier().fit(texts * 3, [0, 1] * 3).predict(texts).tolist() == [0, 1]


@pytest.mark.parametrize("space", "\xa0\u2009\u202f\u3000")
def test_unusual_spaces_do_not_break_the_splitter(space):
    text = Path("no-break-space.txt").read_text("utf-8").replace("\xa0", space)
    assert [leaf["text"] for leaf in leaves(text, "en")] == ["We chose plan B .", "It worked."]


def test_a_long_text_keeps_its_line_numbers():
    found = leaves(
        "".join(f"This is the sentence on line {n}.\n\n" for n in range(1, 1600, 2)), "en", "a"
    )
    assert [leaf["source"] for leaf in found] == [f"a:{n}" for n in range(1, 1600, 2)]


def test_quotes_and_line_breaks_in_sheets():
    assert [row["label"] for row in pw.read("header-break.csv")] == ["pos", "neg"]
    found = pw.read("quoted-tab.tsv", format="sheet")
    assert [row["text"] for row in found] == ["Great album\tlove it\nreally", "Awful sound"]
    with pytest.raises(pw.PartwiseError, match="line 2: a quote"):
        pw.read("stray-quote.tsv", format="sheet")
    Path("wide.csv").write_text(
        "".join(f"c{n}," for n in range(4000)) + "text,label\n" + "," * 4000 + "a,x"
    )
    assert [(row["text"], row["label"]) for row in pw.read("wide.csv")] == [("a", "x")]


def test_an_empty_cell_costs_only_its_row(partwise):
    found = rows(partwise("predict reviews.pw blank-cell.csv"))
    assert [(row["stars"], row["label"]) for row in found] == [
        ("5", "pos"),
        ("4", ""),
        ("1", "neg"),
    ]
    (warning,) = partwise.warnings
    assert "blank-cell.csv, line 3" in warning


def test_a_whole_number_is_one_label_however_it_is_written(partwise):
    partwise("train classifier float-labels.csv -o m.pw")
    partwise("predict m.pw int-labels.csv -o out.csv")
    assert json.loads(partwise("evaluate int-labels.csv out.csv --json"))["accuracy"] == 1
    assert rows(partwise("predict m.pw float-labels.csv"))[0]["given_label"] == "1.0"
    gold = [{"text": "a", "label": 1.0}, {"text": "b", "label": True}]
    guessed = [{"text": "a", "label": "1"}, {"text": "b", "label": "TRUE"}]
    assert pw.evaluate(gold, guessed)["accuracy"] == 1


def test_true_and_false_come_back(partwise):
    partwise("train classifier boolean-labels.jsonl -o m.pw")
    lines = partwise("predict m.pw boolean-labels.jsonl").splitlines()
    assert [repr(json.loads(line)["label"]) for line in lines] == ["True", "False"] * 2
    partwise("predict m.pw boolean-labels.jsonl -o out.csv")
    assert json.loads(partwise("evaluate boolean-labels.jsonl out.csv --json"))["accuracy"] == 1


def test_the_users_own_confidence_stays(partwise):
    (row,) = rows(partwise("predict reviews.pw own-confidence.csv --confidence"))
    assert (row["confidence"], 0.5 <= float(row["label_confidence"]) <= 1) == ("high", True)


def test_what_passes_through_comes_back_as_it_was(partwise):
    partwise("predict reviews.pw passthrough.csv -o once.csv")
    partwise("predict reviews.pw once.csv -o twice.csv")
    assert Path("once.csv").read_bytes() == Path("twice.csv").read_bytes()
    header, first, second = Path("twice.csv").read_text("utf-8").splitlines()
    assert header == "\ufefftext,label,@time,delta,phone,given_label"
    assert first.endswith(",1,-1.5e-05,+44 20 7946 0000,pos")
    assert second.startswith("'@anna")
    assert second.endswith(",2,-.5,-,neg")
    numbers = '"n": 1e400, "p": 1.10, "big": 12345678901234567890.123456789, "x": NaN'
    assert numbers in partwise("predict reviews.pw numbers.jsonl")


def test_labels_that_never_repeat(partwise):
    pw.write([{"text": "Good.", "label": f"id{n}"} for n in range(50)], "a.csv")
    assert "50 different labels in 50 rows" in partwise("train classifier a.csv -o m.pw", 1)
    partwise("train classifier a.csv -o m.pw --force --iterations 1")
