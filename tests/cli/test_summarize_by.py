"""`partwise summarize --by`."""

import json
from pathlib import Path

import pytest

SHEET = """id,Product,text
1,kettle,The kettle boils water quickly. I hope this helps.
2,lamp,The lamp gives a warm light.
3,kettle,Hello. The kettle boils water in a minute.
4,,The parcel arrived late.
5,lamp,It really doesn't. The lamp has a warm light.
6,kettle,<p>The kettle boils water <b>quickly</b>.</p>
"""


@pytest.fixture(autouse=True)
def sheet(partwise):
    Path("a.csv").write_text(SHEET)


def test_each_group_gets_a_summary_the_largest_first(partwise):
    assert partwise("summarize a.csv --by product --words 6").splitlines() == [
        "Product: kettle (3 rows)",
        "a.csv:2: The kettle boils water quickly.",
        "",
        "Product: lamp (2 rows)",
        "a.csv:3: The lamp gives a warm light.",
        "",
        "Product: (empty) (1 row)",
        "a.csv:5: The parcel arrived late.",
    ]


def test_a_sheet_gets_a_row_for_each_group(partwise):
    partwise("summarize a.csv --by Product --words 6 -o out.csv")
    assert Path("out.csv").read_text().splitlines() == [
        "Product,rows,summary",
        "kettle,3,The kettle boils water quickly.",
        "lamp,2,The lamp gives a warm light.",
        ",1,The parcel arrived late.",
    ]


def test_a_line_with_a_list_is_in_the_group_of_each_value(partwise):
    lines = [
        {"tags": ["roof", "cost"], "text": "The roof costs 900 pounds."},
        {"tags": ["roof"], "children": [{"text": "Rain drips on the books."}]},
    ]
    Path("a.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    partwise("summarize a.jsonl --by tags -o out.jsonl")
    found = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [(each["group"], each["rows"], each["summary"]) for each in found] == [
        ("roof", 2, "The roof costs 900 pounds. Rain drips on the books."),
        ("cost", 1, "The roof costs 900 pounds."),
    ]


def test_a_group_without_text_costs_only_its_own_summary(partwise):
    Path("a.csv").write_text("kind,text\na,The roof leaks.\na,\nb,\n")
    assert partwise("summarize a.csv --by kind").splitlines() == [
        "kind: a (2 rows)",
        "a.csv:2: The roof leaks.",
        "",
        "kind: b (1 row)",
    ]
    assert "a.csv, kind: b: the document is empty" in partwise.warnings[-1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.csv --by shop", "a.csv: there is no column 'shop' to group by; there are id, Product"),
        ("a.csv --by id", "a.csv: 'id' is different on every row"),
        ("a.txt --by id", "a.txt: --by needs a sheet or JSON Lines"),
    ],
)
def test_a_column_that_makes_no_groups_gets_one_line(partwise, line, message):
    Path("a.txt").write_text("The roof leaks.")
    assert message in partwise(f"summarize {line}", 1)
    assert len(partwise.said) == 1
