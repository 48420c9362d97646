from pathlib import Path

import pytest
from annotators import Annotator, Server
from support import running_text, toy_language

import partwise as pw


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def annotator():
    made = []
    yield lambda *arguments, **options: made.append(Annotator(*arguments, **options)) or made[-1]
    for each in made:
        each.project.close()


@pytest.fixture
def serve():
    started = []
    yield lambda line: started.append(Server(line)) or started[-1]
    for each in started:
        each.kill()


@pytest.fixture
def treebank(toy, toy_test):
    """`few.conllu` and `raw.txt`, in the toy grammar."""
    pw.write(toy[:30], "few.conllu")
    Path("raw.txt").write_text("\n\n".join(" ".join(each.words) for each in toy_test))


@pytest.fixture
def inflected():
    """The same in a language that has every column, and multi-word tokens."""
    pw.write(toy_language(30, 0), "few.conllu")
    Path("raw.txt").write_text(running_text(toy_language(20, 1)).replace("~ ", "~\n\n"))


@pytest.fixture
def names():
    """`few.jsonl` has entities by their offsets."""
    people, towns = ["Ann Lee", "Bob", "Cy Young", "Di"], ["Oslo", "New York", "Rome"]
    rows = [
        {"text": f"{who} went to {town}.", "id": f"{who}/{town}"}
        | {"label": [[0, len(who), "PER"], [len(who) + 9, len(who) + 9 + len(town), "LOC"]]}
        for who in people
        for town in towns
    ]
    pw.write(rows, "few.jsonl")
    Path("raw.txt").write_text("Bob went to the Blue Lagoon today.\n")
