"""Starting a project, and adding files to it. Repeating the same command changes nothing."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from partwise.annotating.draft import Draft
from partwise.annotating.project import ACCEPTED, DATABASE, NEW, REMOVED, REPEAT, Item, Project
from partwise.annotating.tasks.registry import TASKS, model_of, task_of
from partwise.data.annotated import have_entities
from partwise.data.corpus import as_table
from partwise.data.duplicates import texts_of
from partwise.data.formats.brat import Brat, in_collection
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import origin_of, read_all
from partwise.estimators.access import kind_of, pipeline_of
from partwise.estimators.loading import load, model_path
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, check_choice, warn
from partwise.runtime.files import digest_of, explained, files_in
from partwise.runtime.outputs import output

# Of so many annotated items or more, one in ten is held out, so that there is a score at once.
_MANY, _HELD_OUT_SHARE = 100, 0.1


class Sources(NamedTuple):
    """What the command names. None leaves a project's setting as it is."""

    texts: Sequence[str]
    annotated: Sequence[str]
    task: str | None
    base: str | None
    language: str | None
    options: ReadOptions


def check_folder(folder: Path, sources: Sources) -> None:
    """Before anything is written."""
    check_choice("--task", sources.task, [None, *TASKS])
    for given in (*sources.texts, *sources.annotated):
        if not Path(given).exists():
            raise PartwiseError(f"{given}: there is no such file or folder")
        if folder.resolve().is_relative_to(Path(given).resolve()):
            raise PartwiseError(f"{folder}: a project may not lie within {given}; name another")
    if (folder / DATABASE).exists():
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PartwiseError(f"{folder}: this exists, and is no project; name a new folder")
    if not (sources.texts or sources.annotated):
        raise PartwiseError(f"{folder}: there is no such project; to start one, give --texts")


def bring_in(project: Project, sources: Sources) -> None:
    """All the files are added, or none is."""
    with project.transaction():
        _settle(project, sources)
        task, base = task_of(project), model_of(project, 0)
        options, adder = sources.options._replace(language=task.language), _Adder(project)
        for file, name, brat in _new_files(project, sources.annotated, "annotated"):
            adder.add(name, task.annotated(file, options._replace(format=brat)), True)
        options = options._replace(has_several_files=len(files_in(sources.texts)) > 1)
        for file, name, brat in _new_files(project, sources.texts, "raw"):
            reading = options._replace(format=brat or options.format)
            adder.add(name, task.raw(file, reading, base), False)
        adder.finish()


def _settle(project: Project, sources: Sources) -> None:
    base = sources.base and load(sources.base)
    digest = sources.base and digest_of(model_path(sources.base))
    if not project.setting("task"):
        project.set("task", sources.task or _task_for(base, sources))
        own = (
            pipeline_of(base).language
            if kind_of(base) == "pipeline"
            else getattr(base, "language", None)
        )
        project.set("language", sources.language or own or "en")
        project.set("base", digest)
        if sources.base:
            _keep_base(project, sources.base, base)
    if any(titles := sources.options.titles[:2]) and not project.setting("titles"):
        project.set("titles", titles)
    given = {"task": sources.task, "language": sources.language, "base": digest}
    for name, value in given.items():
        if value is not None and value != project.setting(name):
            raise PartwiseError(
                f"{project.folder}: this project was started with another --{name}; drop the "
                "option, or export the data and start a new project with it as --annotated"
            )


def _keep_base(project: Project, name: str, base: Any) -> None:
    """The project has a copy, so that it does not depend on the user's file."""
    if kind_of(base) != (task := task_of(project)).kind:
        raise PartwiseError(f"{name}: a base for {task.name} must be a {task.kind}")
    task.check_base(base)
    with (
        explained(name, "read"),
        Path(model_path(name)).open("rb") as source,
        output(project.model_path(0)) as copy,
    ):
        shutil.copyfileobj(source, copy)


def _task_for(base: Any, sources: Sources) -> str:
    if base:
        return next((name for name, each in TASKS.items() if each.kind == kind_of(base)), "trees")
    if not sources.annotated:
        return "trees"
    if origin_of(sources.annotated):
        return "entities"
    found = read_all(files_in(sources.annotated)[:1], sources.options._replace(format=None))
    if isinstance(found, list):
        return "entities" if have_entities(found) else "documents"
    return "trees" if as_table(found).is_conllu else "entities"


def _new_files(
    project: Project, given: Sequence[str], role: str
) -> Iterable[tuple[str, str, str | None]]:
    """Each with its name in the project, which does not tell where on the disk it lies, and with
    brat's format if it belongs to such a collection.
    """
    for path in map(Path, given):
        files = files_in([str(path)])
        for number, is_brat in in_collection(files, False):
            key = f"{role} {digest_of(file := files[number])}"
            # Two texts can have the same standoff file, which is empty if they have no entities.
            if is_brat and (text := Path(file).with_suffix(".txt")).is_file():
                key += f" {digest_of(text)}"
            if not project.rows("SELECT 1 FROM files WHERE digest = ?", key):
                project.rows("INSERT INTO files VALUES (?)", key)
                name = Path(file).relative_to(path.parent) if path.is_dir() else Path(path.name)
                yield file, _storable(name.as_posix().lstrip("./")), Brat.name if is_brat else None


class _Adder:
    """A text that the project has already is not offered again."""

    def __init__(self, project: Project) -> None:
        self._project, self._items, self._passed_over = project, list[Item](), 0
        self._known: dict[str, Item | tuple[int, str]] = {}

    def add(self, source: str, found: Iterable[str | Draft], has_labels: bool) -> None:
        self._known = self._known or self._read_known()
        query = "SELECT coalesce(max(position), 0) FROM items WHERE source = ?"
        ((position,),) = self._project.rows(query, source)
        for each in found:
            draft, text = (None, each) if isinstance(each, str) else (each, each.text)
            if not (key := _key(text)) or (draft and not draft.words):
                continue
            item = Item(None, source, position := position + 1, _storable(text), NEW, draft)
            earlier = self._known.get(key)
            if draft and has_labels and draft.labels():
                item.status, draft.corrections = ACCEPTED, None
                if isinstance(earlier, tuple) and earlier[1] != NEW:
                    self._passed_over += 1
                    continue
                if isinstance(earlier, tuple):
                    self._project.rows(
                        "UPDATE items SET status = ? WHERE id = ?", REPEAT, earlier[0]
                    )
                elif earlier and earlier.status == NEW:
                    earlier.status = REPEAT
            elif earlier:
                item.status = REPEAT
            self._known |= {key: item} if item.status != REPEAT else {}
            self._items.append(item)

    def finish(self) -> None:
        accepted = [item for item in self._items if item.status == ACCEPTED]
        if len(accepted) >= _MANY:
            keys = sorted({_key(item.text) for item in accepted})
            count = int(_HELD_OUT_SHARE * len(keys))
            held_out = {keys[at] for at in np.random.default_rng(0).permutation(len(keys))[:count]}
            for item in accepted:
                item.is_held_out = _key(item.text) in held_out
        self._project.add(self._items)
        if accepted:
            self._project.count_up("gold")
        if self._items:
            new = sum(item.status == NEW for item in self._items)
            progress.say(f"Added {len(accepted):,} annotated items, and {new:,} to annotate.")
        if self._passed_over:
            warn(
                f"{self._passed_over:,} annotated items are passed over, since the project has "
                "its own version of them"
            )

    def _read_known(self) -> dict[str, Item | tuple[int, str]]:
        query = "SELECT id, status, text FROM items WHERE status NOT IN (?, ?)"
        rows = self._project.rows(query, REPEAT, REMOVED)
        return {_key(text): (number, status) for number, status, text in rows}


def _key(text: str) -> str:
    return texts_of([{"text": text}])[0]


def _storable(text: str) -> str:
    """JSON can hold half a character, and SQLite cannot."""
    return text.encode(errors="replace").decode()
