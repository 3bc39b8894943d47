"""One submission under examination: its code, its time, and the runs that can be made of it."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import Any

from eigengrade.intake.work import Work
from eigengrade.program.cells import Cell
from eigengrade.program.dependencies import needed_for
from eigengrade.program.program import Program
from eigengrade.program.scripts import Script, partial_script, whole_script
from eigengrade.program.short_run import are_constants, short_statements
from eigengrade.suite.autograder import Autograder
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget, Limits
from eigengrade.supervisor.run import Fatal, Run
from eigengrade.supervisor.sandboxes import Sandboxes, Setup


class Submission(ExitStack):
    """Use in a `with` block, which ends every sandbox that it started."""

    def __init__(self, autograder: Autograder, sandboxes: Sandboxes, limits: Limits, work: Work) -> None:
        super().__init__()
        self.autograder, self.limits, self.work, self._sandboxes = autograder, limits, work, sandboxes
        self.time = Budget(limits.total_seconds)
        scripts = (name for name in (*work.files, *autograder.public_files) if name.endswith(".py"))
        modules = {part for name in scripts for part in name.removesuffix(".py").split("/")}
        self.program = Program(work.cells, modules, autograder.handout, autograder.stubs, autograder.prose)
        self._fatal: Fatal = {}

    def asks_for_functions(self, test: Test) -> bool:
        if self.autograder.manifest.is_plain:
            return self.program.defines_functions(test.names)
        return test.spec.functions

    def can_run_short(self, test: Test) -> bool:
        return test in self._short_tests

    @cached_property
    def _short_tests(self) -> set[Test]:
        return {
            test
            for test in self.autograder.tests
            if is_about_functions(test)
            or test.spec.in_judge
            and are_constants(self.program, test.names, test.check_name)
        }

    @cached_property
    def short_script(self) -> Script:
        names = [name for test in self.autograder.tests if self.can_run_short(test) for name in test.names]
        script = partial_script(short_statements(self.program, names), self.autograder.seeding)
        # What an observed function imports is loaded ahead too, or it would count against the student's limits.
        observing = (test for test in self.autograder.tests if self.can_run_short(test) and test.observes)
        return replace(script, imports=script.imports.union(*(test.modules for test in observing)))

    def whole_script(self, split: Iterable[str] = (), cells: list[Cell] | None = None) -> Script:
        """Statements that make a variable are watched one by one, if its question forbids some calls."""
        script = whole_script(
            cells or self.work.cells, self.autograder.seeding, {*split, *(p for p, *_ in self._watched)}
        )
        steps = (
            replace(step, question=test.name, forbidden=tuple(test.spec.forbidden))
            if (test := self._watched.get((step.place, step.line, step.source)))
            else step
            for step in script.steps
        )
        return replace(script, steps=tuple(steps))

    @cached_property
    def _watched(self) -> dict[tuple[str, int, str], Test]:
        watched, program = dict[tuple[str, int, str], Test](), self.program
        answers = {name for test in self.autograder.tests for name in test.spec.own}
        for test in (test for test in self.autograder.tests if test.spec.forbidden and not test.spec.functions):
            others = answers - set(test.spec.own)
            own = [s for s in program.statements if program.is_own(s) and not s.binds & others]
            watched |= {
                (s.place, s.line, s.source): test for s in needed_for(test.spec.own, own, False) if s.kind == "action"
            }
        return watched

    @cached_property
    def changed_files(self) -> frozenset[str]:
        """The assignment's files of which the upload holds other versions."""
        uploaded = {
            name: self.work.files.get(f"{self.work.home}/{name}".lstrip("/")) for name in self.autograder.public_files
        }
        return frozenset(
            name
            for name, data in uploaded.items()
            if data is not None and data.splitlines() != (self.autograder.files / name).read_bytes().splitlines()
        )

    @cached_property
    def file_choices(self) -> list[frozenset[str]]:
        """Which of the upload's own versions to use, in the order to try them.

        A student may add to a module of the handout, but not replace data, or a module that a test imports. A plain
        zip's files may differ from the handout's on purpose, so there they come first.
        """
        tested = {module for test in self.autograder.tests if not test.spec.in_judge for module in test.modules}
        modules = (name for name in self.changed_files if name.endswith(".py"))
        own = frozenset(name for name in modules if name.removesuffix(".py").split("/")[0] not in tested)
        choices = [own, frozenset()] if own else [own]
        is_the_work = self.work.name.removeprefix(f"{self.work.home}/") in own
        return choices[:1] if is_the_work else choices[::-1] if self.autograder.manifest.is_plain else choices

    def start(self, script: Script, time: Budget, remember_fatal: bool = True, **changes: Any) -> Run:
        """`changes` are to the usual Setup."""
        usual: dict[str, Any] = {
            "limits": self.limits,
            "functions": self._functions,
            "stubs": [(statement.place, statement.line) for statement in self.program.statements if statement.blank],
            "own_files": self.file_choices[0],
        }
        # A step may hang with one version of a file and not with another, or only for want of the other steps.
        shared = remember_fatal and script.whole and changes.get("own_files", usual["own_files"]) == usual["own_files"]
        run = Run(self._sandboxes, Setup(self.work, script, **usual | changes), time, self._fatal if shared else {})
        self.callback(run.close)
        return run

    @cached_property
    def _functions(self) -> list[str]:
        return sorted({name for test in self.autograder.tests if self.asks_for_functions(test) for name in test.names})


def is_about_functions(test: Test) -> bool:
    return test.spec.in_judge and test.spec.functions
