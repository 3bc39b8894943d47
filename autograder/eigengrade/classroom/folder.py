"""The grading folder's own state, from which every report can be written again."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from eigengrade import files
from eigengrade.classroom.format_1 import outline_from_reports
from eigengrade.decisions.store import Decisions
from eigengrade.errors import UserError
from eigengrade.report.changes import History
from eigengrade.results import Outline, Part, Record

FORMAT = 2
STATE = ".eigengrade"

Notebook = list[tuple[str, list[Part]]]  # each cell's place, and what it showed


class _Stamp(msgspec.Struct):
    format: int
    assignment: str


class LatestRun(msgspec.Struct):
    """What the last `grade` knew, so that reports can be written without its arguments."""

    outline: Outline
    zip: str = ""  # with which fingerprints start
    ids: list[str] = []  # in its download
    column: str | None = None  # of the gradebook, of which a copy is kept


class GradingFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.state = path, path / STATE
        self.gradebook = self.state / "gradebook-export.csv"
        self.warnings: list[str] = []

    def load(self, student_id: str) -> Record | None:
        return self._read(f"records/{student_id}.json", Record)  # a power cut can empty a file; it is graded again

    def save(self, record: Record) -> None:
        """The notebook is kept apart, since only one page needs it."""
        if notebook := record.result.notebook:
            files.write(self.state / "notebooks" / f"{record.student.id}.json", msgspec.json.encode(notebook))
            record.result.notebook = []
        files.write(self.state / "records" / f"{record.student.id}.json", msgspec.json.encode(record))

    def notebook(self, student_id: str) -> Notebook | None:
        return self._read(f"notebooks/{student_id}.json", Notebook)

    def records(self) -> Iterator[Record]:
        """Everyone ever graded into this folder, by id, one at a time."""
        return filter(None, map(self.load, sorted(self.versions())))

    def versions(self) -> dict[str, tuple[int, int]]:
        """For each id, something that changes whenever its record does."""
        entries = os.scandir(self.state / "records") if (self.state / "records").exists() else ()
        return {e.name[:-5]: (e.inode(), e.stat().st_mtime_ns) for e in entries if e.name.endswith(".json")}

    def decisions(self) -> Decisions:
        return Decisions(self.state / "decisions.sqlite")

    def latest_run(self) -> LatestRun:
        if run := self._read("run.json", LatestRun):
            return run
        stamp = self._read("folder.json", _Stamp)
        outline = outline_from_reports(self.path, stamp.assignment if stamp else self.path.name, list(self.records()))
        newest = max(self.versions().items(), key=lambda entry: entry[1][1], default=None)
        record = newest and self.load(newest[0])
        return LatestRun(outline, record.fingerprint[:16] if record else "", sorted(self.versions()))

    def history(self) -> History:
        if not (history := self._read("history.json", History)) and (self.state / "history.json").exists():
            self.warnings.append(
                f"{self.state / 'history.json'} was damaged, so the list of regrades starts again. No mark is lost."
            )
        return history or History()

    def write(self, name: str, value: Any) -> None:
        files.write(self.state / name, msgspec.json.encode(value))

    @contextmanager
    def lock(self, name: str, refusal: str = "") -> Iterator[None]:
        """Waits for its turn, unless there is a `refusal`."""
        with (self.state / name).open("w") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if refusal else 0))
            except OSError:
                raise UserError(refusal) from None
            yield

    def check_stamp(self, assignment: str | None) -> None:
        """`assignment` is None for a command that takes whichever the folder holds."""
        if not (stamp := self._read("folder.json", _Stamp)):
            run = self._read("run.json", LatestRun)
            stamp = _Stamp(FORMAT, run.outline.name if run else assignment or self.path.name)
            if (self.state / "folder.json").exists():
                self.warnings.append(
                    f"{self.state / 'folder.json'} was damaged, and is written again. No mark is lost."
                )
        if stamp.format > FORMAT:
            raise UserError(f"{self.path} was written by a newer eigengrade. Upgrade to open it.")
        if assignment not in (None, stamp.assignment):
            raise UserError(
                f"{self.path} holds the grades of {stamp.assignment}, not {assignment}. Choose a new folder for --out."
            )
        self.write("folder.json", _Stamp(FORMAT, stamp.assignment))

    def _read(self, name: str, kind: Any) -> Any:
        try:
            return msgspec.json.decode((self.state / name).read_bytes(), type=kind)
        except FileNotFoundError, msgspec.DecodeError:
            return None


@contextmanager
def open_for_grading(path: Path, assignment: str) -> Iterator[GradingFolder]:
    """Claim an empty folder, or reopen one made for this assignment, and keep other runs of `grade` out of it."""
    folder = GradingFolder(path)
    if not folder.state.is_dir() and path.exists() and (path.is_file() or any(path.iterdir())):
        raise UserError(f"{path} already exists and eigengrade did not make it. Choose a new folder for --out.")
    folder.state.mkdir(parents=True, exist_ok=True)
    path.chmod(0o700)  # it holds grades, and without Landlock only file modes keep student code out
    with folder.lock("lock", f"Another eigengrade is grading into {path}. Wait for it to finish."):
        folder.check_stamp(assignment)
        yield folder


def open_existing(path: Path) -> GradingFolder:
    if not (folder := GradingFolder(path.resolve())).state.is_dir():
        raise UserError(f"{path} is not a grading folder. Give the one that `eigengrade grade --out` made.")
    folder.check_stamp(None)
    folder.write("run.json", folder.latest_run()) if not (folder.state / "run.json").exists() else None
    return folder
