"""Grading a class into a folder, taking up where an earlier run stopped."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import eigengrade
from eigengrade import files
from eigengrade.classroom.folder import GradingFolder, LatestRun, open_for_grading
from eigengrade.classroom.publishing import Published, exchange_marks, publish
from eigengrade.decisions.marks_sheet import MarksSheet
from eigengrade.errors import NotGradable, UserError
from eigengrade.files import read_tree
from eigengrade.intake.archives import Upload, read_files
from eigengrade.intake.uploads import find_uploads
from eigengrade.judge.judge import Judge, open_judge
from eigengrade.report.gradebook import Gradebook
from eigengrade.report.standing import Standing
from eigengrade.results import GRADER_FAULT, Outline, Record, Student, refusal
from eigengrade.supervisor.libraries import library_folders


@dataclass
class Job:
    autograder: Path
    submissions: Path
    out: Path
    jobs: int
    gradebook: Path | None = None
    column: str | None = None
    limits: dict[str, Any] = field(default_factory=dict)  # in place of those in the zip
    confined: bool = True


@dataclass
class Outcome:
    outline: Outline
    published: Published
    graded_now: int
    warnings: list[str]


def grade_class(job: Job, progress: Callable[[int, int], None] = lambda done, total: None) -> Outcome:
    job.out, job.submissions = job.out.resolve(), job.submissions.resolve()
    if job.out == job.submissions:
        raise UserError("--out is the folder of submissions itself. Choose a new folder for --out.")
    secrets = [job.submissions, job.out]
    with open_judge(job.autograder, secrets=secrets, confined=job.confined, limits=job.limits) as judge:
        outline, version = judge.autograder.outline, _version(job)
        gradebook = job.gradebook and Gradebook(job.gradebook, job.column, outline.name)
        ours = {path.resolve() for path in (job.out, job.autograder, job.gradebook) if path}
        with find_uploads(job.submissions, gradebook.roster if gradebook else (), ours) as uploads:
            if not uploads:
                raise UserError(f"There are no submissions in {job.submissions}.")
            with open_for_grading(job.out, outline.name) as folder:
                _start_run(job, folder, LatestRun(outline, version[:16], [upload.student.id for upload in uploads]))
                count = _grade(judge, uploads, folder, version, job.jobs, lambda done: progress(done, len(uploads)))
                published = publish(folder)
        warnings = published.warnings + judge.autograder.warnings + _unpassed(published.standings, outline)
        return Outcome(outline, published, count, warnings)


def _start_run(job: Job, folder: GradingFolder, run: LatestRun) -> None:
    """Marks are taken in first: they were given on the work as it was, and a bad one should stop us before grading."""
    with folder.lock("publishing"), closing(folder.decisions()) as decisions:
        MarksSheet(folder.path, run.outline, {*folder.versions(), *run.ids}, decisions).changes({})
        run.column = job.column if job.gradebook else folder.latest_run().column
        folder.write("run.json", run)
        if job.gradebook and job.gradebook.resolve() != folder.path / "gradebook.csv":
            files.write(folder.gradebook, job.gradebook.read_bytes())
        if folder.versions():
            exchange_marks(folder, decisions, [])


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
            student, earlier = upload.student, folder.load(upload.student.id)
            if earlier and _is_older(student, earlier.student):
                folder.warnings.append(
                    f"{student.label} has handed in again since this download, and the later work stays."
                )
                skipped += 1
                continue
            if earlier:
                was = earlier.student
                is_another = (was.name, was.platform) != (student.name, student.platform)
                student.replaced = f"{was.name} {was.platform}".strip() if is_another else was.replaced
            try:
                contents = read_files(upload.files)
            except NotGradable as problem:
                folder.save(Record(student, refusal(problem), version))
            else:
                hashes = {name: hashlib.sha256(data).digest() for name, data in contents.items()}
                student.upload = _digest({"": b"".join(sorted(hashes.values()))})[:16]
                fingerprint = version + _digest(hashes)
                if not earlier or earlier.fingerprint != fingerprint or earlier.result.status == GRADER_FAULT:
                    yield (student, fingerprint), contents
                    continue
                folder.save(Record(student, earlier.result, fingerprint))
            skipped += 1

    for (student, fingerprint), result in judge.grade_all(changed(), jobs):
        folder.save(Record(student, result, fingerprint))
        graded += 1
        progress(graded + skipped)
    progress(len(uploads))
    return graded


def _is_older(student: Student, stored: Student) -> bool:
    return student.platform == stored.platform and "" < student.attempt < stored.attempt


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
