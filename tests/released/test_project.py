"""A project that a release wrote opens, whole, in every later one.

`project/` has one project of format 1 for each task, from toy data, and what each exported then.
"""

import shutil
from pathlib import Path

import pytest
from annotators import Annotator

from partwise.annotating import views
from partwise.annotating.project import FORMAT_VERSION

FOLDER = Path(__file__).with_name("project")
EXPORTS = {"trees": ".conllu", "entities": ".jsonl", "documents": ".csv"}


def test_every_format_has_projects():
    assert FORMAT_VERSION == 1


@pytest.mark.parametrize(("task", "ending"), EXPORTS.items())
def test_a_released_project(partwise, task, ending):
    shutil.copytree(FOLDER / task, "p")
    partwise(f"annotate p --export out{ending}")
    assert Path(f"out{ending}").read_bytes() == (FOLDER / f"{task}{ending}").read_bytes()

    person = Annotator("p")
    status = views.status_view(person.bench)
    assert [status["counts"][each] for each in ("flagged", "skipped", "open")] == [1, 1, 1]
    assert len(views.progress_view(person.bench)["corrections"]) == 2
    assert [label for _, label in person.next().draft.labels()] in (["OPEN"], ["B-OPEN"])
    person.do("reverse", change=person.project.rows("SELECT max(id) FROM changes")[0][0])
    assert person.item.draft.labels() == []
    assert person.train().has_model
    person.project.close()
