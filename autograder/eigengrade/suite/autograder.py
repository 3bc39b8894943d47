"""An autograder zip, unpacked and loaded: ours, or one made by plain Otter."""

import importlib
import json
import pickle
import random
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from eigengrade.errors import UserError
from eigengrade.intake.work import Wanted, Work
from eigengrade.otter_adapter import grading
from eigengrade.program.cells import shapes, statements
from eigengrade.program.dependencies import needed_for
from eigengrade.program.scripts import seeding_for
from eigengrade.program.statements import Statement
from eigengrade.results import Outline
from eigengrade.suite.manifest import Manifest, Spec
from eigengrade.suite.packages import package_warnings
from eigengrade.suite.test_files import Test, load_test


class Autograder:
    def __init__(self, source: Path, manifest: Manifest, label: str) -> None:
        self.source, self.manifest, self.files = source, manifest, source / "files"
        self.files.mkdir(exist_ok=True)
        config = source / "otter_config.json"
        self.settings = json.loads(config.read_bytes()) if config.exists() else {}
        self.config = grading.load_config(grading.settings_with_effect(self.settings), label)
        self.name = manifest.name or self.config.assignment_name or re.split("[-_]autograder|.zip$", label)[0]
        paths = {path.stem: path for path in (source / "tests").glob("*.py") if path.stem != "__init__"}
        if not paths and not manifest.written and not config.exists():
            raise UserError(f"{label} is not an autograder zip: it has no tests. Use the one that `build` made.")
        order = list(manifest.questions) or sorted(paths, key=_natural)
        with self.test_environment():
            self.tests = [load_test(paths[name], manifest.questions.get(name, Spec())) for name in order]
        if "pandas" in self.imports and any(test.spec.in_judge for test in self.tests):
            importlib.import_module("pandas").set_option("display.max_columns", 20)  # as in Jupyter, and the sandbox
        for test in self.tests:
            test.has_observe = (self.files / "checks/observing.py").exists()
            test.secret_modules = {name.removesuffix(".py") for name in set(self.all_files) - set(self.public_files)}

    @contextmanager
    def test_environment(self) -> Iterator[None]:
        """Tests import and open the zip's files by their bare names, as they do under Otter."""
        random.seed(0)  # a test that draws unseeded numbers still draws the same ones for everyone
        np.random.seed(0)
        sys.path.insert(0, str(self.files))
        try:
            with chdir(self.files):
                yield
        finally:
            sys.path.remove(str(self.files))

    def load_ahead(self) -> None:
        """Do once what every judge would, while the sandboxes' libraries load on another core."""
        _ = self.outline, self.wanted, self.inside_files, self.stubs
        with self.test_environment():
            for module in sorted({module for test in self.tests if test.spec.in_judge for module in test.modules}):
                with suppress(Exception):  # the case that needs it will say so
                    importlib.import_module(module)

    def state(self) -> object:
        """The variables of the test files and their helpers. A judge in which they change grades nobody else."""
        files = [
            case.body.test_func.__globals__ for test in self.tests for case in test.cases[:1] if test.spec.in_judge
        ]
        variables = [
            value
            for names in (*files, *map(vars, self._modules().values()))
            for name, value in names.items()
            if not (name.startswith("__") or callable(value) or isinstance(value, ModuleType | ContextVar))
        ]
        try:
            return pickle.dumps(variables)
        except Exception:
            return object()  # equal to nothing

    def forget_modules(self) -> None:
        """The next zip has a `reference` of its own."""
        for name in self._modules():
            del sys.modules[name]

    def _modules(self) -> dict[str, ModuleType]:
        tops = {name.partition("/")[0].removesuffix(".py") for name in self.all_files}
        loaded = {name: module for name, module in list(sys.modules.items()) if name.partition(".")[0] in tops}
        return {name: m for name, m in loaded.items() if str(vars(m).get("__file__")).startswith(str(self.files))}

    @property
    def solution(self) -> Work:
        return Work("the solution", self.manifest.solution, self.manifest.solution_files)

    def test_of(self, answer: str) -> Test:
        """The first question that makes a name."""
        return next(test for test in self.tests if answer in test.spec.own)

    def solution_up_to(self, test: Test) -> dict[int, str]:
        """The statements, by number, that make this question's own names. No later answer is among them."""
        everything = statements(self.manifest.solution)
        end = max((i + 1 for i, s in enumerate(everything) if s.place in test.spec.cells), default=len(everything))
        chosen = everything[:end]
        if test.spec.functions:
            chosen = needed_for(test.spec.own, chosen, every_use=False)
        sources = {}
        for number, statement in enumerate(everything):
            if statement in chosen and "grader" not in statement.reads:
                starts_cell = self.seeding and everything[number - 1].place != statement.place
                sources[number] = f"{self.seeding}\n{statement.source}" if starts_cell else statement.source
        return sources

    @property
    def warnings(self) -> list[str]:
        found = inside_warning([test.name for test in self.tests if not test.spec.in_judge])
        if self.manifest.is_plain and self.all_files:
            found.append(
                "A plain Otter zip does not say which of its files are secret, so student code can read them all."
            )
        return found + grading.about_ignored(self.settings) + package_warnings(self.source, self.manifest)

    @cached_property
    def all_files(self) -> list[str]:
        paths = (path for path in self.files.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return sorted(path.relative_to(self.files).as_posix() for path in paths)

    @cached_property
    def public_files(self) -> list[str]:
        """A plain Otter zip does not say which of its files are secret, and Otter shows them all."""
        return self.all_files if self.manifest.is_plain else self.manifest.public_files

    @cached_property
    def imports(self) -> frozenset[str]:
        """The packages and files that the tests and the solution import."""
        parts: list[Test | Statement] = [*self.tests, *statements(self.manifest.solution)]
        return frozenset(module for part in parts for module in part.modules)

    @cached_property
    def inside_files(self) -> dict[str, Path]:
        """What hidden inside tests get besides the public files."""
        withheld = {*self.public_files, *self.manifest.reference_files}
        return {name: self.files / name for name in self.all_files if name not in withheld}

    @cached_property
    def handout(self) -> frozenset[str]:
        """The shapes of the statements that students were given."""
        return shapes(self.manifest.handout)

    @cached_property
    def prose(self) -> frozenset[str]:
        return frozenset(cell.source for cell in self.manifest.handout if not cell.is_code)

    @cached_property
    def stubs(self) -> frozenset[str]:
        return self.handout - shapes(self.manifest.solution)

    @cached_property
    def seeding(self) -> str:
        return seeding_for(self.config.seed, self.config.seed_variable)

    @cached_property
    def wanted(self) -> Wanted:
        return Wanted(
            self.config.assignment_name,
            frozenset(name for test in self.tests for name in test.names),
            frozenset(name for test in self.tests if test.spec.functions for name in test.spec.own),
            frozenset(test.check_name for test in self.tests),
            self.handout,
            frozenset(self.public_files),
            {
                name: (self.files / name).read_bytes()
                for name in self.public_files
                if re.fullmatch(r"[^/]*\.ipynb", name)
            },
        )

    @cached_property
    def outline(self) -> Outline:
        points = {test.name: grading.score(test.file, [True] * len(test.cases)) for test in self.tests}
        return Outline(
            self.name,
            points,
            *grading.visibility([test.file for test in self.tests], self.config),
            points_possible=self.config.points_possible,
            threshold=self.config.score_threshold,
            written=self.manifest.written,
            test_code={test.name: [test.code(case) for case in test.cases] for test in self.tests},
        )


def inside_warning(questions: list[str]) -> list[str]:
    text = "The tests of these questions run inside the sandbox, where a determined student could fool them"
    return [f"{text}: {', '.join(questions)}."] if questions else []


def unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(folder)
    except zipfile.BadZipFile as error:
        raise UserError(f"{archive} is not an autograder zip ({error}). The zip comes first, then the work.") from None


def _natural(name: str) -> list[Any]:
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
