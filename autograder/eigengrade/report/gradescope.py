"""Gradescope's results.json."""

from collections.abc import Callable
from html import escape
from typing import Any

from eigengrade.results import GRADER_FAULT, Case, Outline, Question, Result, WrittenAnswer

MAX_OUTPUT = 50_000  # Gradescope cuts the middle out of longer fields
MAX_WITH_PICTURES = 95_000


def results_json(result: Result, outline: Outline | None) -> dict[str, Any]:
    """`outline` is None only after a fault so early that the zip could not be read."""
    rows = []
    if outline and result.total is not None:
        if outline.show_public:
            rows += [_public_row(q) for q in result.questions if q.blank or any(not c.hidden for c in q.cases)]
        rows += [_scored_row(question, outline.hidden_visibility) for question in result.questions]
        rows += map(_written_row, result.answers)
    if result.detail:
        rows.append(_row("Grader fault (for staff)", result.detail, visibility="hidden", status="failed"))
    return {
        "score": result.total or 0,  # Gradescope demands a number; extra_data says whether it was earned
        "output": "\n\n".join([result.summary, *result.notes])[:MAX_OUTPUT],
        "output_format": "text",  # the default would render a student's text as HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "after_published" if outline and outline.show_stdout else "hidden",
        "extra_data": {"status": result.status, "grader_fault": result.status == GRADER_FAULT},
        "tests": rows,
    }


def borrowed_note(cases: list[Case]) -> str:
    names = ", ".join(sorted({name for case in cases for name in case.borrowed}))
    return names and (
        f"This answer uses your {names}, which is not right yet. It was graded again with a correct "
        f"{names} in its place, so that mistake costs you only once."
    )


def held_note(cause: str) -> str:
    return cause and f"This score is held until staff settle it, because {cause}."


def _public_row(question: Question) -> dict[str, Any]:
    """Students read this at once, so it shows nothing of a run that had the solution's answers in it."""
    cases = [case for case in question.cases if not case.hidden]
    passed = all(case.passed_unaided for case in cases) and not question.blank
    if names := ", ".join(question.relies_on):
        advice = f"This answer uses your {names}, which fails its own tests. Fix that first: it costs you only once."
    else:
        advice = "" if question.passes_public else _hint(question)
    text = _describe([advice], cases, lambda case: case.passed_unaided) or f"{question.name} is still blank."
    return _row(f"{question.name}: public tests", text, status="passed" if passed else "failed")


def _scored_row(question: Question, visibility: str) -> dict[str, Any]:
    advice = [held_note(question.held), _hint(question), borrowed_note(question.cases)]
    scores = {"score": round(question.score, 5), "max_score": round(question.possible, 5)}
    return _row(question.name, _describe(advice, question.cases, lambda case: case.passed), visibility, **scores)


def _written_row(answer: WrittenAnswer) -> dict[str, Any]:
    name, text = f"Written: {answer.name} (marked by staff)", answer.text or "No answer was found."
    pictures = [part.content for part in answer.shown if part.kind == "image"]
    pictures += [image for part in answer.shown for image in part.images.values()]
    if not pictures:
        return _row(name, text)
    output = f"<pre>{escape(text)}</pre>"
    for picture in (f'<img src="{escape(picture)}">' for picture in pictures):
        fits = len(output) + len(picture) < MAX_WITH_PICTURES
        output += picture if fits else "<p>A picture is too large for this page. It is in the notebook.</p>"
    return {"name": name, "output": output, "output_format": "html", "visibility": "visible"}


def _hint(question: Question) -> str:
    return question.hint and f"Hint: {question.hint}"


def _describe(advice: list[str], cases: list[Case], passed: Callable[[Case], bool]) -> str:
    lines, said = list(advice), set()
    for case in cases:
        lines.append(f"{'Passed' if passed(case) else 'FAILED'}: {case.name}")
        if case.message not in said and not (case.borrowed and passed(case)):
            lines += [f"    {line}" for line in case.message.splitlines()]
            said.add(case.message)
    return "\n".join(filter(None, lines))


def _row(name: str, output: str, visibility: str = "visible", **more: Any) -> dict[str, Any]:
    return {"name": name, "output": output[:MAX_OUTPUT], "visibility": visibility, **more}
