"""A mistake costs once: the notebook is replayed, and the solution's values replace those of wrong answers.

This puts some of the solution beside the student's code. So it comes last, it never has the network, and nothing of
it is shown but which cases passed and which listed hint fits.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from eigengrade.boundary import messages as m
from eigengrade.judge.attempts import allowance_for, attempt
from eigengrade.judge.findings import Finding
from eigengrade.judge.submission import Submission
from eigengrade.program.cells import Cell
from eigengrade.program.scripts import Script
from eigengrade.program.short_run import is_self_contained
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.run import Run

_MARK = "carry "  # keeps our checks apart from the notebook's own

Questions = dict[str, Finding]


def wrong_answers_used(submission: Submission, test: Test, questions: Questions) -> list[str]:
    tests = submission.autograder.tests
    wrong = [name for t in tests[: tests.index(test)] if questions[t.name].failed for name in t.spec.own]
    used = {*submission.program.may_use(test.names, wrong), *set(test.names) - set(test.spec.own)} if wrong else set()
    return [name for name in dict.fromkeys(wrong) if name in used]


def carry_forward(submission: Submission, tests: list[Test], questions: Questions) -> None:
    def owed(test: Test) -> bool:
        finding = questions[test.name]
        return not finding.is_blank and bool(set(finding.failed) - set(test.spec.not_carried))

    tests = tests if submission.autograder.manifest.carry_forward else []
    used = {test: names for test in filter(owed, tests) if (names := wrong_answers_used(submission, test, questions))}
    lent = {name for names in used.values() for name in names}
    lenders = [test for test in submission.autograder.tests if lent & set(test.spec.own)]
    if used and all(map(submission.can_run_short, [*used, *lenders])):
        run = _start(submission, submission.short_script, tests)
        run.finish()
        run.change(m.UseLastDefinitions())
        _replay(submission, run, submission.autograder.tests, used, lenders, questions)
        used = {t: names for t, names in used.items() if owed(t) and not is_self_contained(submission.program, t.names)}
    if used:
        cells = _with_checks(submission, [*used, *lenders])
        run = _start(submission, submission.whole_script(_broken(submission), cells), tests)
        _replay(submission, run, _as_checked(submission, run), used, lenders, questions)


def _replay(
    submission: Submission,
    run: Run,
    order: Iterable[Test],
    used: dict[Test, list[str]],
    lenders: list[Test],
    questions: Questions,
) -> None:
    tests, lent_up_to = submission.autograder.tests, -1
    borrowed: list[str] = []
    sent: set[int] = set()
    waiting = set(used)
    for test in order:
        finding = questions[test.name]
        # Never once its own solution, or a later one, is in the sandbox.
        if borrowed and test in used and finding.failed and tests.index(test) > lent_up_to:
            again = attempt(test, run, sorted(finding.failures), allowance_for(test, run))
            names = [name for name in used[test] if name in borrowed] or borrowed
            passed = [i for i in finding.failed if not again.failures[i] and i not in test.spec.not_carried]
            finding.borrowed |= dict.fromkeys(passed, names)
            if finding.relies_on:
                finding.symptoms = [f.symptom if (f := again.failures[i]) else None for i in test.indexes(hidden=False)]
        if not (finding.failed and test.spec.functions):  # a function has another try at the end
            waiting.discard(test)
        if not waiting:
            break
        if test in lenders and finding.failed:
            statements = submission.autograder.solution_up_to(test)
            run.change(m.Borrow([source for key, source in statements.items() if key not in sent], test.spec.own))
            sent |= statements.keys()
            borrowed, lent_up_to = [*borrowed, *test.spec.own], max(lent_up_to, tests.index(test))
    run.close()


def _start(submission: Submission, script: Script, tests: list[Test]) -> Run:
    allow = [allowance for allowance in submission.limits.allow if allowance != "network"]
    limits = replace(submission.limits, allow=allow, memory_mb=submission.limits.memory_mb * (1 + script.whole))
    secret = {} if tests[0].spec.in_judge else submission.autograder.inside_files
    time = submission.time.optional()
    return submission.start(script, time, remember_fatal=False, limits=limits, secret_files=secret)


def _as_checked(submission: Submission, run: Run) -> Iterator[Test]:
    by_name = {f"{_MARK}{test.check_name}": test for test in submission.autograder.tests}
    yield from (by_name.pop(question) for question in run.checks() if question in by_name)
    run.change(m.UseLastDefinitions())
    yield from (test for test in submission.autograder.tests if test.spec.functions)


def _with_checks(submission: Submission, tests: list[Test]) -> list[Cell]:
    """Each question is checked once."""
    settled_at = {test: _settled_at(submission, test) for test in submission.autograder.tests if test in tests}
    return [
        replace(cell, checks=[_MARK + test.check_name for test, at in settled_at.items() if at == index])
        for index, cell in enumerate(submission.program.cells)
    ]


def _settled_at(submission: Submission, test: Test) -> int:
    """The cell of its last check, or else of its last change, before another question's answer can use it."""
    cells, statements = submission.program.cells, submission.program.statements
    index = {cell.place: number for number, cell in enumerate(cells)}
    own = set(test.spec.own or test.names[:1])
    others = {name for other in submission.autograder.tests for name in other.spec.own} - own
    checks = {index[s.place] for s in statements if test.check_name in s.checks}
    checks |= {index[cell.place] for cell in cells if test.check_name in cell.checks}
    end = max(checks, default=len(cells) - 1)
    answer = max((index[s.place] for s in statements if s.binds & own and index[s.place] <= end), default=end)
    following = min(
        (index[s.place] for s in statements if s.binds & others and index[s.place] > answer), default=end + 1
    )
    stops = [at for at in checks or {answer, *(index[s.place] for s in statements if s.alters & own)} if at >= answer]
    return max((at for at in stops if at < following), default=min(stops))


def _broken(submission: Submission) -> list[str]:
    return [statement.place for statement in submission.program.statements if statement.error]
