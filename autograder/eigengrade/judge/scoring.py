"""From findings to a result: Otter's points, and our words. Nothing here runs or changes anything."""

from typing import Any

from eigengrade.checks.cases import title
from eigengrade.checks.diagnosis import listed_mistake
from eigengrade.intake.parts import parts_of
from eigengrade.intake.work import Work
from eigengrade.intake.written import find_answers, marked_answers
from eigengrade.judge.findings import Finding, Findings
from eigengrade.otter_adapter import grading
from eigengrade.results import GRADED, HELD, Case, Code, Question, Result, digest
from eigengrade.suite.autograder import Autograder
from eigengrade.suite.test_files import Test

MAX_MESSAGE = 3_000
MAX_CELL = 20_000


def score(autograder: Autograder, work: Work, findings: Findings) -> Result:
    questions = [score_question(test, findings.questions[test.name]) for test in autograder.tests]
    losing = [findings.questions[question.name] for question in questions if question.lost_marks]
    manifest = autograder.manifest
    given = {cell.source for cell in manifest.handout}
    return Result(
        HELD if any(question.held for question in questions) else GRADED,
        _summary(work, questions, findings),
        autograder.outline.total(sum(q.score for q in questions), sum(autograder.outline.questions.values())),
        questions,
        marked_answers(work.cells, work.files)
        if manifest.is_plain
        else find_answers(work.cells, work.files, manifest.written, manifest.handout),
        findings.notes,
        [
            Code(cell.place, cell.source[:MAX_CELL])
            for cell in work.cells
            if cell.source.strip() and cell.source not in given and (cell.is_code or given)
        ],
        any(finding.stopped for finding in losing),
        notebook=[(cell.place, parts) for cell in work.cells if (parts := parts_of(cell, work.files))],
    )


def score_question(test: Test, finding: Finding) -> Question:
    cases = [_case(case, index, finding) for index, case in enumerate(test.cases)]
    listed = [mistake for mistake in test.spec.mistakes if mistake.get("hidden", False) == finding.passes_public]
    mistake = listed_mistake(finding.symptoms, listed) or {"name": "", "hint": _text(finding.observed[:MAX_MESSAGE])}
    if finding.unanswered:
        mistake = {"name": "", "hint": ""}
    question = Question(
        test.name,
        grading.score(test.file, [case.passed for case in cases]),
        float(test.file.possible),
        cases,
        blank=finding.is_blank,
        mistake=mistake["name"],
        hint=mistake["hint"],
        relies_on=finding.relies_on,
        behaviour=_behaviour(finding, mistake["name"]),
        cells=finding.cells,
    )
    if question.lost_marks and not finding.is_blank:
        question.held, question.trouble = _text(finding.denied), _text(finding.trouble)
    return question


def _behaviour(finding: Finding, mistake: str) -> str:
    """Which cases fail, and how. Numbers count to a few digits, unless they are random or the mistake is listed."""

    def how(symptom: dict[str, Any]) -> object:
        values = symptom.get("values", [])
        is_exact = symptom.get("slack", 0) <= 1e-3 * (scale := max(map(abs, values), default=0)) > 0
        numbers = [round(value / scale, 3) + 0.0 for value in values] + [f"{scale:.3g}"] if is_exact else []
        return symptom["kind"], symptom.get("text"), numbers or symptom.get("answer")

    symptoms = [how(failure.symptom) for index in finding.failed if (failure := finding.failures[index])]
    ways = [] if mistake or finding.is_blank else symptoms
    return (
        digest(repr((sorted(finding.failed), finding.is_blank, mistake, ways, finding.denied)))
        if finding.failed
        else ""
    )


def _case(case: Any, index: int, finding: Finding) -> Case:
    if failure := finding.failures[index]:
        lines = [case.failure_message, finding.unanswered or str(failure)[:MAX_MESSAGE]]
    else:
        lines = [case.success_message]
    passed, message = index not in finding.failed, _text("\n".join(filter(None, lines)))
    return Case(title(case), bool(case.hidden), float(case.points), passed, message, finding.borrowed.get(index, []))


def _summary(work: Work, questions: list[Question], findings: Findings) -> str:
    """Only from what the public cases showed."""
    sentences = [f"Found {work.name}."]
    if blank := [question.name for question in questions if question.blank]:
        sentences.append(f"Still blank: {', '.join(blank)}.")
    public = {q.name: [case.passed_unaided for case in q.cases if not case.hidden] for q in questions if not q.blank}
    if failing := [name for name, passed in public.items() if not all(passed)]:
        sentences.append(f"Public tests fail for: {', '.join(failing)}.")
    elif not blank and any(public.values()):
        sentences.append("All public tests pass.")
    denied = (found.denied for found in findings.questions.values() if found.denied_in_public and not found.is_blank)
    if cause := next(denied, ""):
        sentences.append(
            f"This may not be your mistake: {cause}. Any marks that it costs are held for staff to settle."
        )
    return _text(" ".join(sentences))


def _text(text: str) -> str:
    return text.encode(errors="replace").decode()
