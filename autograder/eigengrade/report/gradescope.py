"""Gradescope's results.json."""

from typing import Any

from eigengrade.results import GRADED, GRADER_FAULT, Case, Outline, Question, Result

MAX_OUTPUT = 50_000  # Gradescope cuts the middle out of longer fields


def results_json(result: Result, outline: Outline | None) -> dict[str, Any]:
    """`outline` is None only after a fault so early that the zip could not be read."""
    rows = []
    if outline and result.status == GRADED:
        if outline.show_public:
            rows += [_public_row(q) for q in result.questions if q.blank or any(not c.hidden for c in q.cases)]
        rows += [_scored_row(question, outline.hidden_visibility) for question in result.questions]
        rows += [
            _row(f"Written: {answer.name} (marked by staff)", answer.text or "No answer was found.")
            for answer in result.answers
        ]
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
        f"This answer calls your {names}, which is not right yet. It was graded again with a correct "
        f"{names} in its place, so that mistake costs you only once."
    )


def _public_row(question: Question) -> dict[str, Any]:
    cases = [case for case in question.cases if not case.hidden]
    passed = all(case.passed for case in cases) and not question.blank
    text = _describe(question, cases) or f"{question.name} is still blank."
    return _row(f"{question.name}: public tests", text, status="passed" if passed else "failed")


def _scored_row(question: Question, visibility: str) -> dict[str, Any]:
    scores = {"score": round(question.score, 5), "max_score": round(question.possible, 5)}
    return _row(question.name, _describe(question, question.cases), visibility=visibility, **scores)


def _describe(question: Question, cases: list[Case]) -> str:
    lines = [question.hint and f"Hint: {question.hint}", borrowed_note(cases)]
    said = set()
    for case in cases:
        lines.append(f"{'Passed' if case.passed else 'FAILED'}: {case.name}")
        if case.message not in said:
            lines += [f"    {line}" for line in case.message.splitlines()]
            said.add(case.message)
    return "\n".join(filter(None, lines))


def _row(name: str, output: str, visibility: str = "visible", **more: Any) -> dict[str, Any]:
    return {"name": name, "output": output[:MAX_OUTPUT], "visibility": visibility, **more}
