"""Pages, Markdown, subtitles and cells with HTML, through the commands."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import RELEASED, toy_reviews

import partwise as pw

CASES = Path(__file__).parents[1] / "cases"
FILES = sorted([*CASES.glob("documents/*"), *CASES.glob("transcripts/*")])
CELL = "<p>It is <b>great. Really</b> great &amp; cheap.</p><p>I <3 it"


@pytest.fixture
def folder(partwise):
    Path("all").mkdir()
    for path in FILES:
        shutil.copy(path, "all")


def documents(output):
    return [json.loads(line) for line in output.splitlines()]


def texts(document):
    return [leaf["text"] for leaf in document["children"]]


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("page.html", "8: The library has a new roof & a reading room."),
        ("notes.md", "7: It keeps thirty copies of the files."),
        ("teams.vtt", "9: [0:05] Tom Reed: The warehouse budget is too small for the loading"),
        ("otter.txt", "5: [0:05] Tom Reed: The warehouse budget is too small for the loading"),
        ("plain.srt", "11: [0:10] The warehouse budget is too small for the loading dock."),
        ("youtube.vtt", "15: [0:04] you need rye flour water and salt"),
    ],
)
def test_a_summary_names_the_line_time_and_speaker(partwise, name, line):
    query = line.split()[-2]
    assert f"all/{name}:{line}" in partwise(f"summarize all/{name} --query {query}")


def test_a_query_matches_ligatures():
    text = (CASES / "documents/ligatures.txt").read_text("utf-8")
    found = pw.Summarizer(words=7).predict([text], query="office files")
    assert found == ["The of\ufb01ce \ufb01les were moved upstairs."]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_files_as_windows_saves_them(partwise, path):
    text, name = path.read_text("utf-8"), path.name
    Path(name).write_text(text, "utf-8")
    expected = partwise(f"summarize {name}")
    for encoding, newline in [("utf-8-sig", "\r\n"), ("utf-8", "\r")]:
        Path(name).write_text(text, encoding, newline=newline)
        assert partwise(f"summarize {name}") == expected
    Path(packed := f"{name.upper()}.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert "--encoding" in partwise(f"summarize {packed}", 1)
    partwise(f"summarize {packed} --encoding utf-16 -o summary.md")
    assert Path("summary.md").read_text("utf-16") == expected.replace(name, packed)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("name", ["page.html", "teams.vtt", "plain.srt"])
def test_pages_and_subtitles_are_known_by_their_start(partwise, name):
    shutil.copy(f"all/{name}", "saved.txt")
    expected = partwise(f"summarize all/{name}").replace(f"all/{name}", "saved.txt")
    assert partwise("summarize saved.txt") == expected


@pytest.mark.usefixtures("folder")
def test_a_classifier_labels_each_file_of_a_folder(partwise):
    Path("all/page_files").mkdir()
    Path("all/page_files/logo.png").write_bytes(b"\x89PNG")
    pw.DocumentClassifier().fit(toy_reviews(20, 0)).save("m.pw")
    found = {Path(each["source"]).name: each for each in documents(partwise("predict m.pw all"))}
    assert sorted(found) == sorted(path.name for path in FILES)
    assert all(each["label"] for each in found.values())
    assert texts(found["page.html"])[0] == "The library reopens"
    assert texts(found["otter.txt"]) == texts(found["teams.vtt"])
    assert found["teams.vtt"]["children"][1]["speaker"] == "Tom Reed"
    assert [each["text"] for each in pw.read("all")] == [each["text"] for each in found.values()]


@pytest.mark.usefixtures("folder")
def test_a_clusterer_takes_a_file_or_a_paragraph_as_a_document(partwise):
    partwise("train clusterer all --format text --clusters 2 -o m.pw")
    assert len(documents(partwise("predict m.pw all --format text"))) == len(FILES)
    (page,) = documents(partwise("predict m.pw all/page.html"))
    paragraphs = documents(partwise("predict m.pw all/page.html --format lines"))
    assert [each["text"] for each in paragraphs] == page["text"].split("\n\n")
    assert len(documents(partwise("predict m.pw all/plain.srt --format lines"))) == 6
    turns = documents(partwise("predict m.pw all/otter.txt"))
    assert turns == documents(partwise("predict m.pw all/teams.vtt --format lines"))
    assert [turns[2][key] for key in ("speaker", "time", "text")] == ["Mara Quill", "0:10", "Okay."]


@pytest.mark.usefixtures("folder")
def test_a_tagger_reads_the_prose_too(partwise):
    tagged = partwise(f"predict {RELEASED / 'tagger_hmm.pw'} all/notes.md")
    assert "notes.md:7" in tagged
    assert "# text = It keeps thirty copies of the files.\n" in tagged
    assert len(pw.read("all/notes.md", format="text")) == tagged.count("# text") == 5


def test_a_file_without_prose_is_named(partwise):
    Path("app.html").write_text("<html><script>start()</script></html>")
    Path("silent.vtt").write_text("WEBVTT\n")
    Path("a.md").write_text("The roof of the library is new.")
    assert "app.html: the document is empty" in partwise("summarize app.html", 1)
    assert partwise("summarize a.md app.html silent.vtt").startswith("a.md:1: The roof")
    (warning,) = partwise.warnings
    assert all(each in warning for each in ("app.html", "silent.vtt", "there is no text"))


def test_html_in_a_cell_is_summarized_as_prose(partwise):
    pw.write([{"text": CELL}, {"text": "<p><br></p>"}], "a.csv")
    partwise("summarize a.csv -o out.jsonl")
    assert "a.csv, line 3" in partwise.warnings[0]
    (row,) = pw.read("out.jsonl")[0]["children"]
    assert texts(row) == ["It is great.", "Really great & cheap.", "I <3 it"]


def test_a_text_with_html_comes_back_as_it_was():
    with pytest.warns(pw.PartwiseWarning, match="empty"):
        full, empty = pw.Summarizer().predict([{"text": CELL}, {"text": "<p>&nbsp;</p>"}])
    assert (full["text"], empty["text"], empty["summary"]) == (CELL, "<p>&nbsp;</p>", "")
    assert texts(full) == ["It is great.", "Really great & cheap.", "I <3 it"]


def test_other_files_load_none_of_the_libraries():
    program = f"""
import sys, partwise as pw
from partwise.data.markup import prose_of
pw.read({str(CASES / "transcripts/otter.txt")!r}, format="text"), prose_of("a < b &amp; c")
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "partwise.data.cues" in done.stdout
    assert {"lxml", "markdown_it", "webvtt"}.isdisjoint(done.stdout.split())
