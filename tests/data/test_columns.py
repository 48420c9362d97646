import pytest
from support import from_text, to_text

import partwise as pw

CLEAN = "He PRP B-NP\n# # O\n\n_ SYM O\nca\u2028fé NN B-NP\n\n"


def cells(corpus):
    return [[s.column(name) for name in ("form", "column2", "column3")] for s in corpus]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n_", "\n\ufeff_"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.rstrip(),
        CLEAN.replace("\n\n", "\n\n\n \n"),
        CLEAN.replace("\n", " \n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   "),
        CLEAN.replace(" ", "\t").replace("\n\n", "\n\t\t\n"),
        "-DOCSTART- -X- O\n\n" + CLEAN.replace("\n\n_", "\n-docstart-\n_"),
        "# id = 1\n" + CLEAN,
    ],
)
def test_ordinary_files_read_as_the_clean_one(text):
    assert cells(from_text(text)) == cells(from_text(CLEAN))
    assert [sentence.words for sentence in from_text(text)] == [["He", "#"], ["_", "ca\u2028fé"]]


@pytest.mark.parametrize("text", [CLEAN, "-DOCSTART- -X- O\n\n" + CLEAN, "New York\tB-LOC\n\n"])
def test_a_file_comes_back_as_it_was(text):
    assert to_text(from_text(text)) == text


def test_a_ragged_row_names_its_line():
    with pytest.raises(pw.PartwiseError, match="line 4: this row has 2 columns and most have 3"):
        from_text(CLEAN.replace("_ SYM", "_"))
