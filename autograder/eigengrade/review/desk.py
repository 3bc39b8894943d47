"""The class as it stands now, kept up with what other markers and `grade` do to the folder."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from eigengrade.classroom.folder import GradingFolder
from eigengrade.classroom.publishing import standing_in
from eigengrade.decisions.store import Mark
from eigengrade.report.standing import REMOVED, Line, Standing
from eigengrade.report.troubles import Trouble, held_for, shared_troubles
from eigengrade.results import Record, digest


@dataclass
class Pile:
    """What is marked in one go: a written answer, or all the answers that fail a question's tests in one way."""

    members: dict[str, Line]  # by handle

    @property
    def first(self) -> str:
        return next(iter(self.members))

    @property
    def mark(self) -> Mark:
        """The one that most of them have."""
        marks = Counter(map(what_was_said, self.members.values()))
        return max(marks, key=lambda mark: (marks[mark], mark != Mark()))

    @property
    def needs_marking(self) -> bool:
        return any(
            line.held or line.is_outdated or (line.points is None if line.is_written else not line.mark)
            for line in self.members.values()
        )


class Desk:
    """A student goes by a handle here, so that neither an address nor the order of marking gives a name away."""

    def __init__(self, folder: GradingFolder) -> None:
        self.folder, self.decisions, self.run = folder, folder.decisions(), folder.latest_run()
        self.standings: dict[str, Standing] = {}
        self.troubles: list[Trouble] = []
        self._records: dict[str, Record] = {}
        self._versions: dict[str, tuple[int, int]] = {}
        self._changes_read = 0
        self.refresh()

    def refresh(self) -> None:
        run, versions, troubles = self.folder.latest_run(), self.folder.versions(), self.troubles
        changed = {id for id, _ in versions.items() ^ self._versions.items()} if versions != self._versions else set()
        for id in changed:
            self._records.pop(digest(id), None)
            if record := self.folder.load(id):
                self._records[digest(id)] = _without_bulk(record)
        if changed:
            self._records, troubles = dict(sorted(self._records.items())), shared_troubles(self._records.values())

        self.decisions.refresh()
        decided = {change.key for change in self.decisions.log[self._changes_read :]}
        if (run, troubles) != (self.run, self.troubles) or any(key.kind in ("item", "question") for key in decided):
            self.standings = {}
        for id in changed | {key.subject for key in decided}:
            self.standings.pop(digest(id), None)
        self.run, self.troubles, self._versions, self._changes_read = run, troubles, versions, len(self.decisions.log)
        self.standings = {
            handle: self.standings.get(handle) or standing_in(run, held_for(troubles, record), self.decisions)
            for handle, record in self._records.items()
        }

    def record(self, handle: str) -> Record:
        return self.folder.load(self.standings[handle].student.id) or self._records[handle]

    def piles(self, name: str) -> list[Pile]:
        """For one of the outline's markable questions, the largest first."""
        position, piles = list(self.run.outline.markable).index(name), defaultdict[str, dict[str, Line]](dict)
        for handle, standing in self.standings.items():
            line = standing.lines[position]
            if standing.status == REMOVED or standing.total is None:
                continue
            if line.is_written:
                piles[handle][handle] = line
                continue
            for question in self._records[handle].result.questions:
                if question.name == line.question and question.lost_marks:
                    piles[question.behaviour or handle][handle] = line
        return sorted(map(Pile, piles.values()), key=lambda pile: -len(pile.members))


def what_was_said(line: Line) -> Mark:
    return replace(line.mark, version="") if line.mark else Mark()


def _without_bulk(record: Record) -> Record:
    """A large class's pictures and messages would not fit in memory, and one screen needs only one student's."""
    record.result.answers = [replace(answer, parts=[], figures=[]) for answer in record.result.answers]
    record.result.questions = [replace(question, cases=[]) for question in record.result.questions]
    return record
