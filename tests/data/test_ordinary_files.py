"""Files as people save them read as the clean ones do, and damaged ones are refused clearly."""

import csv
import io
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLE, to_text

import partwise as pw
from partwise.cli.main import run
from partwise.data.formats.reading import read_dictionary
from partwise.data.formats.registry import FORMATS

QUOTES = '# text = "a", b\n1\t"\t_\tX\t_\tA=b,c\t0\troot\t_\t_\n2\t,\t""\tX\t_\t_\t1\tdep\t_\t_\n\n'
CLEAN = {
    "a.conllu": SAMPLE + QUOTES,
    "a.tsv": '-DOCSTART-\tO\n\n#\tO\n"\tB-X\nNew York\tI-X\n\n_\tO\na,b\tB-Y\n\n',
    "a.iob": "# O\nAda B-PER\n\n_ O\n\n",
    "a.jsonl": '{"text": "a\u2028b", "label": "x"}\n{"children": [{"text": "c"}]}\n',
    "a.csv": 'text,label\n"a, ""b""",x\nc,y\n',
    "a.txt": "It rains. Does it?\n\nYes, it does.\n",
}
SAVED = {
    "a byte-order mark": lambda text: "\ufeff" + text,
    "a mark on every line": lambda text: "\ufeff" + text.replace("\n", "\n\ufeff"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no last line end": lambda text: text.rstrip("\n"),
    "more blank lines": lambda text: text.replace("\n\n", "\n\n\n \n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    found = pw.read(folder / name, format="text" if name == "a.txt" else None)
    return [each.words for each in found] if name == "a.txt" else found


def through_a_spreadsheet(text, quoting=csv.QUOTE_MINIMAL, extra=0):
    rows = [line.split("\t") for line in text.split("\n")[:-1]]
    width = max(map(len, rows)) + extra

    def saved(cell):
        is_quoted = {*cell} & {*'",'} or (cell and quoting == csv.QUOTE_ALL and not cell.isdigit())
        return '"' + cell.replace('"', '""') + '"' if is_quoted else cell

    return "".join("\t".join(map(saved, (row + [""] * width)[:width])) + "\r\n" for row in rows)


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("way", SAVED)
def test_every_reader_takes_every_way_of_saving(tmp_path, name, way):
    assert read(tmp_path, name, SAVED[way](CLEAN[name])) == read(tmp_path, name, CLEAN[name])


@pytest.mark.parametrize("way", SAVED)
def test_so_does_a_dictionary(way):
    text = SAVED[way]("#\tX\n\nNew York\tA|B\n")
    assert read_dictionary(io.StringIO(text), "utf-8") == {"#": {"X"}, "New York": {"A", "B"}}


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("extra", [0, 2])
@pytest.mark.parametrize(
    ("name", "saved_as"), [("a.conllu",) * 2, ("a.conllu", "b.tsv"), ("a.tsv",) * 2]
)
def test_a_file_that_has_been_through_a_spreadsheet(tmp_path, name, saved_as, quoting, extra):
    text = QUOTES + CLEAN[name] if name == "a.conllu" else CLEAN[name]
    assert to_text(read(tmp_path, saved_as, through_a_spreadsheet(text, quoting, extra))) == text


def test_a_column_file_with_every_cell_in_quotes(tmp_path):
    assert to_text(read(tmp_path, "a.tsv", '"Ada"\t"X"\n\n""""\t"O"\n')) == 'Ada\tX\n\n"\tO\n\n'


def test_empty_cells_at_the_end_of_a_row_are_unknown(tmp_path):
    assert read(tmp_path, "a.conllu", "1\ta\t\tX" + "\t" * 6 + "\n")[0].heads == [None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (SAMPLE.replace("1-2", date), "into a date")
            for date in ("2-Jan", "01. Feb", "1/2/2026", "46024")
        ),
        (SAMPLE.replace("\t", ";"), "save the file with tabs"),
    ],
)
def test_what_a_spreadsheet_has_destroyed_is_named(tmp_path, text, cause):
    with pytest.raises(pw.PartwiseError, match=f"line 3: .*{cause}"):
        read(tmp_path, "a.conllu", text)


@pytest.mark.parametrize(
    "command",
    [
        "train tagger FILE -o OUT",
        "train parser FILE --learner searn -o OUT",
        "predict MODEL FILE -o OUT",
        "suggest MODEL FILE -o OUT",
        "show FILE --as html -o OUT",
    ],
)
def test_commands_give_what_they_do_for_the_clean_file(tmp_path, monkeypatch, toy, command):
    monkeypatch.chdir(tmp_path)
    pw.Tagger().fit(toy[:9]).save("MODEL")
    outputs, clean = set(), CLEAN["a.conllu"]
    for text in (clean, through_a_spreadsheet(clean), *(way(clean) for way in SAVED.values())):
        (tmp_path / "FILE").write_bytes(text.encode())
        assert run(command.split()) == 0
        outputs.add((tmp_path / "OUT").read_bytes())
        (tmp_path / "OUT").unlink()
    assert len(outputs) == 1


CELLS = st.text("ab#_\"',;-=1 \u2028é", min_size=1, max_size=4).filter(lambda c: c == c.strip(" "))


@given(st.lists(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), min_size=1, max_size=3))
@pytest.mark.parametrize("row", ["{0}\t{1}\t{2}\t_\t_\t_\t_\t_\t_\t_\n", "{1}\t{2}\n"])
def test_any_words_round_trip(row, sentences):
    text = "".join(
        "".join(row.format(n, *cells) for n, cells in enumerate(each, 1)) + "\n"
        for each in sentences
    )
    corpus = pw.read(io.StringIO(text), format="conllu" if "_" in row else "columns")
    assert to_text(corpus) == text
    assert [each.words for each in corpus] == [[word for word, _ in each] for each in sentences]


@given(
    st.lists(st.tuples(st.text("a ,;\t\n\"'=+é", min_size=1).filter(str.strip), CELLS), min_size=1)
)
@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_any_documents_round_trip(tmp_path_factory, suffix, pairs):
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    pw.write(
        documents := [{"text": text, "label": f"{label}x".strip()} for text, label in pairs], path
    )
    assert pw.read(path) == documents


@settings(max_examples=600)
@given(
    st.sampled_from(sorted(CLEAN)),
    st.sampled_from([None, None, *(each.name for each in FORMATS)]),
    st.lists(
        st.tuples(
            st.integers(0, 600),
            st.integers(0, 9),
            st.text('\t\n\r _#-.,;:019a"{}[]\\\ufeff\x00²').map(str.encode) | st.binary(max_size=3),
        ),
        max_size=3,
    ),
)
def test_damage_gives_a_clear_error_or_something_to_use(tmp_path_factory, name, format, edits):
    # A folder of its own, since brat's reader also opens the file beside this one.
    content, path = bytearray(CLEAN[name].encode()), tmp_path_factory.mktemp("damaged") / name
    for start, size, inserted in edits:
        content[start % (len(content) + 1) : start % (len(content) + 1) + size] = inserted
    path.write_bytes(content)
    try:
        with warnings.catch_warnings(action="ignore", category=pw.PartwiseWarning):
            found = pw.read(path, format=format)
    except pw.PartwiseError as error:
        assert str(error).startswith(str(path))  # noqa: PT017
    else:
        assert pw.show(found)._repr_html_().count("<section>") == len(found)
        to_text(found)
