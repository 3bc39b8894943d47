"""Grading the solution and the blank handout before anything is released."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from eigengrade.files import write_tree
from eigengrade.intake.work import Work
from eigengrade.judge.attempts import BrokenTest, allowance_for, attempt
from eigengrade.judge.findings import Findings
from eigengrade.judge.judge import Judge, open_judge
from eigengrade.judge.submission import is_about_functions
from eigengrade.program.cells import Cell
from eigengrade.program.scripts import whole_script
from eigengrade.release.advice import advice_for, advice_for_broken_test
from eigengrade.release.problems import Level, Problem
from eigengrade.release.release import Release


class Failed(NamedTuple):
    question: str
    case: int
    why: str
    otter_allows: bool = False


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
        in_judge = [failed for failed in _failures(judge) if specs[failed.question].in_judge]
    if not in_judge:
        return release, []
    with judge_of(release.with_specs("in_judge", {failed.question: False for failed in in_judge}), confined) as judge:
        still_failing = {failed.question for failed in _failures(judge)}
    moved = [failed for failed in in_judge if failed.question not in still_failing]
    text = "this test runs inside the sandbox, because it fails in the judge."
    problems = [_at_case(release, f.question, f.case, f"{text}\n{f.why}", Level.WARNING) for f in moved]
    return release.with_specs("in_judge", {failed.question: False for failed in moved}), problems


def solution_passes(release: Release, judge: Judge) -> list[Problem]:
    problems = []
    for failed in _failures(judge):
        text = f"the solution fails this test.\n{failed.why}"
        problems.append(_at_case(release, failed.question, failed.case, text, _level(release, failed.otter_allows)))
    return problems


def _level(release: Release, otter_allows: bool) -> Level:
    """A failing solution is only advice where `otter assign` would build all the same."""
    return Level.STRICT if otter_allows or not release.source.views.config.run_tests else Level.ERROR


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
        for index in finding.failed[:1] if release.manifest.questions[name].in_judge else ():  # the rest ran whole
            text = f"the solution fails this test when the whole notebook runs.\n{finding.failures[index]}"
            problems.append(_at_case(release, name, index, text, level))
    return problems + _needing_hidden_cases(release, judge, findings)


def _needing_hidden_cases(release: Release, judge: Judge, apart: Findings) -> list[Problem]:
    """Otter runs all cases together. In a student's notebook, and on Gradescope, the public ones run alone."""
    failing = [test for test in judge.autograder.tests if apart.questions[test.name].failed and not test.spec.in_judge]
    together = judge.examine(judge.autograder.solution).questions if failing and not apart.limits else apart.questions
    text = (
        "the solution passes this test only after a hidden test has run, so right answers would fail it. "
        "Have the hidden test work on a copy, or move its set-up into this one."
    )
    problems = []
    for test in failing:
        if lost := set(apart.questions[test.name].failed) - set(together[test.name].failed):
            level = _level(release, otter_allows=not any(test.cases[index].points for index in lost))
            problems.append(_at_case(release, test.check_name, min(lost), text, level))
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
    """Those that a blank passes after right earlier answers. Borrowing the earlier answers must not earn them."""
    autograder, tests = judge.autograder, judge.autograder.tests
    passed = {
        test.check_name: [i for i, case in enumerate(test.cases) if not test.names_read(case) & set(test.spec.own)]
        for test in tests
        if test.spec.in_judge
    }
    later = {f"blank {test.check_name}": test for test in tests[1:] if not is_about_functions(test)}
    if not later or not autograder.manifest.carry_forward:
        return passed
    cells, solution = list[Cell](), [replace(cell, checks=[]) for cell in autograder.manifest.solution]
    for cell in solution:
        for name, test in later.items():
            if [cell.place] == test.spec.cells[:1]:
                blank = [
                    replace(stub, checks=[]) for stub in autograder.manifest.handout if stub.place in test.spec.cells
                ]
                cells += [Cell("a copy", "_kept = dict(globals())"), *blank, Cell("the check", "", checks=[name])]
                cells.append(Cell("the copy", "globals().update(_kept)"))
        cells.append(cell)
    with autograder.test_environment(), judge.submission(autograder.solution) as submission:
        script = whole_script(cells, autograder.seeding)
        run = submission.start(script, submission.time, secret_files=autograder.inside_files)
        for test in filter(None, map(later.get, run.checks())):
            found = attempt(test, run, range(len(test.cases)), allowance_for(test, run))
            passed[test.check_name] = [index for index, failure in found.failures.items() if not failure]
    return passed


def _failures(judge: Judge) -> list[Failed]:
    """Each question's first. A broken test ends the grading, so it is left out and the others are tried again."""
    failures: list[Failed] = []
    while tests := [test for test in judge.autograder.tests if test.check_name not in (f.question for f in failures)]:
        try:
            findings = judge.examine(judge.autograder.solution, only=tests)
        except BrokenTest as broken:
            failures.append(
                Failed(broken.question, broken.index, f"{broken.cause}\n{advice_for_broken_test(broken.cause)}")
            )
            continue
        notes = [note for note in findings.notes if "did not need" not in note]
        for test in tests:
            finding = findings.questions[test.name]
            failed = {index: failure for index, failure in sorted(finding.failures.items()) if failure}
            for index, failure in list(failed.items())[:1]:
                advice = f"It may be because {finding.denied}." if finding.denied else advice_for(test, index, failure)
                otter_allows = bool(finding.denied) or not any(test.cases[i].points for i in failed)
                failures.append(
                    Failed(test.check_name, index, "\n".join([str(failure), *notes[:3], advice]), otter_allows)
                )
        break
    return failures


def _at_case(release: Release, question: str, index: int, text: str, level: Level = Level.ERROR) -> Problem:
    return release.source.master.problem(
        text, question, next((cell.number for cell in release.source.cases(question)[index:]), 0), level
    )
