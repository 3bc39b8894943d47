"""What the benchmarks share: a built assignment, a generated class, and timed commands."""

import csv
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from eigengrade.threads import ONE_THREAD

os.environ.update(ONE_THREAD)  # before NumPy loads, and for Otter too
BIN = Path(sys.executable).parent


@dataclass
class Run:
    seconds: float
    peak_mb: float  # of all its processes together, counting shared pages once
    grader_mb: list[float]  # the same without sandboxes, as the median in each quarter of the run


def run(*command: object, watch_memory: bool = False, cwd: Path | None = None, **environment: str) -> Run:
    """Watching memory takes CPU time of its own, so a run is either timed or watched."""
    started, samples = time.perf_counter(), []
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        list(map(str, command)), stdout=quiet, stderr=quiet, cwd=cwd, env=os.environ | environment
    )
    while watch_memory and process.poll() is None:
        with suppress(psutil.Error):
            family = [root := psutil.Process(process.pid), *root.children(recursive=True)]
            sizes = {member: member.memory_full_info().pss / 2**20 for member in family}
            trusted = [root, *root.children()]
            own = sum(sizes.get(member, 0) for member in trusted)
            samples.append((time.perf_counter() - started, sum(sizes.values()), own))
        time.sleep(0.02 if time.perf_counter() - started < 10 else 0.5)
    if process.wait():
        raise RuntimeError(f"{command} failed")
    seconds = time.perf_counter() - started
    quarters = [[own for at, _, own in samples if int(4 * at / seconds) == index] for index in range(4)]
    medians = [statistics.median(quarter) for quarter in quarters if quarter]
    return Run(seconds, max((total for _, total, _ in samples), default=0), medians)


def build(name: str, folder: Path) -> tuple[Any, Path]:
    from eigengrade.course import Course, installed_course
    from eigengrade.release.build import prepare

    course = Course(installed_course())
    release = prepare(course, course.master(name), name)
    (archive := folder / f"{name}-autograder.zip").write_bytes(release.autograder_zip())
    return release, archive


def write_class(folder: Path, students: Iterable[Any]) -> Path:
    folder.mkdir()
    for student in students:
        (folder / f"{student.id}.ipynb").write_bytes(student.to_bytes())
    return folder


def grade(archive: Path, submissions: Path, out: Path, *options: object, **how: Any) -> Run:
    return run(BIN / "eigengrade", "grade", archive, submissions, "--out", out, *options, **how)


def read_grades(out: Path) -> dict[str, dict[str, str]]:
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def report(measure: str, value: str) -> None:
    print(f"{measure:<58}{value}", flush=True)
