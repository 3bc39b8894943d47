"""The grading folder's own state, from which every report can be written again."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from eigengrade import files
from eigengrade.errors import UserError
from eigengrade.results import Record

FORMAT = 2
STATE = ".eigengrade"


class _Stamp(msgspec.Struct):
    format: int
    assignment: str


class GradingFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / STATE

    def load(self, student_id: str) -> Record | None:
        try:
            return msgspec.json.decode(self._record(student_id).read_bytes(), type=Record)
        except (FileNotFoundError, msgspec.DecodeError):  # a power cut can empty a file; grade it again
            return None

    def save(self, record: Record) -> None:
        files.write(self._record(record.student.id), msgspec.json.encode(record))

    def records(self) -> Iterator[Record]:
        """Everyone ever graded into this folder, by id, one at a time."""
        return filter(None, map(self.load, sorted(self.ids())))

    def ids(self) -> set[str]:
        return {path.stem for path in (self.state / "records").glob("*.json")}

    def _record(self, student_id: str) -> Path:
        return self.state / "records" / f"{student_id}.json"


@contextmanager
def open_folder(path: Path, assignment: str) -> Iterator[GradingFolder]:
    """Claim an empty folder, or reopen one made for this assignment, and keep other runs out of it."""
    folder = GradingFolder(path)
    if not folder.state.is_dir() and path.exists() and (path.is_file() or any(path.iterdir())):
        raise UserError(f"{path} already exists and eigengrade did not make it. Choose a new folder for --out.")
    folder.state.mkdir(parents=True, exist_ok=True)
    path.chmod(0o700)  # it holds grades, and without Landlock only file modes keep student code out
    with (folder.state / "lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise UserError(f"Another eigengrade is grading into {path}. Wait for it to finish.") from None
        _check_stamp(folder.state / "folder.json", assignment)
        yield folder


def _check_stamp(path: Path, assignment: str) -> None:
    if not path.exists():
        files.write(path, msgspec.json.encode(_Stamp(FORMAT, assignment)))
    stamp = msgspec.json.decode(path.read_bytes(), type=_Stamp)
    if stamp.format > FORMAT:
        raise UserError(f"{path.parents[1]} was written by a newer eigengrade. Upgrade to open it.")
    if stamp.assignment != assignment:
        raise UserError(
            f"{path.parents[1]} holds the grades of {stamp.assignment}, not {assignment}. "
            "Choose a new folder for --out."
        )
    files.write(path, msgspec.json.encode(_Stamp(FORMAT, assignment)))  # format 1 lacks only fields with defaults
