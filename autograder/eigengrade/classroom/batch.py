"""Grading a class into a folder, taking up where an earlier run stopped."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import eigengrade
from eigengrade.classroom.folder import GradingFolder, open_folder
from eigengrade.errors import NotGradable, UserError
from eigengrade.files import read_tree
from eigengrade.intake.archives import Upload, read_files
from eigengrade.intake.uploads import find_uploads
from eigengrade.judge.judge import Judge, open_judge
from eigengrade.report.changes import Change
from eigengrade.report.gradebook import Filled, Gradebook
from eigengrade.report.marks import Marks
from eigengrade.report.publish import publish
from eigengrade.report.standing import Standing
from eigengrade.report.troubles import shared_troubles
from eigengrade.results import GRADER_FAULT, Outline, Record, Student, refusal
from eigengrade.supervisor.libraries import library_folders
from eigengrade.supervisor.limits import Limits


@dataclass
class Job:
    autograder: Path
    submissions: Path
    out: Path
    jobs: int
    gradebook: Path | None = None
    column: str | None = None
    limits: Limits | None = None
    confined: bool = True


@dataclass
class Outcome:
    outline: Outline
    standings: list[Standing]
    graded_now: int
    changes: list[Change]
    filled: Filled | None
    warnings: list[str]


def grade_class(job: Job, progress: Callable[[int, int], None] = lambda done, total: None) -> Outcome:
    job.out, job.submissions = job.out.resolve(), job.submissions.resolve()
    if job.out == job.submissions:
        raise UserError("--out is the folder of submissions itself. Choose a new folder for --out.")
    secrets = [job.submissions, job.out]
    with open_judge(job.autograder, secrets=secrets, confined=job.confined, limits=job.limits) as judge:
        outline = judge.autograder.outline
        gradebook = job.gradebook and Gradebook(job.gradebook, job.column, outline.name)
        ours = {path.resolve() for path in (job.out, job.autograder, job.gradebook) if path}
        with find_uploads(job.submissions, gradebook.roster if gradebook else (), ours) as uploads:
            if not uploads:
                raise UserError(f"There are no submissions in {job.submissions}.")
            with open_folder(job.out, outline.name) as folder:
                ids = folder.ids() | {upload.student.id for upload in uploads}
                Marks(job.out, outline.markable, ids)  # a bad mark should stop us before the grading, not after
                version = _version(job)
                count = _grade(judge, uploads, folder, version, job.jobs, lambda done: progress(done, len(uploads)))
                marks, history = Marks(job.out, outline.markable, ids), folder.state / "history.json"
                troubles = shared_troubles(folder.records())
                standings, changes = publish(job.out, history, outline, folder.records(), marks, version[:16], troubles)
                filled = gradebook.fill(standings, job.out / "gradebook.csv") if gradebook else None
        warnings = [*map(str, troubles)] + judge.autograder.warnings + _unpassed(standings, outline) + marks.unused
        return Outcome(outline, standings, count, changes, filled, warnings)


def _grade(
    judge: Judge,
    uploads: list[Upload],
    folder: GradingFolder,
    version: str,
    jobs: int,
    progress: Callable[[int], None],
) -> int:
    """Returns how many had to be graded."""
    skipped = graded = 0

    def changed() -> Iterator[tuple[tuple[Student, str], dict[str, bytes]]]:
        nonlocal skipped
        for upload in uploads:
            try:
                contents = read_files(upload.files)
            except NotGradable as problem:
                folder.save(Record(upload.student, refusal(problem), version))
            else:
                fingerprint, earlier = version + _digest(contents), folder.load(upload.student.id)
                if not earlier or earlier.fingerprint != fingerprint or earlier.result.status == GRADER_FAULT:
                    yield (upload.student, fingerprint), contents
                    continue
                folder.save(Record(upload.student, earlier.result, fingerprint))
            skipped += 1

    for (student, fingerprint), result in judge.grade_all(changed(), jobs):
        folder.save(Record(student, result, fingerprint))
        graded += 1
        progress(graded + skipped)
    progress(len(uploads))
    return graded


def _unpassed(standings: list[Standing], outline: Outline) -> list[str]:
    """A plain Otter zip has no solution to try, so this is the one sign of a test that cannot pass here."""
    graded = [standing.scores for standing in standings if standing.total is not None]
    names = [
        name for name, points in outline.questions.items() if all((s.get(name) or 0) < points - 1e-4 for s in graded)
    ]
    advice = "Grade your own solution to see whether that is the students' doing."
    return [f"Nobody got full marks on {', '.join(names)}. {advice}"] if names and len(graded) >= 3 else []


def _version(job: Job) -> str:
    """Of all that a result depends on besides the upload."""
    with job.autograder.open("rb") as archive:
        tests = hashlib.file_digest(archive, "sha256").digest()
    # Folder names hold the packages' versions, and are far quicker to read than their metadata.
    packages = sorted(path.name for folder in library_folders() for path in Path(folder).glob("*.dist-info"))
    setting = repr((sys.version, packages, job.limits, job.confined)).encode()
    return _digest({"zip": tests})[:16] + _digest({**read_tree(Path(eigengrade.__file__).parent), "": setting})[:16]


def _digest(contents: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, data in sorted(contents.items()):
        digest.update(f"{name!a} {len(data)}\n".encode())
        digest.update(data)
    return digest.hexdigest()
