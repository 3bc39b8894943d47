"""One question's Otter test file."""

import ast
import doctest
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from eigengrade.checks.cases import parameters
from eigengrade.errors import UserError
from eigengrade.program.cells import Cell, steps
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.program.statements import parse_cell
from eigengrade.suite import otter_rules
from eigengrade.suite.manifest import Spec


@dataclass
class Test:
    """One question's test file."""

    check_name: str  # what `grader.check` calls it
    file: Any  # Otter's TestFile
    spec: Spec

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def outside(self) -> bool:
        return self.spec.mode != "inside"

    @property
    def cases(self) -> list[Any]:
        return self.file.test_cases

    @property
    def modules(self) -> set[str]:
        return {module for step in self._steps for module in step.statement.modules} - {"otter"}

    def code(self, case: Any) -> str:
        """A doctest's text, or an exception-based case with what it needs from its file and no other case."""
        if isinstance(case.body, str):
            return case.body
        return source_of(needed_for([self.function_name(case)], self._steps))

    def function_name(self, case: Any) -> str:
        return case.body.test_func.__name__

    def names_read(self, case: Any) -> set[str]:
        if not isinstance(case.body, str):
            # With `env`, a case looks names up by text.
            return {*parameters(case), *re.findall(r"""env(?:\[|\.get\()['"](\w+)""", self.code(case))}
        sources = (example.source for example in doctest.DocTestParser().get_examples(case.body))
        return {name for source in sources for statement in parse_cell(source) for name in statement.reads}

    @cached_property
    def _steps(self) -> list[Any]:
        return list(steps([Cell("test", ast.unparse(ast.parse(self.file.source)))]))


def load_test(path: Path) -> Any:
    try:
        return otter_rules.load_test_file(path)
    except Exception as error:
        raise UserError(f"The test file {path.name} cannot be loaded: {type(error).__name__}: {error}") from error
