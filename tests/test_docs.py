"""The examples in the README and the manual run, in order, on files from the toy grammar."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from support import MEETING, TINY_ENCODER, as_columns, blanked, toy_reviews, toy_topics, with_chunks

import partwise as pw
from partwise.cli.main import run
from partwise.tools import distillation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.M)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, request, toy, toy_test):
    monkeypatch.chdir(tmp_path)
    if any(re.search("universal|roberta", code) for _, code in examples(page)):
        # A file or folder of the same name wins, so these stand in, and nothing is downloaded.
        request.getfixturevalue("tiny_base").save("universal")
        shutil.copytree(TINY_ENCODER, "FacebookAI/xlm-roberta-base")
        Path("names.iob").write_text(as_columns(with_chunks(toy[:20]), "xpos"))
        monkeypatch.setattr(distillation, "_FEW_WORDS", 0)
    files = {"train": toy, "dev": toy_test[:30], "test": toy_test[30:], "five": toy[:5]}
    Path("texts").mkdir()
    for name in ("book.txt", "texts/book.txt"):
        Path(name).write_text("\n\n".join(" ".join(each.words) for each in toy[10:]))
    files |= {"few": toy[:10], "raw": blanked(toy, "head", "deprel")}
    for name, corpus in files.items():
        pw.write(corpus, f"{name}.conllu")
    for name in ("reviews.jsonl", "reviews.csv"):
        pw.write(toy_reviews(20, 0), name)
    tickets = [row | {"tags": f"{row['topic']}#{row['mood']}"} for row in toy_topics(90, 0)]
    pw.write(tickets[:60] + [{"text": row["text"]} for row in tickets[60:]], "tickets.csv")
    pw.write(tickets[60:70], "done.csv")
    pw.write(tickets[70:], "test.csv")
    Path("meeting.txt").write_text(MEETING)
    pw.write(
        [{"text": MEETING, "references": ["They chose yellow rubber for it."]}], "meetings.jsonl"
    )
    shutil.copy(ROOT / "tests/cases/tokens/doccano-ner.jsonl", "export.jsonl")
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
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / path if path else page).read_text("utf-8", "replace")
        headings = re.findall("^#+ (.*)", text.lower(), re.M)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)]


def test_the_reference_is_up_to_date():
    for page, text in runpy.run_path(f"{ROOT}/docs/make_reference.py")["pages"]().items():
        assert (ROOT / "docs" / page).read_text("utf-8") == text, "run docs/make_reference.py"
