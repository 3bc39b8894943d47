"""A script running in a sandbox. When something takes the process down, a new one is brought to the same point."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.failures import raised
from eigengrade.errors import GraderFault
from eigengrade.files import remove_tree
from eigengrade.program.scripts import Step
from eigengrade.supervisor.limits import Budget, OutOfTime, Stopped
from eigengrade.supervisor.process import SandboxProcess
from eigengrade.supervisor.sandboxes import Sandboxes, Setup

RESTART_SECONDS = 0.1  # charged for each crash, so that restarts cannot go on for ever
MAX_REPORTED = 20  # errors or denials in one reply

Position = tuple[int, int]  # a step, and at which of its checks it waits; 0 is before it starts


@dataclass(frozen=True)
class Setback:
    """What kept a step from doing all that it says."""

    place: str
    line: int  # 0 if it is not known, or if none of the step ran
    text: str = ""
    is_limit: bool = False
    denial: m.Denial | None = None


Fatal = dict[Step, tuple[Setback, float]]  # and the seconds that were not enough for it


class Run:
    def __init__(self, sandboxes: Sandboxes, setup: Setup, time: Budget, fatal: Fatal) -> None:
        """`fatal` holds the steps that hung or crashed. Runs share it, so that each is waited for once."""
        self.setup, self.time = setup, time
        self.setbacks: dict[Setback, None] = {}  # in order
        self.denials: list[m.Denial] = []  # while it answered requests
        self.forbidden_calls: dict[str, str] = {}  # by question, while its variables were made
        self.functions: set[str] = set()  # names known to hold a function here, which saves asking again
        self._sandboxes, self._fatal = sandboxes, fatal
        self._process: SandboxProcess | None = None
        self._at: Position = (0, 0)
        self._goal: Position = (0, 0)
        self._question = ""
        self._step_time = time
        self._changes: dict[Position, list[m.Request]] = defaultdict(list)

    @property
    def met_a_limit(self) -> bool:
        return any(setback.is_limit for setback in self.setbacks)

    def checks(self) -> Iterator[str]:
        """Run to the end, waiting at each `grader.check`, whose question is yielded."""
        while self._goal[0] < len(self.setup.script.steps):
            self._goal = self._goal[0], self._goal[1] + 1
            self.make_ready()
            self._goal = self._at
            if self._at[1]:
                yield self._question

    def finish(self) -> None:
        for _ in self.checks():
            pass

    def make_ready(self) -> None:
        while not self._process or self._at < self._goal:
            if self._process:
                self._proceed()
            else:
                self._process, self._at = self._sandboxes.start(self.setup), (0, 0)
            for request in self._changes.get(self._at, ()) if self._process else ():
                self._apply(request)

    def change(self, request: m.Request) -> None:
        """Change the notebook's names at this point, now and after any restart."""
        self.make_ready()
        self._changes[self._at].append(request)
        self._apply(request)

    def ask(self, request: m.Request, value: Any, budget: Budget) -> tuple[Any, Any]:
        reply, value = self._exchange(request, value, budget)
        self.denials += reply.denials[:MAX_REPORTED]
        return reply, value

    def explain(self, error: m.Error) -> tuple[str, str, str]:
        """An exception's type, text and place, with the limit behind it if there is one."""
        limits, text = self.setup.limits, error.text[:1000]
        if error.builtin == "MemoryError":
            text = f"it needs more than the memory limit of {limits.memory_mb} MB. {text}"
        elif is_limit(error) and error.builtin == "OSError":
            text = f"it wrote more than the disk limit of {limits.disk_mb} MB."
        return error.kind[:100], self._relative(text), self._relative(error.where[:500])

    def close(self) -> None:
        """It can still be made ready again."""
        if self._process:
            self._process.close()
            remove_tree(self._process.folder)
        self._process, self.functions = None, set()

    def _proceed(self) -> None:
        """To the next check, or to the end of the step."""
        (index, checks), self.functions = self._at, set()
        step, self._at = self.setup.script.steps[index], (index + 1, 0)
        if not checks:
            self._step_time = self.time.part(self.setup.limits.statement_seconds)
        setback, too_short = self._fatal.get(step, (None, 0))
        if setback and (setback in self.setbacks or self._step_time.seconds <= too_short):
            self.setbacks[setback] = None
            return
        if self.time.is_spent:
            self.setbacks[Setback("the notebook", 0, "it ran out of time before its end", is_limit=True)] = None
            return
        request = m.Resume() if checks else m.Run(step.place, step.line, step.source, step.is_cell, [*step.forbidden])
        try:
            reply, _ = self._exchange(request, None, self._step_time)
        except Stopped as stop:
            setback = Setback(step.place, 0 if step.is_cell else step.line, str(stop), is_limit=True)
            self._fatal[step] = setback, self._step_time.spent if isinstance(stop, OutOfTime) else math.inf
            return
        self._record(step, reply)
        if isinstance(reply, m.Check):
            self._at, self._question = (index, checks + 1), reply.question

    def _record(self, step: Step, reply: m.Reply) -> None:
        for denial in reply.denials[:MAX_REPORTED]:
            self.setbacks[Setback(step.place, denial.line, denial=denial)] = None
        if isinstance(reply, m.Done) and reply.called:
            self.forbidden_calls[step.question] = reply.called[:100]
        errors = [reply.error] if isinstance(reply, m.Raised) else getattr(reply, "errors", [])
        for error in errors[:MAX_REPORTED]:
            kind, text, where = self.explain(error)
            line = 0 if error.builtin in ("SyntaxError", "IndentationError", "TabError") else error.line
            text = str(raised(kind, text, where and f"    {where}"))
            self.setbacks[Setback(step.place, line, text, is_limit(error))] = None

    def _apply(self, request: m.Request) -> None:
        self.functions = set()
        if self._process:
            try:
                self._exchange(request, None, self.time.part(self.setup.limits.statement_seconds))
            except Stopped:
                with suppress(ValueError):
                    self._changes[self._at].remove(request)

    def _exchange(self, request: m.Request, value: Any, budget: Budget) -> tuple[Any, Any]:
        if not self._process:
            raise Stopped("it had already been stopped")
        try:
            reply, value = self._process.ask(request, value, budget)
            if (
                not isinstance(reply, m.Reply)
                or isinstance(reply, m.Check)
                and not isinstance(request, m.Run | m.Resume)
            ):
                raise Stopped("it sent the grader something that is not a result")
            if isinstance(reply, m.Raised) and reply.error.kind == "TooMuchOutput":
                raise Stopped(f"it printed more than the output limit of {self.setup.limits.output_mb} MB")
        except Stopped:
            self.close()
            budget.spend(RESTART_SECONDS)
            raise
        if isinstance(reply, m.Fault):
            raise GraderFault(f"The sandbox's own code failed:\n{reply.detail[-5000:]}")
        return reply, value

    def _relative(self, text: str) -> str:
        return text.replace(self._process.folder, ".") if self._process else text


def is_limit(error: m.Error) -> bool:
    return error.builtin == "MemoryError" or error.kind == "TooMuchOutput" or error.text.startswith("[Errno 27]")
