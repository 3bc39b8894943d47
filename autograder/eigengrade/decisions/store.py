"""Every decision ever made, in one SQLite file. A change is a new row, so nothing is overwritten."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from eigengrade.errors import UserError

EXTRA_CREDIT = "extra credit"  # a question that every assignment has
FROM_THE_MASTER = -1  # the batch of what nobody decided, which is neither listed nor undone


class Mark(Struct, frozen=True, omit_defaults=True):
    points: float | None = None  # given outright, in place of the items' sum
    items: tuple[str, ...] = ()  # of the rubric
    comment: str = ""
    version: str = ""  # of the work that was marked


class Item(Struct, frozen=True):
    text: str
    points: float


class Ruling(Struct, frozen=True):
    """A question is "dropped" or "given" to everyone, or a submission is "removed"."""

    verdict: str
    reason: str = ""


TYPES: dict[str, Any] = {"mark": Mark, "item": Item, "question": Ruling, "submission": Ruling}


class Key(NamedTuple):
    kind: str  # one of TYPES
    question: str = ""
    subject: str = ""  # a student's id, or an item's


class Change(NamedTuple):
    revision: int
    batch: int  # changes that were made, and are undone, together
    at: str
    who: str
    key: Key
    value: Any  # None takes the decision back


class Conflict(Exception):
    def __init__(self, change: Change) -> None:
        super().__init__(f"{change.who} has changed this in the meantime.")
        self.change = change


class Decisions:
    def __init__(self, path: Path) -> None:
        self.log: list[Change] = []
        self._by_key: dict[Key, list[Change]] = {}
        self._items: dict[str, dict[str, Item]] = {}
        try:
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
            self._database.execute(
                "create table if not exists changes (revision integer primary key, batch integer, at text, "
                "who text, kind text, question text, subject text, value text)"
            )
            self.refresh()
        except sqlite3.DatabaseError as error:
            advice = "Restore it from a backup, or move it away to start again from marks.csv."
            raise UserError(f"{path} cannot be read ({error}). {advice}") from None

    def refresh(self) -> None:
        """Take in what other processes have decided."""
        for *about, kind, question, subject, value in self._database.execute(
            "select * from changes where revision > ? order by revision", (self.latest,)
        ):
            decided = msgspec.json.decode(value, type=TYPES[kind] | None)
            change = Change._make((*about, Key(kind, question, subject), decided))
            self.log.append(change)
            self._by_key.setdefault(change.key, []).append(change)
            if kind == "item":
                self._items.setdefault(question, {})[subject] = change.value

    def get(self, key: Key) -> Any:
        return changes[-1].value if (changes := self._by_key.get(key)) else None

    def revision(self, key: Key) -> int:
        return changes[-1].revision if (changes := self._by_key.get(key)) else 0

    def history(self, key: Key) -> list[Change]:
        return self._by_key.get(key, [])

    def items(self, question: str) -> dict[str, Item] | None:
        """None while the master's rubric stands."""
        found = self._items.get(question)
        return None if found is None else {name: item for name, item in found.items() if item}

    @property
    def latest(self) -> int:
        return self.log[-1].revision if self.log else 0

    def decide(self, who: str, values: Iterable[tuple[Key, Any]], seen: float = math.inf) -> int:
        """All or none. `seen` is the latest revision that their author knew of. Returns the batch."""
        with self.transaction():
            changed, batch = [(key, value) for key, value in values if value != self.get(key)], self.latest + 1
            for key, _ in changed:
                if self.revision(key) > seen and self.history(key)[-1].batch != FROM_THE_MASTER:
                    raise Conflict(self.history(key)[-1])
            self._append(batch, who, changed)
        return batch if changed else 0

    def adopt_rubric(self, question: str, items: dict[str, Item]) -> None:
        """The master's rubric is stored when it is first used, so that rewording the master cannot change a mark."""
        with self.transaction():
            if self.items(question) is None:
                self._append(FROM_THE_MASTER, "", [(Key("item", question, name), item) for name, item in items.items()])

    def undo(self, who: str, batch: int) -> int:
        """Refused if any of its decisions has been changed since."""
        with self.transaction():
            restored = []
            for change in (change for change in self.log if change.batch == batch):
                history = self.history(change.key)
                if history[-1].value != change.value:
                    raise Conflict(history[-1])
                earlier = [other.value for other in history if other.batch < batch]
                restored.append((change.key, earlier[-1] if earlier else None))
            return self.decide(who, restored)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nobody else decides anything between what is read in here and what is written."""
        if self._database.in_transaction:
            yield
            return
        self._database.execute("begin immediate")
        with self._database:
            self.refresh()
            yield
        self.refresh()

    def close(self) -> None:
        self._database.close()

    def _append(self, batch: int, who: str, values: list[tuple[Key, Any]]) -> None:
        at = datetime.now(UTC).isoformat(timespec="seconds")
        rows = [(batch, at, who, *key, msgspec.json.encode(value).decode()) for key, value in values]
        self._database.executemany("insert into changes values (null, ?, ?, ?, ?, ?, ?, ?)", rows)
