"""Putting a submission through an assignment's cases. Nothing hidden has a part in what is said of the public ones."""

from collections.abc import Iterable

from eigengrade.checks.diagnosis import general_hint
from eigengrade.judge import carrying, causes, notes
from eigengrade.judge.attempts import Attempt
from eigengrade.judge.findings import Finding, Findings
from eigengrade.judge.rounds import Rounds, best
from eigengrade.judge.submission import Submission
from eigengrade.suite.test_files import Test


def examine(submission: Submission, tests: list[Test], public_only: bool, shortcuts: bool, together: bool) -> Findings:
    rounds = Rounds(submission, tests, shortcuts)
    questions = {test.name: Finding() for test in submission.autograder.tests}

    if shortcuts and together and not public_only:
        rounds.run_together()
    public = rounds.run(tests, hidden=False)
    for test, attempts in public.items():
        _record(submission, questions[test.name], attempts)
    for test in tests:
        finding = questions[test.name]
        finding.denied_in_public = bool(finding.denied)
        finding.relies_on = carrying.wrong_answers_used(submission, test, questions) if finding.failed else []
        finding.passes_public = not finding.failed
        if finding.failed and not finding.relies_on:  # or a hint would blame this answer for an earlier one
            _note_symptoms(finding, best(public[test]))
        _read_answer(submission, test, finding)
    findings = Findings(questions, notes.about(submission, rounds.runs), notes.limits_met(rounds.runs))
    if public_only:
        return findings

    hidden: dict[Test, Attempt] = {}
    # Apart, since inside tests get the secret files and leave their code in the sandbox.
    for group in by_place(tests):
        for test, attempts in rounds.run(group, hidden=True).items():
            _record(submission, questions[test.name], attempts)
            _read_answer(submission, test, questions[test.name])
            hidden[test] = best(attempts)
    for test, found in hidden.items():
        finding = questions[test.name]
        if finding.passes_public and finding.failed and not carrying.wrong_answers_used(submission, test, questions):
            _note_symptoms(finding, found)
    rounds.close()
    for group in by_place(tests):
        carrying.carry_forward(submission, group, questions)
    return findings


def by_place(tests: Iterable[Test]) -> list[list[Test]]:
    return [[test for test in tests if test.spec.in_judge == in_judge] for in_judge in (True, False)]


def _record(submission: Submission, finding: Finding, attempts: list[Attempt]) -> None:
    chosen = best(attempts)
    finding.failures |= chosen.failures
    if not chosen.passed:
        finding.denied = finding.denied or causes.denial_behind(submission, attempts)
        finding.trouble = finding.trouble or causes.trouble_behind(submission, attempts)
        finding.stopped |= any(found.met_a_limit for found in attempts)


def _note_symptoms(finding: Finding, found: Attempt) -> None:
    finding.symptoms = [failure.symptom if failure else None for failure in found.failures.values()]
    finding.observed = general_hint(found.outcomes)


def _read_answer(submission: Submission, test: Test, finding: Finding) -> None:
    program, own = submission.program, test.spec.own[:1] or test.names * (len(test.names) == 1)
    binders = (s for name in test.spec.own or test.names for s in program.binders(name) if s.kind != "import")
    finding.cells = list(dict.fromkeys(statement.place for statement in binders))[-5:]
    is_wrong = bool(finding.failed or not finding.failures)
    finding.unanswered = "".join(map(program.why_unanswered, own)) if is_wrong else ""
    finding.is_blank = bool(finding.unanswered) and all(map(program.is_blank, own))
