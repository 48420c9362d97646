"""The process that trains a project's model as work comes in, and ranks the items to offer next."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from partwise.annotating.draft import Draft
from partwise.annotating.project import NEW, Item, Project, Round
from partwise.annotating.tasks.registry import model_of, task_of
from partwise.runtime.errors import PartwiseError, collected_warnings

# The texts that are ranked in a quick round and in a full one, and how many of them are queued.
_CANDIDATES, _QUEUED = (1500, 10_000), 100
_RAW_CHARACTERS = 1_000_000
# A round starts when the accepted items have changed by this share, or else after a pause.
_SHARE, _PAUSE_SECONDS, _POLL_SECONDS = 0.05, 20, 0.2
_MODELS_KEPT, _FINDINGS_KEPT = 2, 200


def serve(folder: str) -> None:
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # The page comes first.
    project = Project(Path(folder))
    rounds, seen, since = project.rounds(), 0, time.monotonic()
    # A project may have been copied without its models.
    is_lost = any(
        not project.model_path(r.number).exists() for r in [r for r in rounds if r.has_model][-1:]
    )
    while True:
        if (gold := project.setting("gold", 0)) != seen:
            seen, since = gold, time.monotonic()
        last = rounds[-1] if rounds else None
        changes, has_paused = (
            gold - (last.gold if last else 0),
            time.monotonic() - since > _PAUSE_SECONDS,
        )
        if project.setting("audit", {}).get("is_wanted"):
            run_audit(project)
        elif (
            not last or is_lost or last.is_quick or changes > _SHARE * last.items * (not has_paused)
        ):
            is_quick = is_lost or not any(each.has_model for each in rounds)
            rounds.append(run_round(project, len(rounds) + 1, is_quick))
            is_lost = False
            for old in [each for each in rounds if each.has_model][:-_MODELS_KEPT]:
                project.model_path(old.number).unlink(missing_ok=True)
        else:
            time.sleep(_POLL_SECONDS)


def trained(
    project: Project, accepted: Sequence[Item], n_jobs: int | None, with_raw_text: bool = True
) -> Any:
    """A model from the items that are not held out, or None if they are too few."""
    raw = _sample(project, 0, 10**9, _RAW_CHARACTERS)[1] if with_raw_text else []
    drafts = _drafts(item for item in accepted if not item.is_held_out)
    return task_of(project).train(drafts, raw, model_of(project, 0), n_jobs)


def run_round(project: Project, number: int, is_quick: bool) -> Round:
    """A quick one does without raw text, so that the first guesses come soon."""
    with project.transaction():
        gold, accepted = project.setting("gold", 0), project.accepted()
    task, tested = task_of(project), _drafts(item for item in accepted if item.is_held_out)
    result = Round(number, gold, len(accepted) - len(tested), len(tested), {}, [], False, False, "")
    try:
        with collected_warnings():
            if (model := trained(project, accepted, 1, not is_quick)) is not None:
                model.save(project.model_path(number))
                result = result._replace(has_model=True, is_quick=is_quick)
            if (model := model or model_of(project, 0)) is not None:
                result = result._replace(scores=task.score(model, tested) if tested else {})
                ids, texts = _sample(project, number, _CANDIDATES[not is_quick], _RAW_CHARACTERS)
                with suppress(PartwiseError):  # There may be nothing left to suggest.
                    chosen = task.rank(model, texts, _drafts(accepted), _QUEUED) if texts else []
                    result = result._replace(queue=[ids[at] for at in chosen])
    except PartwiseError as error:
        result = result._replace(error=str(error))
    project.add_round(result)
    return result


def run_audit(project: Project) -> None:
    accepted, found, error = project.accepted(), [], ""
    try:
        with collected_warnings():
            findings = task_of(project).audit(_drafts(accepted))[:_FINDINGS_KEPT]
        found = [each._asdict() | {"item": accepted[each.sentence].id} for each in findings]
    except PartwiseError as failure:
        error = str(failure)
    project.set("audit", {"is_wanted": False, "findings": found, "error": error})


def _drafts(items: Any) -> list[Draft]:
    return [item.draft for item in items if item.draft]


def _sample(
    project: Project, seed: int, count: int, characters: int
) -> tuple[list[int], list[str]]:
    """Of the items that were never shown, some at random, in their order."""
    rows = project.rows("SELECT id, text FROM items WHERE status = ? ORDER BY id", NEW)
    order = np.random.default_rng(seed).permutation(len(rows))[:count]
    sizes = np.array([len(rows[at][1]) for at in order.tolist()], np.int64)
    chosen = np.sort(order[sizes.cumsum() - sizes < characters]).tolist()
    return [rows[at][0] for at in chosen], [rows[at][1] for at in chosen]
