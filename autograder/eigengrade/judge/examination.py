"""Putting one notebook through an assignment's cases: public ones first, and each mistake costing once."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.failures import Failure
from eigengrade.intake.work import Work
from eigengrade.judge import inside, outside
from eigengrade.program.plan import Plan, make_plan
from eigengrade.suite.autograder import Autograder
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget, OutOfMemory, Stopped
from eigengrade.supervisor.session import Notebook, Session, Site

STOPPED, OUT_OF_MEMORY = "stopped", "raised MemoryError"  # kinds of symptom


class CaseFault(Exception):
    """A test case itself is broken."""

    def __init__(self, test: Test, index: int, error: Exception) -> None:
        super().__init__(f"question {test.name}, case {index + 1}: {type(error).__name__}: {error}")
        self.question, self.index, self.cause = test.name, index, f"{type(error).__name__}: {error}"


@dataclass
class Verdict:
    failure: Failure | None
    borrowed: list[str] = field(default_factory=list)


class Examination(ExitStack):
    """Use in a `with` block, which ends every sandbox that it started."""

    def __init__(self, autograder: Autograder, site: Site, solution: Plan, work: Work):
        super().__init__()
        self._autograder, self._site, self._solution = autograder, site, solution
        self.notebook = self._notebook(make_plan(work.cells, autograder.rules), work)
        self.verdicts: dict[str, dict[int, Verdict]] = {test.name: {} for test in autograder.tests}
        self._session = self._open(self.notebook)
        self._reference: Session | None = None
        self._budgets: dict[tuple[str, str], Budget] = {}

    @property
    def stopped(self) -> bool:
        """Whether a crash or a limit may have cost marks."""
        verdicts = [verdict for cases in self.verdicts.values() for verdict in cases.values() if verdict.failure]
        return bool(verdicts and self.notebook.fatal - self.notebook.plan.scratch) or any(map(_was_stopped, verdicts))

    def run_public(self) -> None:
        self._run_pass(hidden=False)
        self._session.seek(len(self.notebook.plan.steps))  # so that the notes cover the whole notebook

    def run_hidden(self) -> None:
        tests = self._autograder.tests
        if not any(case.hidden for test in tests for case in test.cases):
            return
        if any(not test.outside for test in tests):  # those may have changed the notebook's objects
            self._session.close()
            self._session.extra_files = {name: self._autograder.files / name for name in self._autograder.inside_files}
        self._run_pass(hidden=True)

    def _run_pass(self, hidden: bool) -> None:
        for test in sorted(self._autograder.tests, key=self._position):
            verdicts, failed = self.verdicts[test.name], []
            budget = self._budget(test, "hidden" if hidden and not test.outside else "own")
            for index, case in enumerate(test.cases):
                if case.hidden == hidden:
                    verdicts[index] = Verdict(self._run_case(test, case, self._session, budget))
                    failed += [index] if verdicts[index].failure else []
                elif hidden and not test.outside and not _was_stopped(verdicts[index]):
                    self._run_case(test, case, self._session, budget)  # a hidden case may build on its effects
            if failed and test.spec.mode == "function":
                self._carry_forward(test, self._look_back(test, failed))

    def _look_back(self, test: Test, failed: list[int]) -> list[int]:
        """If a later cell rebinds a name that the answer uses, try it before that. Returns what still fails."""
        if (position := self.notebook.plan.before_disturbance(test.spec.answers[0])) is None:
            return failed
        session, budget = self._open(self.notebook), self._budget(test, "looking back")
        passed = [i for i in failed if not self._run_case(test, test.cases[i], session, budget, position)]
        self.verdicts[test.name] |= dict.fromkeys(passed, Verdict(None))
        session.close()
        return [index for index in failed if index not in passed]

    def _carry_forward(self, test: Test, failed: list[int]) -> None:
        """Run the failed cases again, with the reference answering calls to earlier wrong answers."""
        tests = self._autograder.tests
        first_asked = {name: self._autograder.test_of(name) for name in self._autograder.rules.functions}
        own = [name for name in test.spec.answers if first_asked[name] is test]
        wrong = tuple(
            name
            for name in sorted(self.notebook.plan.reach(own) & first_asked.keys() | set(test.spec.answers))
            if tests.index(first_asked[name]) < tests.index(test)
            and any(verdict.failure for verdict in self.verdicts[first_asked[name].name].values())
        )
        if not (failed and own and wrong):
            return
        budget, lender_budget = self._budget(test, "borrowing"), self._budget(test, "lending")
        session = Session(self._site, self.notebook, wrong, lambda call, value: self._lend(call, value, lender_budget))
        self.callback(session.close)
        for index in failed:
            failure = self._run_case(test, test.cases[index], session, budget)
            if session.called or not failure:
                self.verdicts[test.name][index] = Verdict(failure, sorted(session.called or wrong))
        session.close()

    def _lend(self, call: m.Call, value: Any, budget: Budget) -> tuple[Any, Any]:
        """The student chose these arguments, so the reference runs on them under limits, in a sandbox of its own."""
        self._reference = self._reference or self._open(self._notebook(self._solution, self._autograder.solution))
        self._reference.seek(len(self._solution.steps))
        reply, result = self._reference.ask(m.Call(call.name), value, budget)
        if isinstance(reply, m.Done):
            return reply, result
        error = reply if isinstance(reply, m.Raised) else m.Raised("ValueError", "the result is too large")
        return m.Raised(error.kind, f"{call.name}: {error.text}", "", error.builtin), None

    def _run_case(
        self, test: Test, case: Any, session: Session, budget: Budget, position: int | None = None
    ) -> Failure | None:
        for _ in range(2):  # the memory may be held by an earlier answer, so the second try is in a new sandbox
            failure = self._try_case(
                test, case, session, budget, self._position(test) if position is None else position
            )
            if not failure or failure.symptom["kind"] != OUT_OF_MEMORY:
                break
            session.close()
        return failure

    def _try_case(self, test: Test, case: Any, session: Session, budget: Budget, position: int) -> Failure | None:
        try:
            budget.check()
            session.seek(position)
            return (outside if test.outside else inside).run_case(test, case, session, budget)
        except Stopped as stop:
            budget.spent += budget.seconds / 30  # restarts take time too, so they cannot go on for ever
            kind = OUT_OF_MEMORY if isinstance(stop, OutOfMemory) else STOPPED
            return Failure(f"Your answer was stopped: {stop}.", kind)
        except outside.FAULTS as error:
            raise CaseFault(test, [c is case for c in test.cases].index(True), error) from error

    def _position(self, test: Test) -> int:
        plan = self.notebook.plan
        return len(plan.steps) if test.spec.mode == "function" else plan.position(test.check_name)

    def _budget(self, test: Test, purpose: str) -> Budget:
        if (test.name, purpose) not in self._budgets:
            self._budgets[test.name, purpose] = self.notebook.time.part(self._site.limits.question_seconds)
        return self._budgets[test.name, purpose]

    def _notebook(self, plan: Plan, work: Work) -> Notebook:
        tier = max(self._autograder.tier(plan), self._autograder.tier(self._solution))
        return Notebook(plan, work, tier, Budget(self._site.limits.total_seconds))

    def _open(self, notebook: Notebook) -> Session:
        session = Session(self._site, notebook)
        self.callback(session.close)
        return session


def _was_stopped(verdict: Verdict) -> bool:
    return verdict.failure is not None and verdict.failure.symptom["kind"] in (STOPPED, OUT_OF_MEMORY)
