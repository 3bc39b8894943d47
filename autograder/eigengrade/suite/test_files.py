"""One question's Otter test file."""

import ast
import builtins
import doctest
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from eigengrade.checks.cases import parameters
from eigengrade.errors import UserError
from eigengrade.otter_adapter.grading import load_test_file
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.program.statements import Statement, parse_cell
from eigengrade.suite.manifest import Spec


@dataclass(eq=False)
class Test:
    check_name: str  # what `grader.check` calls it
    file: Any  # Otter's TestFile
    spec: Spec
    has_observe: bool = False  # the zip holds a copy of `checks` that has it
    secret_modules: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def cases(self) -> list[Any]:
        return self.file.test_cases

    def indexes(self, hidden: bool) -> list[int]:
        return [index for index, case in enumerate(self.cases) if bool(case.hidden) == hidden]

    @cached_property
    def modules(self) -> set[str]:
        """The packages and files that its cases import."""
        statements = (statement for case in self.cases for statement in self._statements_of(case))
        return {module for statement in statements for module in statement.modules} - {"otter"}

    @property
    def observes(self) -> bool:
        return self.spec.in_judge and "observe" in self.file.source

    @cached_property
    def names(self) -> list[str]:
        """What it asks of the notebook."""
        return self.spec.answers or sorted({name for case in self.cases for name in self.names_read(case)})

    def code(self, case: Any) -> str:
        """A doctest's text, or an exception-based case with what it needs from its file and no other case."""
        return case.body if isinstance(case.body, str) else source_of(self._statements_of(case))

    def function_name(self, case: Any) -> str:
        return case.body.test_func.__name__

    def names_read(self, case: Any) -> set[str]:
        if not isinstance(case.body, str):
            by_text = re.findall(r"""env(?:\[|\.get\()['"](\w+)""", self.code(case))
            return {*parameters(case), *by_text} - {"env"}
        read, bound = set[str](), set(vars(builtins))
        for statement in self._statements_of(case):
            read |= statement.reads - bound
            bound |= statement.binds
        return read

    def _statements_of(self, case: Any) -> list[Statement]:
        if not isinstance(case.body, str):
            return needed_for([self.function_name(case)], self._statements)
        return [s for example in doctest.DocTestParser().get_examples(case.body) for s in parse_cell(example.source)]

    @cached_property
    def _statements(self) -> tuple[Statement, ...]:
        return parse_cell(ast.unparse(ast.parse(self.file.source)))


def load_test(path: Path, spec: Spec) -> Test:
    try:
        return Test(path.stem, load_test_file(path), spec)
    except Exception as error:
        raise UserError(f"The test file {path.name} cannot be loaded: {type(error).__name__}: {error}") from error
