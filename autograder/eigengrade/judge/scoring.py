"""From verdicts to a result: Otter's points, and our words."""

from typing import Any

from eigengrade.checks.cases import title
from eigengrade.checks.diagnosis import Symptoms, diagnose
from eigengrade.intake.work import Work
from eigengrade.intake.written import find_answers, marked_answers
from eigengrade.judge.examination import Examination, Verdict
from eigengrade.results import GRADED, Case, Code, Question, Result
from eigengrade.suite import otter_rules
from eigengrade.suite.autograder import Autograder
from eigengrade.suite.test_files import Test

MAX_NOTES = 10
MAX_MESSAGE = 3_000
MAX_CELL = 20_000


def examine(autograder: Autograder, examination: Examination, work: Work) -> Result:
    examination.run_public()
    notes = _notes(examination)  # now, before hidden inputs could find their way into one
    unanswered = {test.name: _why_unanswered(test, examination) for test in autograder.tests}
    examination.run_hidden()

    questions = [_question(test, examination, unanswered[test.name]) for test in autograder.tests]
    manifest = autograder.manifest
    given = {cell.source for cell in manifest.handout}
    return Result(
        GRADED,
        _summary(work, questions),
        round(otter_rules.gradescope_view([test.file for test in autograder.tests], autograder.config)["score"], 5),
        questions,
        find_answers(work.cells, manifest.written, manifest.handout) if manifest.name else marked_answers(work.cells),
        notes,
        [
            Code(cell.place, cell.source[:MAX_CELL])
            for cell in work.cells
            if cell.source.strip() and cell.source not in given and (cell.is_code or given)
        ],
        examination.stopped,
    )


def public_symptoms(test: Test, examination: Examination) -> Symptoms:
    verdicts = examination.verdicts[test.name]
    failures = [verdicts[index].failure for index, case in enumerate(test.cases) if not case.hidden]
    return [failure.symptom if failure else None for failure in failures]


def _question(test: Test, examination: Examination, unanswered: str) -> Question:
    verdicts = examination.verdicts[test.name]
    cases = [_case(case, verdicts[index], unanswered) for index, case in enumerate(test.cases)]
    mistake = None if unanswered else diagnose(public_symptoms(test, examination), test.spec.mistakes)
    return Question(
        test.name,
        otter_rules.score(test.file, [case.passed for case in cases]),
        float(test.file.possible),
        cases,
        blank=unanswered.endswith("is still blank."),
        mistake=mistake["name"] if mistake else "",
        hint=mistake["hint"] if mistake else "",
    )


def _case(case: Any, verdict: Verdict, unanswered: str) -> Case:
    if verdict.failure:
        lines = [case.failure_message, unanswered or str(verdict.failure)[:MAX_MESSAGE]]
    else:
        lines = [case.success_message]
    message = "\n".join(filter(None, lines)).encode(errors="replace").decode()
    return Case(title(case), bool(case.hidden), float(case.points), not verdict.failure, message, verdict.borrowed)


def _why_unanswered(test: Test, examination: Examination) -> str:
    """A cause in the notebook's text says more than how each case failed."""
    verdicts = examination.verdicts[test.name].values()
    if verdicts and not any(verdict.failure for verdict in verdicts):
        return ""
    return next(filter(None, map(examination.notebook.plan.why_unanswered, test.spec.answers[:1])), "")


def _notes(examination: Examination) -> list[str]:
    notes = [f"Note: {problem}".encode(errors="replace").decode() for problem in examination.notebook.problems.values()]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"Note: {len(notes) - MAX_NOTES} more statements failed."]
    return notes


def _summary(work: Work, questions: list[Question]) -> str:
    found = f"Found {work.name}."
    if blank := [question.name for question in questions if question.blank]:
        found += f" Still blank: {', '.join(blank)}."
    public = {q.name: [case.passed for case in q.cases if not case.hidden] for q in questions if not q.blank}
    if failing := [name for name, passed in public.items() if not all(passed)]:
        return f"{found} Public tests fail for: {', '.join(failing)}."
    return f"{found} All public tests pass." if not blank and any(public.values()) else found
