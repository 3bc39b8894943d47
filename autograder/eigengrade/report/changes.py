"""Which autograded scores each regrade changed."""

from datetime import UTC, datetime

import msgspec

from eigengrade.results import Record

Scores = dict[str, dict[str, float | None]]


class Change(msgspec.Struct):
    id: str
    question: str
    before: float | None  # None for "not graded"
    after: float | None
    when: str = ""

    @property
    def difference(self) -> float:
        return round((self.after or 0) - (self.before or 0), 5)


class History(msgspec.Struct):
    """The scores as last reported. Kept apart from the records, so that an interrupted regrade loses no change."""

    scores: Scores = {}
    changes: list[Change] = msgspec.field(default_factory=list, name="latest")  # the latest regrade's first


def scores_of(record: Record) -> dict[str, float | None]:
    return {**{q.name: round(q.score, 5) for q in record.result.questions}, "total": record.result.total}


def compare(before: Scores, after: Scores) -> list[Change]:
    """Decreases first, the largest at the top. A total is listed only when no question explains its change."""
    changes, now = [], datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    for student in before.keys() & after.keys():
        old, new = before[student], after[student]
        differing = [name for name in {**old, **new} if old.get(name) != new.get(name)]
        if None in (old["total"], new["total"]):
            differing = [name for name in differing if name == "total"]
        elif len(differing) > 1:
            differing = [name for name in differing if name != "total"]
        changes += [Change(student, name, old.get(name), new.get(name), now) for name in differing]
    return sorted(changes, key=lambda change: (change.difference, change.id, change.question))
