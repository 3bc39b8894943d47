"""The HTML pages. Every value is escaped or sanitised, and no page loads anything from elsewhere."""

import functools
import statistics
from collections import defaultdict
from typing import Any
from urllib.parse import quote

import jinja2

from eigengrade.report.attention import Attention
from eigengrade.report.changes import Change
from eigengrade.report.gradescope import borrowed_note, held_note
from eigengrade.report.rendering import numbered, render, render_markdown
from eigengrade.report.standing import REMOVED, Standing
from eigengrade.report.troubles import Trouble
from eigengrade.results import Outline, Result
from eigengrade.sheets import number_text

BINS = 10


def student_page(standing: Standing, result: Result, outline: Outline, for_staff: bool) -> str:
    return _render("student.html", **student_values(standing, result, outline, for_staff))


def student_values(standing: Standing, result: Result, outline: Outline, for_staff: bool) -> dict[str, Any]:
    # The student's copy is never handed what it must not show, so no slip in a template can show it.
    secrets = {"test_code": outline.test_code, "detail": result.detail} if for_staff else {}
    return {
        "assignment": outline.name,
        "standing": standing,
        "result": result,
        "questions": {question.name: question for question in result.questions},
        "answers": {answer.name: answer for answer in result.answers},
        "show_hidden": for_staff or outline.hidden_visibility != "hidden",
        "for_staff": for_staff,
        **secrets,
    }


def written_page(standings: list[Standing], answers: dict[tuple[str, str], str], outline: Outline) -> str:
    """`answers` are rendered, by student and question."""
    return _render(
        "written.html", outline=outline, answers=answers, standings=[s for s in standings if s.total is not None]
    )


def index_page(
    standings: list[Standing],
    outline: Outline,
    changes: list[Change],
    troubles: list[Trouble],
    attention: list[Attention],
) -> str:
    graded = [standing for standing in standings if standing.total is not None]
    totals, possible = comparable_totals(standings)
    bins = [0] * BINS
    for total in totals:
        bins[min(max(int(BINS * total / (possible or 1) + 1e-9), 0), BINS - 1)] += 1
    mistakes = defaultdict(list)
    for standing in graded:
        for mistake in standing.mistakes:
            mistakes[mistake].append(standing)
    return _render(
        "index.html",
        outline=outline,
        standings=[standing for standing in standings if standing.status != REMOVED],
        graded=len(graded),
        possible=possible,
        is_partial=any(standing.missing_marks for standing in graded),
        median=statistics.median(totals) if totals else None,
        mean=statistics.mean(totals) if totals else None,
        full_marks=sum(total >= possible - 1e-6 for total in totals),
        bins=bins,
        columns=outline.columns,
        passed={
            name: sum((standing.lines[index].points or 0) >= points - 1e-4 for standing in graded)
            for index, (name, points) in enumerate(outline.questions.items())
        },
        mistakes=sorted(mistakes.items(), key=lambda item: (-len(item[1]), item[0])),
        attention=attention,
        changes=changes,
        troubles=troubles,
    )


def comparable_totals(standings: list[Standing]) -> tuple[list[float], float]:
    """And what they are out of. A question counts once it is marked for everyone, as unmarked points are not lost."""
    graded = [standing for standing in standings if standing.total is not None]
    unmarked = {name for standing in graded for name in standing.missing_marks}
    totals = [(s.total or 0) - sum(line.points or 0 for line in s.lines if line.name in unmarked) for s in graded]
    return totals, next((s.possible - sum(line.most for line in s.lines if line.name in unmarked) for s in graded), 0)


def _render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)


@functools.cache
def environment() -> jinja2.Environment:
    shared = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    shared.filters.update(
        points=lambda value: "–" if value is None else f"{round(value, 2):g}",
        typed=lambda value: "" if value is None else number_text(value),
        path=lambda text: quote(text, safe=""),
        borrowed=borrowed_note,
        held=held_note,
        rendered=render,
        markdown=render_markdown,
        numbered=numbered,
    )
    return shared
