"""A project as the page shows it: one item, the list, the progress, and what an audit found."""

from typing import Any

from partwise.annotating.draft import DraftWord
from partwise.annotating.project import ACCEPTED, LISTED, Item
from partwise.annotating.workbench import Workbench

_PAGE, _SNIPPET = 50, 300


def item_view(bench: Workbench, item: Item) -> dict[str, Any]:
    assert item.draft
    return {
        "id": item.id,
        "revision": item.revision,
        "status": item.status,
        "source": item.source,
        "isHeldOut": item.is_held_out,
        "lead": item.draft.lead,
        "words": [_word_view(word, bench.task.columns) for word in item.draft.words],
        "choices": bench.choices(),
    }


def _word_view(word: DraftWord, columns: tuple[str, ...]) -> dict[str, Any]:
    def cell(column: str) -> dict[str, Any]:
        state = (
            "confirmed"
            if column in word.confirmed
            else "unsure"
            if column in word.unsure
            else "guessed"
        )
        return {
            "label": word.shown(column),
            "state": state,
            "probability": word.probabilities.get(column),
        }

    return {
        "form": word.form,
        "space": word.space,
        "token": word.token,
        "inside": word.inside,
        "cells": {column: cell(column) for column in columns},
        "probabilities": [(k[1:], p) for k, p in word.probabilities.items() if k.startswith("=")],
    }


def status_view(bench: Workbench) -> dict[str, Any]:
    project, models, task = bench.project, bench.models, bench.task
    trained = [each for each in models.rounds if each.number == models.latest[0]]
    return {
        "project": project.folder.resolve().name,
        "task": task.name,
        "formats": task.formats,
        "counts": dict(project.rows("SELECT status, count(*) FROM items GROUP BY status")),
        "hasModel": models.latest[1] is not None,
        "trainedOn": trained[0].items if trained else None,
        "isTraining": models.is_training,
        "error": models.failure or (models.rounds[-1].error if models.rounds else ""),
    }


def list_view(bench: Workbench, query: str, status: str, start: int) -> dict[str, Any]:
    """The items whose text or confirmed labels have every word of the query, latest first."""
    wanted, found = query.casefold().split(), []
    condition = f"status IN {LISTED} AND ? IN ('', status) ORDER BY revision DESC, id"
    if not wanted:
        query = f"SELECT count(*) FROM items WHERE {condition}"
        ((total,),) = bench.project.rows(query, status)
        found = bench.project.items(f"{condition} LIMIT ? OFFSET ?", status, _PAGE, start)
    else:
        items = bench.project.items(condition, status)
        found = [item for item in items if _matches(item, wanted)]
        total, found = len(found), found[start : start + _PAGE]
    rows = [
        {"id": each.id, "status": each.status, "text": each.text[:_SNIPPET], "source": each.source}
        | {"labels": _summary(each)}
        for each in found
    ]
    return {"total": total, "items": rows}


def _matches(item: Item, wanted: list[str]) -> bool:
    labels = {label.casefold() for _, label in item.draft.labels()} if item.draft else set()
    labels |= {
        part for label in labels for part in (label[2:] * (label[1:2] == "-"), *label.split("|"))
    }
    return all(word in labels or word in item.text.casefold() for word in wanted)


def _summary(item: Item) -> list[str]:
    """A document's label, or the types of a text's entities."""
    labels = item.draft.labels() if item.draft else []
    kinds = (
        label[2:] if column == "entity" else label
        for column, label in labels
        if column in ("entity", "label")
    )
    return list(filter(None, dict.fromkeys(kinds)))


def progress_view(bench: Workbench) -> dict[str, Any]:
    condition = "status = ? AND finished IS NOT NULL ORDER BY finished"
    drafts = (item.draft for item in bench.project.items(condition, ACCEPTED))
    return {
        "corrections": [d.corrections for d in drafts if d and d.corrections is not None],
        "rounds": [
            {"items": each.items, "tested": each.tested, "scores": each.scores}
            for each in bench.models.rounds
            if each.scores
        ],
    }


def audit_view(bench: Workbench) -> dict[str, Any]:
    """A finding is left out once its label has been changed."""
    audit, findings = bench.project.setting("audit", {}), []
    for each in audit.get("findings", []):
        item, at = bench.project.item(each["item"]), (each["word"] or 1) - 1
        words = item.draft.words if item.draft and item.status in LISTED else []
        if at < len(words) and words[at].confirmed.get(each["column"]) == each["given"]:
            if each["column"] == "head":
                forms = ["the root", *(word.form for word in words)]
                each |= {k: forms[min(int(each[k]), len(words))] for k in ("given", "expected")}
            findings.append(each | {"word": at, "sentence": item.text[:_SNIPPET]})
    return {
        "isRunning": audit.get("is_wanted", False) and not bench.models.failure,
        "hasRun": "findings" in audit,
        "error": audit.get("error") or bench.models.failure,
        "findings": findings,
    }
