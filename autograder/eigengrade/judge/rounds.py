"""Finding each question's best attempt at its public cases, or at its hidden ones.

The short run may award marks. A failure that it could have caused is settled by a whole run, which gives what Jupyter
gives. If that fails too, further whole runs forgive a few accidents.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.judge.attempts import (
    OUT_OF_TIME,
    Allowance,
    Attempt,
    add_fingerprint,
    allowance_for,
    attempt,
    was_stopped,
)
from eigengrade.judge.submission import Submission, can_run_short
from eigengrade.program.scripts import cut_short
from eigengrade.program.short_run import is_self_contained
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.run import Run

MAX_CHECKS = 20  # of one question; after more, it is checked at the end
OPTIONAL_SHARE = 1 / 2  # of the time that is left, for a run that no question is sure to need
AFTER_A_HANG = 1 / 5  # of its time, for a question's further attempts

# A self-contained answer that raises any other exception may miss a file, or something else that a cell would make.
_DOUBTFUL = re.compile(
    r"not defined|raised (?!(Value|Type|Index|ZeroDivision|Assertion|NotImplemented|Recursion|Memory|LinAlg|Axis)Error)"
)

Attempts = dict[Test, list[Attempt]]


def best(attempts: list[Attempt]) -> Attempt:
    """Of equals the later, which has had more of the notebook and so gives the truer message."""
    return max(reversed(attempts), key=lambda found: found.worth)


class Rounds:
    def __init__(self, submission: Submission, shortcuts: bool) -> None:
        self.runs: list[Run] = []
        self._submission, self._shortcuts = submission, shortcuts
        self._short: Run | None = None
        self._in_short: dict[Test, Allowance] = {}
        self._public: Attempts = {}
        self._hung: set[Test] = set()

    def run(self, tests: list[Test], hidden: bool) -> Attempts:
        attempts: Attempts = {test: [] for test in tests if test.indexes(hidden)}
        for test in filter(can_run_short, attempts if self._shortcuts else ()):
            attempts[test].append(self._attempt_short(test, hidden))
        pending = [test for test, made in attempts.items() if not made or not self._is_final(made[0])]
        for run in self._whole_runs(pending, hidden) if pending else ():
            for test, made in self._attempt_whole(run, pending, hidden).items():
                attempts[test] += made
            run.close()
            if not (pending := [test for test in pending if self._deserves_more(best(attempts[test]), hidden)]):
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
        return attempt(test, self._short, test.indexes(hidden), self._in_short[test])

    def _is_final(self, short: Attempt) -> bool:
        if short.passed:
            return True
        if self._submission.autograder.seeding or any(map(_DOUBTFUL.match, short.kinds)):
            return False
        return is_self_contained(self._submission.program, short.test.names)

    def _whole_runs(self, tests: list[Test], hidden: bool) -> Iterator[Run]:
        """As Jupyter runs it; then with the other versions of changed files; then going on after errors in a cell."""
        submission, autograder = self._submission, self._submission.autograder
        secret = autograder.inside_files if hidden and not tests[0].spec.in_judge else {}

        def start(split: list[str], optional: bool = True, **changes: Any) -> Run:
            script = submission.whole_script(split)
            time = submission.time.part(share=OPTIONAL_SHARE) if optional else submission.time
            self.runs.append(submission.start(script, time, secret_files=secret, **changes))
            return self.runs[-1]

        yield (first := start([], optional=all(map(can_run_short, tests))))
        for own_files in submission.file_choices[1:]:
            yield start([], own_files=own_files)
        failed_at = {setback.place: setback.line for setback in first.setbacks if setback.text}
        if split := cut_short(submission.work.cells, failed_at):
            yield start(split)

    def _attempt_whole(self, run: Run, tests: list[Test], hidden: bool) -> Attempts:
        """A variable counts at its last check, as in Otter; a function at its first or last, or as last defined."""
        by_name, checks = {test.check_name: test for test in tests}, Counter[Test]()
        made: Attempts = defaultdict(list)
        functions = list(filter(self._submission.asks_for_functions, tests))

        def put(test: Test, kept: int) -> None:
            if test not in functions:
                made[test] = [self._attempt_here(test, run, hidden)]
            elif not any(found.passed for found in made[test]):
                made[test][kept:] = [self._attempt_here(test, run, hidden)]

        for question in run.checks():
            if test := by_name.get(question):
                checks[test] += 1
                if checks[test] <= MAX_CHECKS:
                    put(test, kept=1)
        for test in tests:
            if not 0 < checks[test] <= MAX_CHECKS:
                put(test, kept=1)
        if failing := [test for test in functions if not best(made[test]).passed]:
            run.change(m.UseLastDefinitions())
            for test in failing:
                put(test, kept=2)
        return made

    def _attempt_here(self, test: Test, run: Run, hidden: bool) -> Attempt:
        wanted = test.indexes(hidden)
        indexes = wanted
        if hidden and not test.spec.in_judge:  # a hidden case may build on what a public one did
            public = best(self._public[test]).failures if test in self._public else {}
            indexes = [index for index in range(wanted[-1] + 1) if not was_stopped(public.get(index))]
        found = attempt(test, run, indexes, allowance_for(test, run, AFTER_A_HANG if test in self._hung else 1))
        if OUT_OF_TIME in found.kinds:
            self._hung.add(test)
        found.failures = {index: found.failures[index] for index in wanted}
        if not found.passed and test.spec.own and not test.spec.functions:
            add_fingerprint(found)
        return found

    def _deserves_more(self, found: Attempt, hidden: bool) -> bool:
        """A variable that passed its public cases and is merely wrong gets no second guess at the hidden ones."""
        if found.passed:
            return False
        if not hidden or self._submission.asks_for_functions(found.test):
            return True
        first = self._public.get(found.test, [])[:1]
        return any(not public.passed for public in first) or any(
            kind.startswith(("raised", "not defined")) for kind in found.kinds
        )
