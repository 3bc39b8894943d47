"""Grading the solution, the blank handout and the known mistakes before anything is released."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from eigengrade.checks.diagnosis import Symptoms, distinctive_part
from eigengrade.files import write_tree
from eigengrade.intake.work import Work
from eigengrade.judge.attempts import BrokenTest, allowance_for, attempt
from eigengrade.judge.judge import Judge, open_judge
from eigengrade.judge.pool import all_cores, in_forks
from eigengrade.judge.submission import can_run_short
from eigengrade.program.scripts import whole_script
from eigengrade.release.problems import Level, Problem
from eigengrade.release.release import Release
from eigengrade.release.variants import Variant, with_variant
from eigengrade.suite.test_files import Test

Failures = dict[str, tuple[int, str]]  # by question: its first failed case, and why


@contextmanager
def judge_of(release: Release, confined: bool) -> Iterator[Judge]:
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch), release.grading_files())
        with open_judge(Path(scratch), confined=confined) as judge:
            yield judge


def place_format_1_tests(release: Release, confined: bool) -> tuple[Release, list[Problem]]:
    """Courses of format 1 do not say which tests need more than plain values, so the solution has to show it."""
    specs = release.manifest.questions
    if release.source.settings.format > 1 or not any(spec.in_judge for spec in specs.values()):
        return release, []
    with judge_of(release, confined) as judge:
        in_judge = {name: failure for name, failure in _failures(judge).items() if specs[name].in_judge}
    if not in_judge:
        return release, []
    with judge_of(release.with_specs("in_judge", dict.fromkeys(in_judge, False)), confined) as judge:
        moved = in_judge.keys() - _failures(judge).keys()
    problems = [
        _at_case(
            release, name, index, f"this test runs inside the sandbox, as it fails in the judge.\n{why}", Level.WARNING
        )
        for name, (index, why) in in_judge.items()
        if name in moved
    ]
    return release.with_specs("in_judge", dict.fromkeys(moved, False)), problems


def solution_passes(release: Release, judge: Judge) -> list[Problem]:
    return [
        _at_case(release, question, index, f"the solution fails this test. Correct the solution or the test.\n{why}")
        for question, (index, why) in _failures(judge).items()
    ]


def whole_solution_fits(release: Release, judge: Judge) -> list[Problem]:
    """Any student may need a whole run, so the limits have to allow one."""
    advice = "Make it lighter, or raise the limit under [limits] in assignment.toml."
    findings = judge.examine(judge.autograder.solution, shortcuts=False)
    # Courses of format 1 never ran their demonstrations while grading.
    level = Level.WARNING if release.source.settings.format == 1 else Level.ERROR
    problems = [
        release.source.master.problem(f"the solution does not fit the limits: {text} {advice}", level=level)
        for text in findings.limits
    ]
    for name, finding in findings.questions.items():
        for index in finding.failed[:1]:
            text = f"the solution fails this test when the whole notebook runs.\n{finding.failures[index]}"
            problems.append(_at_case(release, name, index, text, level))
    return problems


def blank_fails(release: Release, judge: Judge) -> list[Problem]:
    problems = []
    questions = judge.grade(Work("the handout", release.manifest.handout, {})).questions
    for test, question in zip(judge.autograder.tests, questions, strict=True):
        if question.score > 0:
            index = next((i for i, case in enumerate(question.cases) if case.passed and case.points), 0)
            text = (
                f"the blank handout passes this test, and scores {question.score:g} on the question. "
                "Mark the solution with `# SOLUTION`, make the test stricter, or give it no points."
            )
            problems.append(_at_case(release, test.check_name, index, text, Level.STRICT))
    return problems


def cases_passed_by_earlier_answers(judge: Judge) -> dict[str, list[int]]:
    """Those that pass before the question's own cells have run. Borrowing the earlier answers must not earn them."""
    autograder, tests = judge.autograder, judge.autograder.tests
    passed = {
        test.check_name: [i for i, case in enumerate(test.cases) if not test.names_read(case) & set(test.spec.own)]
        for test in tests
        if test.spec.in_judge
    }
    later = {f"before {test.check_name}": test for test in tests[1:] if not can_run_short(test)}
    if not later or not autograder.manifest.carry_forward:
        return passed
    cells = [replace(cell, checks=[]) for cell in autograder.manifest.solution]
    for name, test in later.items():
        first = next((i for i, cell in enumerate(cells) if cell.place in test.spec.cells), len(cells))
        cells[max(first - 1, 0)].checks.append(name)
    with autograder.test_environment(), judge.submission(autograder.solution) as submission:
        script = whole_script(cells, autograder.seeding)
        run = submission.start(script, submission.time, secret_files=autograder.inside_files)
        for test in filter(None, map(later.get, run.checks())):
            found = attempt(test, run, range(len(test.cases)), allowance_for(test, run))
            passed[test.check_name] = [index for index, failure in found.failures.items() if not failure]
    return passed


def symptoms_of_mistakes(release: Release, judge: Judge) -> dict[str, list[dict[str, Any]]]:
    def test_of(mistake: Variant) -> Test:
        return next(test for test in judge.autograder.tests if mistake.answer in test.spec.own)

    def symptoms(mistake: Variant) -> Symptoms:
        work = Work(
            mistake.name,
            with_variant(release.manifest.solution, mistake, test_of(mistake).spec.cells),
            release.source.own,
        )
        return judge.examine(work, only=[test_of(mistake)], public_only=True).questions[test_of(mistake).name].symptoms

    mistakes, listed = release.mistakes, defaultdict(list)
    found = dict(in_forks(symptoms, zip(mistakes, mistakes, strict=True), all_cores(), judge.autograder.state))
    for mistake in mistakes:
        others = [
            found[other] or [] for other in mistakes if other.answer == mistake.answer and other.hint != mistake.hint
        ]
        if mistake.hint and any(own := found[mistake] or []):
            entry = {"name": mistake.label, "hint": mistake.hint, "symptoms": distinctive_part(own, others)}
            listed[test_of(mistake).check_name].append(entry)
    return listed


def _failures(judge: Judge) -> Failures:
    """A broken test ends the grading, so it is left out and the others are tried again."""
    failures: Failures = {}
    while tests := [test for test in judge.autograder.tests if test.check_name not in failures]:
        try:
            findings = judge.examine(judge.autograder.solution, only=tests)
        except BrokenTest as broken:
            failures[broken.question] = broken.index, broken.cause
            continue
        for test in tests:
            finding = findings.questions[test.name]
            if failed := sorted(index for index, failure in finding.failures.items() if failure):
                notes = [note for note in findings.notes if "did not need" not in note]
                failures[test.check_name] = failed[0], "\n".join([str(finding.failures[failed[0]]), *notes])
        break
    return failures


def _at_case(release: Release, question: str, index: int, text: str, level: Level = Level.ERROR) -> Problem:
    return release.source.master.problem(text, question, release.source.cases(question)[index].number, level)
