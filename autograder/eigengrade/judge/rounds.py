"""Finding each question's best attempt at its public cases, or at its hidden ones.

The short run may award marks. A failure that it could have caused is settled by a whole run, which gives what Jupyter
gives. If that fails too, further whole runs forgive a few accidents.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.judge import notes
from eigengrade.judge.attempts import (
    OUT_OF_TIME,
    Allowance,
    Attempt,
    add_fingerprint,
    allowance_for,
    attempt,
    was_stopped,
)
from eigengrade.judge.submission import Submission
from eigengrade.program.scripts import cut_short
from eigengrade.program.short_run import is_self_contained
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget, Stopped
from eigengrade.supervisor.run import Run

MAX_CHECKS = 20  # of one question; after more, it is checked at the end
AFTER_A_HANG = 1 / 5  # of its time, for a question's further attempts

# A self-contained answer that raises any other exception may miss a file, or something else that a cell would make.
_DOUBTFUL = re.compile(
    r"not defined|raised (?!(Value|Type|Index|ZeroDivision|Assertion|NotImplemented|Memory|LinAlg|Axis)Error)"
)

Attempts = dict[Test, list[Attempt]]


def best(attempts: list[Attempt]) -> Attempt:
    """Of equals the later, which has had more of the notebook and so gives the truer message."""
    return max(reversed(attempts), key=lambda found: found.worth)


class Rounds:
    def __init__(self, submission: Submission, tests: list[Test], shortcuts: bool) -> None:
        self.runs: list[Run] = []
        self._submission, self._shortcuts = submission, shortcuts
        self._needing_whole = [test for test in tests if not submission.can_run_short(test)]
        self._short: Run | None = None
        self._in_short: dict[Test, Allowance] = {}
        self._public: Attempts = {}
        self._hung: set[Test] = set()
        self._together: Attempts = {}

    def run_together(self) -> None:
        """Make the hidden round's whole run first, with the public cases in it. Few notebooks then need another.

        It is dropped at the first limit that it meets, so that it never takes from the time of the plain path.
        """
        submission, tests = self._submission, self._needing_whole
        are_in_one_place = len({test.spec.in_judge for test in tests}) == 1
        if not are_in_one_place or not any(test.indexes(hidden=True) for test in tests):
            return
        time, secret = Budget(submission.limits.total_seconds / 2), self._secret_files(tests)
        run = submission.start(submission.whole_script(), time, remember_fatal=False, secret_files=secret)

        def attempt_all(test: Test) -> Attempt:
            found = attempt(test, run, range(len(test.cases)), allowance_for(test, run))
            if found.met_a_limit:
                raise Stopped
            return _with_fingerprint(found)

        with suppress(Stopped):
            made = self._attempt_whole(run, tests, attempt_all)
            if not run.met_a_limit:
                self._together = made
        run.close()

    def run(self, tests: list[Test], hidden: bool) -> Attempts:
        attempts: Attempts = {test: [] for test in tests if test.indexes(hidden)}
        for test in filter(self._submission.can_run_short, attempts if self._shortcuts else ()):
            attempts[test].append(self._attempt_short(test, hidden))
        pending = [test for test, made in attempts.items() if not made or not self._is_final(made[0])]
        for made in self._whole_attempts(pending, hidden) if pending else ():
            for test in pending:
                attempts[test] += made[test]
            pending[:] = [test for test in pending if self._deserves_more(best(attempts[test]), hidden)]
            if not pending:
                break
        self._public = self._public if hidden else attempts
        return attempts

    def close(self) -> None:
        for run in self.runs:
            run.close()

    def _attempt_short(self, test: Test, hidden: bool) -> Attempt:
        if not self._short:
            self._short = self._submission.start(self._submission.short_script, self._submission.time)
            self.runs.append(self._short)
            self._short.finish()
            self._short.change(m.UseLastDefinitions())
        if test not in self._in_short:
            self._in_short[test] = allowance_for(test, self._short)
        return _with_fingerprint(attempt(test, self._short, test.indexes(hidden), self._in_short[test]))

    def _is_final(self, short: Attempt) -> bool:
        if short.passed:
            return True
        if self._submission.autograder.seeding or any(map(_DOUBTFUL.match, short.kinds)):
            return False
        return is_self_contained(self._submission.program, short.test.names)

    def _whole_attempts(self, pending: list[Test], hidden: bool) -> Iterator[Attempts]:
        """As Jupyter runs it; then with the other versions of changed files; then going on after errors in a cell."""
        submission, secret = self._submission, self._secret_files(pending) if hidden else {}

        def is_hidden_here(test: Test) -> bool:
            return hidden and test.spec.in_judge == pending[0].spec.in_judge

        def in_a_new_run(split: list[str], optional: bool = True, **changes: Any) -> Attempts:
            time = submission.time.optional() if optional else submission.time
            run = submission.start(submission.whole_script(split), time, secret_files=secret, **changes)
            self.runs.append(run)
            # In Jupyter every check runs, and a later question may rely on what its cases did.
            tests = [test for test in submission.autograder.tests if test in pending or test in self._needing_whole]
            made = self._attempt_whole(run, tests, lambda test: self._attempt_here(test, run, is_hidden_here(test)))
            run.close()
            return made

        had_short_run = all(map(submission.can_run_short, pending))
        first = self._from_together(pending, hidden) or in_a_new_run([], optional=had_short_run)
        setbacks = first[pending[0]][0].run.setbacks
        yield first
        for own_files in submission.file_choices[1:]:
            yield in_a_new_run([], own_files=own_files)
        if split := cut_short(submission.work.cells, {s.place: s.line for s in setbacks if s.text}):
            yield in_a_new_run(split)

    def _from_together(self, tests: list[Test], hidden: bool) -> Attempts | None:
        """Hidden cases ran there, so the public round takes nothing from it but that all is well."""
        if not set(tests) <= self._together.keys():
            return None
        made = {test: [found.only(test.indexes(hidden)) for found in self._together[test]] for test in tests}
        run = made[tests[0]][0].run
        is_all_well = all(best(attempts).passed for attempts in made.values())
        if not hidden and (not is_all_well or notes.of_running(self._submission, run)):
            return None
        if run not in self.runs:
            self.runs.append(run)
        return made

    def _secret_files(self, tests: list[Test]) -> dict[str, Path]:
        return {} if tests[0].spec.in_judge else self._submission.autograder.inside_files

    def _attempt_whole(self, run: Run, tests: list[Test], attempt_now: Callable[[Test], Attempt]) -> Attempts:
        """A variable counts at its last check, as in Otter; a function at any, or as last defined."""
        by_name, checks = {test.check_name: test for test in tests}, Counter[Test]()
        made: Attempts = defaultdict(list)
        functions = list(filter(self._submission.asks_for_functions, tests))

        def put(test: Test) -> None:
            if test not in functions:
                made[test] = [attempt_now(test)]
            elif not any(found.passed for found in made[test]):
                made[test].append(attempt_now(test))

        for question in run.checks():
            if test := by_name.get(question):
                checks[test] += 1
                if checks[test] <= MAX_CHECKS:
                    put(test)
        for test in tests:
            if not 0 < checks[test] <= MAX_CHECKS:
                put(test)
        if failing := [test for test in functions if not best(made[test]).passed]:
            run.change(m.UseLastDefinitions())
            for test in failing:
                put(test)
        return made

    def _attempt_here(self, test: Test, run: Run, hidden: bool) -> Attempt:
        indexes = wanted = test.indexes(hidden)
        if hidden and test in self._needing_whole:  # a hidden case may build on what a public one did
            public = best(self._public[test]).failures if test in self._public else {}
            indexes = [index for index in range(len(test.cases)) if not was_stopped(public.get(index))]
        found = attempt(test, run, indexes, allowance_for(test, run, AFTER_A_HANG if test in self._hung else 1))
        if OUT_OF_TIME in found.kinds:
            self._hung.add(test)
        return _with_fingerprint(found.only(wanted))

    def _deserves_more(self, found: Attempt, hidden: bool) -> bool:
        """A variable that passed its public cases and is merely wrong gets no second guess at the hidden ones."""
        if found.passed:
            return False
        if not hidden or self._submission.asks_for_functions(found.test):
            return True
        failed_in_public = found.test in self._public and not self._public[found.test][0].passed
        return failed_in_public or any(kind.startswith(("raised", "not defined")) for kind in found.kinds)


def _with_fingerprint(found: Attempt) -> Attempt:
    if not found.passed and found.test.spec.own and not found.test.spec.functions:
        add_fingerprint(found)
    return found
