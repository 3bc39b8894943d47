"""A notebook brought to any point in a sandbox, starting afresh whenever a statement takes the process down."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.failures import raised
from eigengrade.files import remove_tree
from eigengrade.intake.work import Work
from eigengrade.program.cells import Step
from eigengrade.program.plan import Plan
from eigengrade.supervisor.furnish import furnish
from eigengrade.supervisor.limits import Budget, Limits, Stopped
from eigengrade.supervisor.process import SandboxProcess
from eigengrade.supervisor.warm import WarmProcess

SCRATCH_STATEMENTS = 5
SHELL_COMMAND = re.compile(r"(\w+ = )?get_ipython\(\)\.(system|getoutput)\((?!. *pip)")


@dataclass
class Site:
    """Where sandboxes come from, and what each one is given."""

    warm: WarmProcess
    folders: Path
    public: Path
    public_files: list[str]
    limits: Limits
    link_folders: bool  # quicker, but only where no cell that runs is likely to write into one


@dataclass
class Notebook:
    """One submission, and what is known so far about its statements. Its sessions share this."""

    plan: Plan
    work: Work
    tier: int  # of the libraries that its sandboxes start with
    time: Budget
    problems: dict[Step, str] = field(default_factory=dict)
    fatal: set[Step] = field(default_factory=set)
    scratch_spent: dict[Step, float] = field(default_factory=dict)


Lender = Callable[[m.Call, Any], tuple[Any, Any]]


class Session:
    def __init__(self, site: Site, notebook: Notebook, borrowed: tuple[str, ...] = (), lend: Lender | None = None):
        self.site, self.notebook = site, notebook
        self.extra_files: dict[str, Path] = {}
        self.called: set[str] = set()  # the borrowed functions that were really used
        self.functions: set[str] = set()  # names known to hold a function, which saves asking again
        self._borrowed, self._lend = borrowed, lend
        self._process: SandboxProcess | None = None
        self._folder = ""
        self._done = 0
        self._scratch_mb = 0.0

    def seek(self, position: int) -> None:
        """Have the first `position` steps run, and no more."""
        if self._done > position:
            self.close()
        while not self._process or self._done < position:
            if self._process:
                self._done += 1
                self._run(self.notebook.plan.steps[self._done - 1])
            else:
                self._start()

    def ask(self, request: m.Request, value: Any, budget: Budget) -> tuple[Any, Any]:
        if not self._process:
            raise Stopped("it had already been stopped")
        budget.check()
        try:
            reply, value = self._process.ask(request, value, budget)
            while isinstance(reply, m.Call) and reply.name in self._borrowed and self._lend:
                self.called.add(reply.name)
                reply, value = self._process.ask(*self._lend(reply, value), budget)
            if not isinstance(reply, m.Reply):
                raise Stopped("it sent the grader something that is not a result")
            if isinstance(reply, m.Raised) and reply.kind == "TooMuchOutput":
                raise Stopped(f"it printed more than the output limit of {self.site.limits.output_mb} MB")
        except Stopped:
            self.close()
            raise
        return reply, value

    def explain(self, error: m.Raised) -> tuple[str, str, str]:
        """An exception's type, text and place, with the limit behind it if there is one."""
        limits, text = self.site.limits, error.text[:1000]
        if error.builtin == "MemoryError":
            text = f"it needs more than the memory limit of {limits.memory_mb} MB. {text}"
        elif text.startswith("[Errno 27]"):
            text = f"it wrote more than the disk limit of {limits.disk_mb} MB."
        return error.kind[:100], text.replace(self._folder, "."), error.where[:500]

    def close(self) -> None:
        if self._process:
            self._process.close()
        if self._folder:
            remove_tree(self._folder)
        self._process, self._folder, self._done, self.functions = None, "", 0, set()

    def _run(self, step: Step) -> None:
        notebook, limits, statement = self.notebook, self.site.limits, step.statement
        scratch = step in notebook.plan.scratch
        seconds = self._scratch_seconds(step) if scratch else limits.statement_seconds
        if statement.error:
            notebook.problems[step] = f"{step.place}, {statement.error}"
        elif SHELL_COMMAND.match(statement.source):
            notebook.problems[step] = f"{step.place}, line {statement.line}: `!` commands are not run while grading."
        if statement.error or step in notebook.fatal or not seconds or not self._process:
            return
        budget, before = notebook.time.part(seconds), self._process.memory_mb() if scratch else 0
        try:
            reply, _ = self.ask(m.Run(step.place, statement.line, statement.source, statement.blank), None, budget)
            self._scratch_mb += self._process.memory_mb() - before if scratch else 0
            if self._scratch_mb > limits.memory_mb / 4:
                self.close()
                raise Stopped(f"scratch work may keep only a quarter of the memory limit of {limits.memory_mb} MB")
        except Stopped as stop:
            notebook.fatal.add(step)
            notebook.problems[step] = f"{step.place}, line {statement.line} was stopped and left out: {stop}."
        else:
            if isinstance(reply, m.Raised):
                kind, text, where = self.explain(reply)
                problem = raised(kind, text, where and f"    {where}")
                notebook.problems.setdefault(step, f"{step.place}, line {statement.line}: {problem}")
        if scratch:
            notebook.scratch_spent[step] = budget.spent

    def _scratch_seconds(self, step: Step) -> float:
        """Past their shared time, statements still get a moment each, as one may be set-up that an answer needs."""
        spent, limit = self.notebook.scratch_spent, self.site.limits.scratch_seconds
        used = 0 if step in spent else sum(spent.values()) / (SCRATCH_STATEMENTS * limit)
        return limit if used < 1 else limit / 20 if used < 2 else 0

    def _start(self) -> None:
        site, limits, work = self.site, self.site.limits, self.notebook.work
        self._folder, self._scratch_mb = tempfile.mkdtemp(dir=site.folders), 0.0
        given = furnish(Path(self._folder), work, site.public, site.public_files, self.extra_files, site.link_folders)
        sizes = limits.memory_mb, limits.disk_mb, limits.output_mb
        start = m.Start(self._folder, work.home, *sizes, self.notebook.plan.functions, list(self._borrowed))
        self._process = SandboxProcess(site.warm, start, self.notebook.tier, given)
