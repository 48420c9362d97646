"""What the page can do with a project's items: open one, edit it, and undo that."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from partwise.annotating import cutting
from partwise.annotating.draft import Draft
from partwise.annotating.models import Models
from partwise.annotating.project import (
    ACCEPTED,
    FLAGGED,
    LISTED,
    NEW,
    OPEN,
    REMOVED,
    SKIPPED,
    Item,
    Project,
)
from partwise.annotating.tasks.registry import task_of
from partwise.runtime.errors import PartwiseError, collected_warnings

# One new item in so many is drawn at random, and never trained on. The first few are all needed.
_HELD_OUT_EVERY = 8
# Before there is a model, the shortest of so many random items comes next, unless it is a scrap.
_TO_COMPARE, _SCRAP = 5, 25
_VERDICTS = {"accept": ACCEPTED, "skip": SKIPPED, "flag": FLAGGED}


class ConflictError(PartwiseError):
    def __init__(self) -> None:
        super().__init__("this item was changed in another tab, so your last edit was not made")


class Command(NamedTuple):
    """An edit as the page sends it. It is made only once, however often its `request` arrives.

    Words count from 0. `text` is a label, or the parts of a word. To undo or redo, it names the
    `change` to reverse.
    """

    request: str
    action: str
    item: int = 0
    revision: int = 0
    first: int = 0
    last: int = 0
    column: str = ""
    text: str = ""
    change: int = 0

    @staticmethod
    def of(values: Any) -> "Command":
        kinds = Command.__annotations__
        if not (
            isinstance(values, dict)
            and {"request", "action"} <= values.keys() <= kinds.keys()
            and all(
                type(v) is kinds[k] and (type(v) is str or abs(v) < 2**62)
                for k, v in values.items()
            )
        ):
            raise PartwiseError("this is no edit that the page sends")
        return Command(**values)


class Workbench:
    def __init__(self, project: Project, models: Models) -> None:
        self.project, self.models, self.task = project, models, task_of(project)
        self._used = Counter[tuple[str, str]]()
        for item in project.items(f"status IN {LISTED} ORDER BY id"):
            self._used.update(_labels(item))

    def choices(self) -> dict[str, list[str]]:
        """The labels to offer: first the project's own, in the order in which they came."""
        found: dict[str, dict[str, None]] = {name: {} for name in self.task.columns}
        for (column, label), count in list(self._used.items()):
            found[column] |= {label: None} if count > 0 and column not in ("head", "lemma") else {}
        for column, labels in self.task.choices(self.models.latest[1]).items():
            found[column] |= dict.fromkeys(labels)
        return {column: list(labels) for column, labels in found.items()}

    def next(self) -> Item | None:
        """An item that was left open, or else the one most worth annotating."""
        with self.project.transaction():
            if found := self.project.items("status = ? ORDER BY revision DESC LIMIT 1", OPEN):
                return self._opened(found[0])
            is_held_out = self.project.count_up("offered") % _HELD_OUT_EVERY == 0
            queued = (self.project.item(number) for number in self.models.queue if not is_held_out)
            if item := next((each for each in queued if each.status == NEW), None):
                return self._opened(item)
            drawn = self._drawn(1 if is_held_out else _TO_COMPARE)
            if not (
                item := min(
                    drawn, key=lambda each: (len(each.text) < _SCRAP, len(each.text)), default=None
                )
            ):
                return None
            item.is_held_out = is_held_out
            return self._opened(item)

    def open(self, number: int) -> Item:
        with self.project.transaction():
            if (item := self.project.item(number)).status not in LISTED:
                raise PartwiseError("this item has been joined to another, or was never shown")
            return self._opened(item)

    def apply(self, command: Command) -> tuple[int, Item]:
        """The change's number and the item to show. The change is on the disk by then."""
        with self.project.transaction():
            done = self.project.rows(
                "SELECT id, after FROM changes WHERE request = ?", command.request
            )
            if done:
                return done[0][0], self.project.item(json.loads(done[0][1])[0][0])
            before, after = (
                self._reversed(command.change)
                if command.action == "reverse"
                else self._edited(command)
            )
            for item in after:
                self.project.save(item)
                if item.status == ACCEPTED and item.finished is None:
                    item.finished = item.revision
                    self.project.add([item])
            # To undo the making of an item is to remove it.
            before += [replace(each, status=REMOVED) for each in after[len(before) :]]
            if any(item.status == ACCEPTED for item in (*before, *after)):
                self.project.count_up("gold")
            states = (json.dumps(list(map(Item.as_row, each))) for each in (before, after))
            query = "INSERT INTO changes VALUES (NULL, ?, ?, ?) RETURNING id"
            ((number,),) = self.project.rows(query, command.request, *states)
        for old, new in zip(before, after, strict=True):
            self._used.subtract(_labels(old))
            self._used.update(_labels(new))
        return number, after[0]

    def _drawn(self, count: int) -> list[Item]:
        ((size,),) = self.project.rows("SELECT count(*) FROM items WHERE status = ?", NEW)
        query = "SELECT id FROM items WHERE status = ? ORDER BY revision, id LIMIT 1 OFFSET ?"
        places = random.Random(self.project.setting("offered")).sample(
            range(size), min(count, size)
        )
        return [self.project.item(self.project.rows(query, NEW, at)[0][0]) for at in places]

    def _opened(self, item: Item) -> Item:
        """Its guesses are stored, since accepting must confirm just what the page has shown."""
        number, model = self.models.latest
        draft = item.draft = item.draft or self.task.cut(item.text, model)
        if draft.model != number or item.status == NEW:
            item.status, draft.model = OPEN if item.status == NEW else item.status, number
            self._guess(draft)
            self.project.save(item)
        return item

    def _guess(self, draft: Draft) -> None:
        """By the model that the item was opened with, so that a new one changes no label."""
        draft.model, model = self.models.of(draft.model)
        with collected_warnings():
            self.task.guess(draft, model)

    def _reversed(self, change: int) -> tuple[list[Item], list[Item]]:
        if not (
            found := self.project.rows("SELECT before, after FROM changes WHERE id = ?", change)
        ):
            raise PartwiseError("there is nothing to undo")
        earlier, later = (list(map(Item.of_row, json.loads(each))) for each in found[0])
        now = [self.project.item(each.id or 0) for each in later]
        if list(map(_decided, now)) != list(map(_decided, later)):
            raise ConflictError
        return now, earlier

    def _edited(self, command: Command) -> tuple[list[Item], list[Item]]:
        item = self.project.item(command.item)
        if item.revision != command.revision or item.status not in LISTED or not item.draft:
            raise ConflictError
        before, after, draft = [deepcopy(item)], [item], item.draft
        if not 0 <= command.first <= max(command.first, command.last) < len(draft.words):
            raise PartwiseError("this item has no such word")
        if status := _VERDICTS.get(command.action):
            item.status = status
            if status == ACCEPTED:
                self.task.accept(draft)
                if not any(word.confirmed or word.unsure for word in draft.words):
                    raise PartwiseError("this item has no labels yet; label it, or skip it")
            return before, after
        if command.action in ("set", "unsure", "unset"):
            self._label(item, draft, command)
        elif self.task.has_words:
            self._cut(before, after, command)
        else:
            raise PartwiseError("a document has no words to split or join")
        for each in after:
            if each.draft and each.status != REMOVED:
                self._guess(each.draft)
        return before, after

    def _label(self, item: Item, draft: Draft, command: Command) -> None:
        column, first, last = command.column, command.first, max(command.first, command.last)
        if column not in self.task.columns:
            raise PartwiseError(f"{self.task.name} have no column {column!r}")
        shown = [word.shown(column) for word in draft.words]
        if command.action == "set":
            self.task.set(draft, first, last, column, command.text)
            is_new = shown != [word.shown(column) for word in draft.words]
            if is_new and item.finished is None and draft.corrections is not None:
                draft.corrections += 1
            return
        for word in draft.words[first : last + 1]:
            word.forget(column, *["deprel"] * (column == "head"))
            word.unsure += [column] * (command.action == "unsure")
        if "head" not in self.task.columns:
            self.task.mend(draft)

    def _cut(self, before: list[Item], after: list[Item], command: Command) -> None:
        """Any second item that it changes is added to the lists."""
        task, item, at = self.task, after[0], command.first
        draft = item.draft
        assert draft
        if command.action == "split-word":
            cutting.split_word(task, draft, at, command.text)
        elif command.action == "join-words":
            cutting.join_words(task, draft, at)
        elif command.action == "split-sentence":
            second, following = cutting.split_sentence(task, draft, at), self._following(item, True)
            position = (
                item.position + (following.position if following else item.position + 2)
            ) / 2
            status = ACCEPTED if item.status == ACCEPTED else OPEN
            second.corrections = None if status == ACCEPTED else 0
            after.append(
                Item(None, item.source, position, second.text, status, second, item.is_held_out)
            )
        elif command.action == "join-sentences":
            if not (following := self._following(item, False)):
                raise PartwiseError("this is the last sentence of its file")
            before.append(deepcopy(following))
            second = deepcopy(following.draft) or task.cut(
                following.text, self.models.of(draft.model)[1]
            )
            cutting.join_sentences(task, draft, second)
            item.is_held_out |= following.is_held_out
            following.status = REMOVED
            after.append(following)
        else:
            raise PartwiseError(f"there is no edit called {command.action!r}")

    def _following(self, item: Item, may_be_removed: bool) -> Item | None:
        condition = "source = ? AND position > ? AND (? OR status != ?) ORDER BY position LIMIT 1"
        found = self.project.items(condition, item.source, item.position, may_be_removed, REMOVED)
        return found[0] if found else None


def _labels(item: Item) -> Sequence[tuple[str, str]]:
    return item.draft.labels() if item.draft and item.status in LISTED else ()


def _decided(item: Item) -> tuple[str, Any]:
    return item.status, item.draft and item.draft.decisions()
