"""What `grade` prints."""

import re
import shlex
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from eigengrade.classroom.batch import Job, Outcome, grade_class
from eigengrade.judge.pool import all_cores
from eigengrade.release.settings import read_limits
from eigengrade.report.attention import MISSING_MARKS
from eigengrade.report.pages import comparable_totals
from eigengrade.results import GRADER_FAULT

LISTED = 15


def grade(jobs: int | None = None, limits: Path | None = None, **options: Any) -> None:
    job = Job(jobs=jobs or all_cores(), limits=read_limits(limits) if limits else {}, **options)
    started = time.monotonic()
    with _progress() as progress:
        outcome = grade_class(job, progress)
    for warning in outcome.warnings + ["Student code ran unconfined."] * (not job.confined):
        click.secho(f"Warning: {_printable(warning)}", fg="yellow", err=True)
    _summarise(outcome, time.monotonic() - started)
    _report_gradebook(outcome, job.out)
    click.echo(f"\nGrades: {job.out / 'grades.csv'}\nReport: {job.out / 'index.html'}")
    click.echo(f"To mark and adjust in the browser: eigengrade review {shlex.quote(str(job.out))}")
    if any(standing.status == GRADER_FAULT for standing in outcome.published.standings):
        raise SystemExit(1)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        tenths = set()

        def log(done: int, total: int) -> None:
            if 10 * done // total not in tenths:
                tenths.add(10 * done // total)
                click.echo(f"Graded {done} of {total}", err=True)

        yield log
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # Refreshed by us, because its own thread would not be safe to fork.
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("Grading", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def _summarise(outcome: Outcome, seconds: float) -> None:
    standings = outcome.published.standings
    totals, possible = comparable_totals(standings)
    kept = f" ({outcome.graded_now} run now)" if outcome.graded_now < len(totals) else ""
    click.secho(
        f"{outcome.outline.name}: {len(totals)} of {len(standings)} graded{kept} in {seconds:.1f} s.", bold=True
    )
    if totals:
        click.echo(
            f"Median {statistics.median(totals):g}, mean {statistics.mean(totals):.1f}, "
            f"out of {possible:g}{' marked so far' * (possible < standings[0].possible)}."
        )
    mistakes = Counter(mistake[:2] for standing in standings for mistake in standing.mistakes)
    _list(
        "Most common mistakes", [f"{n} × {question}: {name}" for (question, name), n in mistakes.most_common(3)], False
    )
    for group in outcome.published.attention:
        lines = [f"{student.id}: {reason}" for student, reason in group.students if group.have_pages]
        _list(group.title, lines, most=3 if group.title == MISSING_MARKS else LISTED)  # at first that is everyone
    changes = [f"{c.id}, {c.question}: {_score(c.before)} -> {_score(c.after)}" for c in outcome.published.changes]
    _list("Changed scores, decreases first, also in changes.csv", changes, most=len(changes))


def _report_gradebook(outcome: Outcome, out: Path) -> None:
    if filled := outcome.published.filled:
        click.echo(f"\nFilled in {filled.count} rows of '{filled.column}' in {out / 'gradebook.csv'}")
        _list("Submissions with no row in the gradebook", filled.unmatched, most=len(filled.unmatched))
        _list("Rows with no submission, left as they were", [s.label for s in filled.absent], most=len(filled.absent))
        _list("Grades in the export that the import will change", filled.replaced, most=len(filled.replaced))
        _list("Other rows left as they were", filled.kept)


def _list(title: str, lines: list[str], counted: bool = True, most: int = LISTED) -> None:
    if lines:
        click.echo(f"\n{title}{f' ({len(lines)})' if counted else ''}:")
        for line in lines[:most] + [f"and {len(lines) - most} more"] * (len(lines) > most):
            click.echo(f"  {_printable(line)}")


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)  # a student's text must not steer the terminal


def _score(value: float | None) -> str:
    return "not graded" if value is None else f"{value:g}"
