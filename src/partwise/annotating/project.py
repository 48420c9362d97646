"""A project on disk: a folder with one SQLite file, and the latest models."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from partwise.annotating.draft import Draft
from partwise.runtime.errors import PartwiseError

FORMAT_VERSION = 1
DATABASE = "project.sqlite"

# An item is new until it is shown, and then open. A repeat has the text of an earlier item, and is
# never offered. An item is removed when it is joined to the one before.
NEW, REPEAT, OPEN, REMOVED = "new", "repeat", "open", "removed"
ACCEPTED, SKIPPED, FLAGGED = "accepted", "skipped", "flagged"
LISTED = (ACCEPTED, FLAGGED, SKIPPED, OPEN)

_SCHEMA = """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE files (digest TEXT PRIMARY KEY);
    CREATE TABLE items (
        id INTEGER PRIMARY KEY, source TEXT NOT NULL, position REAL NOT NULL, text TEXT NOT NULL,
        status TEXT NOT NULL, draft TEXT, is_held_out INTEGER NOT NULL, revision INTEGER NOT NULL,
        finished INTEGER
    );
    CREATE INDEX by_status ON items (status, revision);
    CREATE INDEX by_place ON items (source, position);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY, request TEXT UNIQUE NOT NULL, before TEXT NOT NULL,
        after TEXT NOT NULL
    );
    CREATE TABLE rounds (id INTEGER PRIMARY KEY, result TEXT NOT NULL)
"""


@dataclass
class Item:
    """A sentence or a document. Its `position` orders it within its `source`.

    The `revision` rises with each change, through the whole project. `finished` is the revision at
    which it was first accepted.
    """

    id: int | None
    source: str
    position: float
    text: str
    status: str = NEW
    draft: Draft | None = None
    is_held_out: bool = False
    revision: int = 0
    finished: int | None = None

    def as_row(self) -> list[Any]:
        return list((vars(self) | {"draft": self.draft and self.draft.as_json()}).values())

    @staticmethod
    def of_row(row: Sequence[Any]) -> "Item":
        number, source, position, text, status, draft, is_held_out, revision, finished = row
        draft = draft and Draft.from_json(draft)
        return Item(
            number, source, position, text, status, draft, bool(is_held_out), revision, finished
        )


class Round(NamedTuple):
    """One training. It saw the project's `gold` count of changes to accepted items, and learned
    from so many `items`. The `scores` are on the `tested` held-out ones.

    `queue` has the items to offer next. After an `error`, the model before it stays in use.
    """

    number: int
    gold: int
    items: int
    tested: int
    scores: dict[str, float]
    queue: list[int]
    has_model: bool
    is_quick: bool
    error: str


class Project:
    """Threads may share one. Another process opens its own."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.RLock()
        with self._explained():
            self._database = sqlite3.connect(
                folder / DATABASE, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA journal_mode = WAL")
            # A commit then waits for the disk, so not even a power cut loses it.
            self._database.execute("PRAGMA synchronous = FULL")
        with self.transaction():
            ((version,),) = self.rows("PRAGMA user_version")
            if not version:
                for statement in _SCHEMA.split(";"):
                    self.rows(statement)
                self.rows(f"PRAGMA user_version = {FORMAT_VERSION}")
        if version > FORMAT_VERSION:
            self.close()
            raise PartwiseError(
                f"{folder}: this project has format {version}, and this partwise reads up to "
                f"{FORMAT_VERSION}; upgrade partwise"
            )

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of its writes are on the disk when it ends, or else none is."""
        with self._lock, self._explained():
            if self._database.in_transaction:
                yield
                return
            self._database.execute("BEGIN IMMEDIATE")
            with self._database:
                yield

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock, self._explained():
            return self._database.execute(query, values).fetchall()

    def setting(self, name: str, default: Any = None) -> Any:
        found = self.rows("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: Any) -> None:
        self.rows("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def count_up(self, name: str) -> int:
        with self.transaction():
            self.set(name, count := int(self.setting(name, 0)) + 1)
        return count

    def items(self, condition: str, *values: Any) -> list[Item]:
        """The `condition` is SQL of our own, with a ? for each of the values."""
        return list(map(Item.of_row, self.rows(f"SELECT * FROM items WHERE {condition}", *values)))

    def item(self, number: int) -> Item:
        if not (found := self.items("id = ?", number)):
            raise PartwiseError(f"there is no item {number}")
        return found[0]

    def accepted(self) -> list[Item]:
        """In the order of their files."""
        return self.items("status = ? ORDER BY source, position", ACCEPTED)

    def add(self, items: Iterable[Item]) -> None:
        with self.transaction():
            query = f"REPLACE INTO items VALUES ({', '.join('?' * 9)})"
            self._database.executemany(query, map(Item.as_row, items))

    def save(self, item: Item) -> None:
        """It gets a new revision, and an id if it has none."""
        with self.transaction():
            item.revision = self.count_up("revision")
            item.text = item.draft.text if item.draft else item.text
            self.add([item])
            item.id = item.id or self.rows("SELECT last_insert_rowid()")[0][0]

    def rounds(self, after: int = 0) -> list[Round]:
        found = self.rows("SELECT id, result FROM rounds WHERE id > ? ORDER BY id", after)
        return [Round(**json.loads(result)) for _, result in found]

    def add_round(self, result: Round) -> None:
        self.rows("INSERT INTO rounds VALUES (?, ?)", result.number, json.dumps(result._asdict()))

    def model_path(self, number: int) -> Path:
        return self.folder / f"model-{number}.pw"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise PartwiseError(f"{self.folder / DATABASE}: {error}") from error


@contextmanager
def only_server(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the process, however that ends."""
    lock = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)
    try:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise PartwiseError(
                f"{folder}: another `partwise annotate` has this project open; use the address "
                "that it printed, or stop it"
            ) from None
        yield
    finally:
        lock.close()
