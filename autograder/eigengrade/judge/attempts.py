"""Putting one question's cases to one run, at the point where that run waits."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.cases import compares_values, title
from eigengrade.checks.diagnosis import Outcome
from eigengrade.checks.failures import Failure
from eigengrade.checks.inputs import Call
from eigengrade.checks.watching import forbidden_failure
from eigengrade.errors import GraderFault
from eigengrade.judge import inside, outside
from eigengrade.judge.handles import Access
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget, OutOfMemory, OutOfTime, Stopped
from eigengrade.supervisor.run import Run

STOPPED, OUT_OF_TIME, OUT_OF_MEMORY = "stopped", "out of time", "raised MemoryError"  # kinds of symptom
_KINDS = {OutOfTime: OUT_OF_TIME, OutOfMemory: OUT_OF_MEMORY}


class BrokenTest(GraderFault):
    def __init__(self, test: Test, index: int, cause: str) -> None:
        super().__init__(f"question {test.name}, case {index + 1}: {cause}")
        self.question, self.index, self.cause = test.check_name, index, cause


@dataclass
class Attempt:
    test: Test
    run: Run
    failures: dict[int, Failure | None] = field(default_factory=dict)
    denials: list[m.Denial] = field(default_factory=list)  # during the cases that failed
    calls: dict[int, list[Call]] = field(default_factory=dict)  # that each case made

    def only(self, indexes: list[int]) -> Attempt:
        return replace(self, failures={index: self.failures[index] for index in indexes})

    @property
    def outcomes(self) -> list[Outcome]:
        cases = {index: self.test.cases[index] for index in self.failures}
        return [
            Outcome(title(case), self.failures[i], self.calls[i], compares_values(case)) for i, case in cases.items()
        ]

    @property
    def kinds(self) -> set[str]:
        return {failure.symptom["kind"] for failure in self.failures.values() if failure}

    @property
    def passed(self) -> bool:
        return not any(self.failures.values())

    @property
    def met_a_limit(self) -> bool:
        return any(map(was_stopped, self.failures.values())) or self.run.met_a_limit

    @property
    def worth(self) -> tuple[float, int]:
        passed = [self.test.cases[index] for index, failure in self.failures.items() if not failure]
        return sum(case.points for case in passed), len(passed)


@dataclass
class Allowance:
    """A question's time in one run, and whether its calls are still watched."""

    time: Budget
    forbidden: list[str]


def attempt(test: Test, run: Run, indexes: Iterable[int], allowance: Allowance) -> Attempt:
    found = Attempt(test, run)
    for index in indexes:
        run.denials.clear()
        calls = found.calls[index] = list[Call]()
        try:
            failure = found.failures[index] = _settle(test, test.cases[index], run, allowance, calls)
        except outside.TestError as error:
            raise BrokenTest(test, index, str(error)) from error
        if failure:
            found.denials += run.denials
        else:  # hints need only what such calls were given, and results can be large
            calls[:] = [Call(call.arguments) for call in calls]
    return found


def allowance_for(test: Test, run: Run, share: float = 1) -> Allowance:
    return Allowance(run.time.part(run.setup.limits.question_seconds * share), test.spec.forbidden)


def add_fingerprint(found: Attempt) -> None:
    """A wrong variable is recognised by its value, since an assertion says only that it is wrong."""
    with suppress(Stopped):
        found.run.make_ready()
        _, text = found.run.ask(m.Fingerprint(found.test.spec.own[0]), None, found.run.time.part(1))
        for failure in filter(None, found.failures.values() if isinstance(text, str) else ()):
            failure.symptom["answer"] = text[:100]


def was_stopped(failure: Failure | None) -> bool:
    return failure is not None and (
        failure.symptom["kind"] in (STOPPED, OUT_OF_TIME, OUT_OF_MEMORY) or "disk limit" in str(failure)
    )


def _settle(test: Test, case: Any, run: Run, allowance: Allowance, calls: list[Call]) -> Failure | None:
    """A second try tells the answer's own failure from one that other answers, or our watching, brought about."""
    had_time = not allowance.time.is_spent
    failure = _try(test, case, run, allowance, calls)
    kind = failure and failure.symptom["kind"]
    if kind == OUT_OF_TIME and had_time and _was_watched(run, allowance.forbidden):
        allowance.time, allowance.forbidden = run.time.part(allowance.time.seconds), []
    elif kind == OUT_OF_MEMORY:
        run.close()
    else:
        return failure
    return _try(test, case, run, allowance, calls)


def _try(test: Test, case: Any, run: Run, allowance: Allowance, calls: list[Call]) -> Failure | None:
    try:
        allowance.time.check()
        run.make_ready()
        if test.name in run.forbidden_calls:
            return forbidden_failure(run.forbidden_calls[test.name])
        if test.spec.in_judge:
            return outside.run_case(test, case, Access(run, allowance.time, allowance.forbidden, calls))
        return inside.run_case(test, case, run, allowance.time, allowance.forbidden)
    except Stopped as stop:
        return Failure(f"Your answer was stopped: {stop}.", _KINDS.get(type(stop), STOPPED))


def _was_watched(run: Run, forbidden: list[str]) -> bool:
    """The watcher slows an answer down only once something forbidden is loaded, which the answer may do itself."""
    imported = {name.partition(".")[0] for name in run.setup.script.imports}
    if any(name.partition(".")[0] in imported for name in forbidden):
        return True
    with suppress(Stopped):
        if forbidden:
            run.make_ready()
            return run.ask(m.CanCall(forbidden), None, run.time.part(1))[1] is True
    return False
