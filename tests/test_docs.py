"""The examples in the README and the manual run, in order, on files from the toy grammar."""

import re
import shlex
from pathlib import Path

import pytest
from support import MEETING, blanked, toy_reviews

import partwise as pw
from partwise.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, toy, toy_test):
    monkeypatch.chdir(tmp_path)
    files = {"train": toy, "dev": toy_test[:30], "test": toy_test[30:], "five": toy[:5]}
    for name, corpus in (files | {"raw": blanked(toy, "head", "deprel")}).items():
        pw.write(corpus, f"{name}.conllu")
    for name in ("reviews.jsonl", "reviews.csv"):
        pw.write(toy_reviews(20, 0), name)
    Path("meeting.txt").write_text(MEETING)
    pw.write(
        [{"text": MEETING, "references": ["They chose yellow rubber for it."]}], "meetings.jsonl"
    )
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert (program, run(arguments)) == ("partwise", 0), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
