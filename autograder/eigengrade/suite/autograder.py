"""An autograder zip, unpacked and loaded: ours, or one made by plain Otter."""

import builtins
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

import msgspec
import numpy as np

from eigengrade.errors import UserError
from eigengrade.intake.work import Wanted, Work
from eigengrade.program.cells import shapes
from eigengrade.program.plan import Plan, Rules
from eigengrade.results import Outline
from eigengrade.suite import otter_rules
from eigengrade.suite.manifest import FORMAT, MANIFEST, Manifest, Spec
from eigengrade.suite.test_files import Test, load_test
from eigengrade.supervisor.libraries import tier_for
from eigengrade.supervisor.limits import Limits


class Autograder:
    def __init__(self, source: Path, manifest: Manifest, label: str) -> None:
        self.source, self.manifest, self.files = source, manifest, source / "files"
        self.files.mkdir(exist_ok=True)
        config = source / "otter_config.json"
        self.settings = json.loads(config.read_bytes()) if config.exists() else {}
        self.config = otter_rules.load_config(otter_rules.known_settings(self.settings), label)
        self.name = manifest.name or self.config.assignment_name or re.split("[-_]autograder|.zip$", label)[0]
        paths = {path.stem: path for path in (source / "tests").glob("*.py") if path.stem != "__init__"}
        if not paths and not manifest.written:
            raise UserError(f"{label} is not an autograder zip: it has no tests. Use the one that `build` made.")
        order = list(manifest.questions) or sorted(paths, key=_natural)
        with self.test_environment():
            self.tests = [Test(name, load_test(paths[name]), manifest.questions.get(name, Spec())) for name in order]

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

    def import_ahead(self) -> None:
        """Load what the cases import, while the sandboxes' libraries load on another core."""
        with self.test_environment():
            for module in sorted({module for test in self.tests if test.outside for module in test.modules}):
                with suppress(Exception):  # the case that needs it will say so
                    importlib.import_module(module)

    def tier(self, plan: Plan) -> int:
        """Of the libraries that a notebook's sandboxes start with."""
        return tier_for(plan.imports, plan.draws or not self.rules.skip_demonstrations)

    def state(self) -> object:
        """The variables of the test files and their helpers. A judge in which they change grades nobody else."""
        files = [case.body.test_func.__globals__ for test in self.tests for case in test.cases[:1] if test.outside]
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
        """The first question that asks for a name is the one that it answers."""
        return next(test for test in self.tests if answer in test.spec.answers)

    @property
    def warnings(self) -> list[str]:
        found = inside_warning([test.name for test in self.tests if not test.outside])
        if not self.manifest.name and self.all_files:
            found.append(
                "A plain Otter zip does not say which of its files are secret, so student code can read them all."
            )
        unused = [key for key in otter_rules.PDF_SETTINGS if self.settings.get(key)]
        if unused := unused + sorted(self.settings.keys() - otter_rules.known_settings(self.settings).keys()):
            found.append(f"These settings have no effect here: {', '.join(unused)}.")
        return found

    @cached_property
    def all_files(self) -> list[str]:
        paths = (path for path in self.files.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return sorted(path.relative_to(self.files).as_posix() for path in paths)

    @cached_property
    def public_files(self) -> list[str]:
        """A plain Otter zip does not say which of its files are secret, and Otter shows them all."""
        return self.manifest.public_files if self.manifest.name else self.all_files

    @cached_property
    def inside_files(self) -> list[str]:
        """Files for hidden inside tests."""
        if all(test.outside for test in self.tests):
            return []
        return sorted(set(self.all_files) - {*self.public_files, *self.manifest.reference_files})

    @cached_property
    def rules(self) -> Rules:
        functions = [name for test in self.tests if test.spec.mode == "function" for name in test.spec.answers]
        seed, variable = self.config.seed, self.config.seed_variable
        seeding = f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
        handout = shapes(self.manifest.handout)
        return Rules(
            tuple(dict.fromkeys(functions)),
            handout,
            stubs=handout - shapes(self.manifest.solution),
            skip_demonstrations=all(test.spec.mode == "function" for test in self.tests),
            seeding="" if seed is None else f"{variable} = {seed}" if variable else seeding,
        )

    @cached_property
    def wanted(self) -> Wanted:
        names = {name for test in self.tests for name in test.spec.answers}
        for test in self.tests:
            if not test.outside:
                names |= {name for case in test.cases for name in test.names_read(case)} - vars(builtins).keys()
        checks = frozenset(test.check_name for test in self.tests)
        return Wanted(
            self.config.assignment_name,
            frozenset(names),
            frozenset(self.rules.functions),
            checks,
            self.rules.handout,
            frozenset(self.public_files),
        )

    @cached_property
    def outline(self) -> Outline:
        files = [test.file for test in self.tests]
        points = {test.name: otter_rules.score(test.file, [True] * len(test.cases)) for test in self.tests}
        view = otter_rules.gradescope_view(files, self.config)
        return Outline(
            self.name,
            points,
            possible=view["score"],
            hidden_visibility=view["tests"][-1]["visibility"] if files else "visible",
            show_public=len(view["tests"]) > len(files),
            show_stdout="stdout_visibility" in view,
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


def read_manifest(source: Path) -> Manifest:
    if not (source / MANIFEST).exists():
        return Manifest(limits=Limits(total_seconds=1200))  # a plain Otter zip, which Gradescope's clock never sees
    data = (source / MANIFEST).read_bytes()
    if json.loads(data)["format"] > FORMAT:
        raise UserError("This autograder zip was built by a newer eigengrade. Upgrade to use it.")
    return msgspec.json.decode(data, type=Manifest)


def _natural(name: str) -> list[Any]:
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
