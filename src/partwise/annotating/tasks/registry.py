"""The tasks by name, and the task and base model of a project."""

from typing import Any

from partwise.annotating.project import Project
from partwise.annotating.tasks.documents import DocumentTask
from partwise.annotating.tasks.entities import EntityTask
from partwise.annotating.tasks.task import AnnotationTask
from partwise.annotating.tasks.trees import Trees
from partwise.estimators.loading import load

TASKS: dict[str, type[AnnotationTask]] = {
    each.name: each for each in (Trees, EntityTask, DocumentTask)
}


def task_of(project: Project) -> AnnotationTask:
    return TASKS[project.setting("task")](project.setting("language"))


def model_of(project: Project, number: int) -> Any:
    """The model of a round, on one thread. Round 0 has the base, or None."""
    if not (number or project.setting("base")):
        return None
    return load(project.model_path(number)).set_params(n_jobs=1)
