"""A project's confirmed labels as a file, and its model."""

from partwise.annotating.project import Project
from partwise.annotating.tasks.registry import task_of
from partwise.annotating.trainer import trained
from partwise.data.converting.convert import check_target, converted, target_for, write_converted
from partwise.data.documents import Document, Sheet
from partwise.estimators.loading import load
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import suffix_of


def export_data(project: Project, output: str, to: str | None, encoding: str, force: bool) -> int:
    """Returns the number of items written. With `force`, a format may drop what it cannot hold."""
    check_target(to, output)
    task, accepted = task_of(project), project.accepted()
    if not (
        drafts := [
            task.named(item.draft, f"{item.source}:{item.id}")
            for item in accepted
            if item.draft and item.draft.labels()
        ]
    ):
        raise PartwiseError(
            "no item has been accepted with a label yet, so there is nothing to export"
        )
    suffix = suffix_of(output)
    to = to or next((name for name, ending in task.formats.items() if ending == suffix), None)
    target = target_for(to, output, task.gold(drafts[:1]))
    if isinstance(items := task.gold(drafts, not target.holds_texts), list):
        items = [Document.at(f"item {at}", each) for at, each in enumerate(items, 1)]
    found, format = converted(items, target, "the project", task.language, force)
    if not task.has_words and format.name != "fasttext":
        text, label = project.setting("titles", [None, None])
        found = _titled(found, text, label, format.name == "sheet")
    write_converted(found, format, output, encoding)
    return len(items)


def _titled(
    documents: list[Document], text: str | None, label: str | None, is_sheet: bool
) -> list[Document]:
    """Under the titles that they came with, so that the same options read the export."""
    sheet = Sheet(",", {"text": text or "text", "label": label or "label"})
    keys = {"label": label} if label and not is_sheet else {}
    return [
        Document.at(each.place, {keys.get(k, k): v for k, v in each.items()}, sheet)
        for each in documents
    ]


def export_model(project: Project, output: str, n_jobs: int | None) -> None:
    """The latest model if it has seen all that is accepted, and otherwise a new one."""
    gold, model = project.setting("gold", 0), None
    for last in project.rounds()[-1:]:
        if last.gold == gold and not last.is_quick and project.model_path(last.number).exists():
            model = load(project.model_path(last.number))
    if model is None:
        progress.say("Training a model on all that has been accepted.")
        if (model := trained(project, project.accepted(), n_jobs)) is None:
            raise PartwiseError("too little has been accepted to train a model; annotate more")
    model.save(output)
