"""The HTML pages. Every value is escaped, and no page loads anything from elsewhere."""

import functools
import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import jinja2

from eigengrade.report.changes import Change
from eigengrade.report.gradescope import borrowed_note, held_note
from eigengrade.report.standing import Standing
from eigengrade.report.troubles import Trouble
from eigengrade.results import GRADER_FAULT, Outline, Result

BINS = 10


@dataclass
class Attention:
    title: str
    advice: str
    students: list[tuple[Standing, str]]


def student_page(standing: Standing, result: Result, outline: Outline, for_staff: bool) -> str:
    # The student's copy is never handed what it must not show, so no slip in a template can show it.
    secrets = {"test_code": outline.test_code, "detail": result.detail} if for_staff else {}
    return _render(
        "student.html",
        assignment=outline.name,
        standing=standing,
        result=result,
        show_hidden=for_staff or outline.hidden_visibility != "hidden",
        for_staff=for_staff,
        **secrets,
    )


def written_page(standings: list[Standing], outline: Outline) -> str:
    return _render("written.html", outline=outline, standings=[s for s in standings if s.written])


def index_page(standings: list[Standing], outline: Outline, changes: list[Change], troubles: list[Trouble]) -> str:
    graded = [standing for standing in standings if standing.total is not None]
    totals = [standing.total or 0 for standing in graded]
    possible = standings[0].possible if standings else 0
    bins = [0] * BINS
    for total in totals:
        bins[min(int(BINS * total / (possible or 1) + 1e-9), BINS - 1)] += 1
    mistakes = defaultdict(list)
    for standing in graded:
        for mistake in standing.mistakes:
            mistakes[mistake].append(standing)
    return _render(
        "index.html",
        outline=outline,
        standings=standings,
        graded=len(graded),
        possible=possible,
        median=statistics.median(totals) if totals else None,
        mean=statistics.mean(totals) if totals else None,
        full_marks=sum(total >= possible - 1e-6 for total in totals),
        bins=bins,
        columns=outline.columns,
        passed={
            name: sum((standing.scores.get(name) or 0) >= points - 1e-4 for standing in graded)
            for name, points in outline.questions.items()
        },
        mistakes=sorted(mistakes.items(), key=lambda item: (-len(item[1]), item[0])),
        attention=needs_attention(standings),
        changes=changes,
        troubles=troubles,
    )


def needs_attention(standings: list[Standing]) -> list[Attention]:
    def who(reason: Any) -> list[tuple[Standing, str]]:
        return [(standing, text) for standing in standings if (text := reason(standing))]

    groups = [
        Attention(
            "Grader faults",
            "Not the students' fault, and not scored. Their pages give the cause; grading again retries them.",
            who(lambda s: s.status == GRADER_FAULT and "the grader failed"),
        ),
        Attention(
            "Held",
            "Something that the grader denied may have cost marks. Put that right and grade again, or give each "
            "question's mark in marks.csv. Until then these totals are not exported.",
            who(lambda s: s.held and f"{', '.join(s.held)}: {next(iter(s.held.values()))}"),
        ),
        Attention(
            "Not graded",
            "These have no score. Ask for the right file, then grade again.",
            who(
                lambda s: (
                    s.total is None
                    and s.status != GRADER_FAULT
                    and s.summary.removeprefix("Your work was not graded. ")
                )
            ),
        ),
        Attention(
            "Flagged on Gradescope",
            "The grader failed there, so the score on Gradescope was not earned. Rerun them there.",
            who(lambda s: s.student.flagged and f"{s.status} here"),
        ),
        Attention(
            "Stopped by a crash or a limit",
            "Their scores count. If right answers need more, raise the limits with --limits.",
            who(lambda s: s.stopped and f"scored {s.total:g}"),
        ),
        Attention(
            "Missing marks",
            "Enter them in marks.csv and run the same command again. Until then these totals are not exported.",
            who(lambda s: ", ".join(s.missing_marks)),
        ),
        Attention(
            "Answer changed since it was marked",
            "The mark still counts. Check it, then clear its 'answer version' in marks.csv.",
            who(lambda s: ", ".join(name for name, mark in s.marks if mark.outdated)),
        ),
        Attention(
            "Graded with an earlier zip",
            "These were not among the latest submissions, so they were not graded again.",
            who(lambda s: s.stale and "earlier result kept"),
        ),
    ]
    return [group for group in groups if group.students]


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        points=lambda value: "–" if value is None else f"{round(value, 2):g}",
        path=lambda text: quote(text, safe=""),
        borrowed=borrowed_note,
        held=held_note,
    )
    return environment
