"""Reading what the author wrote: the master notebook and the files around it."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from eigengrade import checks
from eigengrade.checks.versions import GRADERS_PYTHON
from eigengrade.course import SHARED, Course
from eigengrade.errors import UserError
from eigengrade.files import read_tree
from eigengrade.intake.notebooks import read_notebook
from eigengrade.otter_adapter import grading
from eigengrade.otter_adapter.assign import Views
from eigengrade.program.cells import Cell, statements
from eigengrade.program.program import is_installed
from eigengrade.program.statements import parse_cell
from eigengrade.release.assign import cell_number, split_master, use_our_grader
from eigengrade.release.datasets import read_data_set
from eigengrade.release.master import Master, MasterCell, read_master
from eigengrade.release.problems import Level, Problem, warnings_from
from eigengrade.release.settings import SETTINGS, Settings, read_settings
from eigengrade.results import Written
from eigengrade.suite.packages import environment_packages, requirement_lines


@dataclass(frozen=True)
class Source:
    name: str
    master: Master
    views: Views
    settings: Settings
    strict: bool  # written for eigengrade, so held to all its rules; otherwise an ordinary Otter master
    with_checks: bool
    otter_config: dict[str, Any]
    packages: list[str]
    public: dict[str, bytes]  # for students and the grader
    data: dict[str, bytes]  # likewise, from the course's data sets
    data_titles: list[str]
    private: dict[str, bytes]  # for the grader alone
    own: dict[str, bytes]  # the solution's versions of files that students hand in

    @cached_property
    def handout(self) -> list[Cell]:
        return _cells(self.views.handout)

    @cached_property
    def solution(self) -> list[Cell]:
        return _cells(self.views.solution)

    @property
    def written(self) -> list[Written]:
        return _written(self.master)

    @property
    def has_doctests(self) -> bool:
        return self.views.config.tests.ok_format

    def cases(self, question: str) -> list[MasterCell]:
        """The test cells that become cases. Of several functions with one name, Otter keeps only the last."""
        cells = self.master.block(question, "tests")
        return cells if self.has_doctests else list({cell.function or cell.number: cell for cell in cells}.values())


def read_source(course: Course, path: Path, name: str) -> tuple[Source, list[Problem]]:
    folder, strict = path.parent, path.with_name(SETTINGS).exists()
    master, slips = read_master(path)
    warnings_from(slips, strict)  # Otter cannot read on past an error
    settings = read_settings(folder / SETTINGS) if strict else Settings()
    with_checks = tests_import(master, "checks") and not any(folder.glob("checks*"))
    views = split_master(master, with_checks)
    config = views.config
    packages = _packages(master, config)
    public = _files(master, folder, config.files, "files")
    public |= _files(master, course.root / "solutions" / SHARED, settings.shared, "shared")
    if with_checks:
        use_our_grader(views, name, packages, settings.handout_url)
        public |= {f"checks/{file}": data for file, data in read_tree(Path(checks.__file__).parent).items()}
    data_sets = [read_data_set(course, data_set) for data_set in settings.data]
    otter_config, warnings = _otter_config(course, master, config)
    if (python := ".".join((config.get_python_version() or GRADERS_PYTHON).split(".")[:2])) != GRADERS_PYTHON:
        warnings.append(f"python_version is {python}, which eigengrade cannot run on. It uses {GRADERS_PYTHON}.")
    source = Source(
        name,
        master,
        views,
        settings,
        strict,
        with_checks,
        otter_config,
        packages,
        public,
        data={file: content for _, files in data_sets for file, content in files.items()},
        data_titles=list(dict.fromkeys(title for title, _ in data_sets)),
        private=_files(master, folder, config.autograder_files, "autograder_files"),
        own=_files(master, folder, config.student_files, "student_files"),
    )
    return source, [*slips, *(Problem(warning, Level.WARNING) for warning in warnings), *_unlisted_modules(source)]


def _unlisted_modules(source: Source) -> Iterator[Problem]:
    given = {name.partition("/")[0].removesuffix(".py") for name in (*source.public, *source.own, *source.private)}
    folder = source.master.path.parent
    for statement in statements(source.solution):
        for module in sorted(statement.modules - given - {""}):
            path = next((path for path in (folder / module, folder / f"{module}.py") if path.exists()), None)
            if path and not is_installed(module) and not any(f"{module}.py" in s.source for s in source.solution):
                text = f"{statement.place} imports {path.name}, which students will lack. List it under `files`."
                yield source.master.problem(text, level=Level.WARNING)


def tests_import(master: Master, module: str) -> bool:
    return any(imports(cell.node.source, module) for cell in master.cells if cell.block == "tests")


def imports(source: str, module: str) -> bool:
    return any(module in statement.modules for statement in parse_cell(source))


def _cells(notebook: Any) -> list[Cell]:
    """As intake would read them, but placed by their number in the master, which the author can find."""
    cells, _ = read_notebook("the notebook", json.dumps(notebook).encode())
    for cell in cells:
        index = int(cell.place.removeprefix("cell ")) - 1
        number = cell_number(notebook.cells[index])
        cell.node = None
        cell.place = f"cell {number}" if number else f"cell {index + 1} (added by Otter)"
    return cells


def _files(master: Master, folder: Path, names: list[str], setting: str) -> dict[str, bytes]:
    if missing := [name for name in names if not (folder / name).exists()]:
        text = f"{setting} lists {' and '.join(missing)}, which is not in {folder}. Add the file, or remove the entry."
        raise master.error(text, cell=master.config_cell)
    found: dict[str, bytes] = {}
    for name in names:
        path = folder / name
        if path.is_dir():  # Otter puts a folder at the top, wherever it came from
            found |= {f"{path.resolve().name}/{file}": content for file, content in read_tree(path).items()}
        elif not Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder)):
            raise master.error(
                f"{setting} lists {name}, which is outside {folder}. Move the file in.", cell=master.config_cell
            )
        else:
            found[os.path.relpath(path, folder)] = path.read_bytes()
    return found


def _packages(master: Master, config: Any) -> list[str]:
    def text(setting: str) -> str:
        if not (path := master.path.parent / config[setting]).is_file():
            raise master.error(f"{setting} names {config[setting]}, which is not there.", cell=master.config_cell)
        return path.read_text("utf-8-sig", "replace")

    lines = config.requirements or []
    lines = text("requirements").splitlines() if isinstance(lines, str) else list(lines)
    lines += environment_packages(yaml.safe_load(text("environment"))) if config.environment else []
    return requirement_lines(lines)


def _otter_config(course: Course, master: Master, config: Any) -> tuple[dict[str, Any], list[str]]:
    """The course's settings, then the master's. Also returns warnings."""
    path = course.root / "otter_config.json"
    try:
        settings = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    if (course.root / "solutions").is_dir():  # elsewhere the file is Otter's, which forgives more
        grading.load_config(settings, str(path))
    settings |= config.generate.get_user_config() if config.generate else {}
    if grading.settings_with_effect({"plugins": config.plugins}):
        raise master.error("eigengrade does not support plugins. Remove the setting.", cell=master.config_cell)
    if config.seed.variable:
        settings |= {"seed": config.seed.autograder_value, "seed_variable": config.seed.variable}
    if config.seed_required and not isinstance(settings.get("seed"), int):
        raise master.error("a cell has a `# SEED` line, so set `generate: {seed: 42}`.", cell=master.config_cell)
    if config.name:
        settings["assignment_name"] = config.name
    kept = grading.settings_with_effect(settings)
    grading.load_config(kept, master.path.name)
    pdfs = [key for key in ("solutions_pdf", "template_pdf") if config[key]]
    return kept, grading.about_ignored(settings | {key: config[key] for key in (*pdfs, "plugins", "save_environment")})


def _written(master: Master) -> list[Written]:
    def prose(question: str, block: str) -> list[str]:
        return [cell.node.source for cell in master.block(question, block) if cell.node.cell_type == "markdown"]

    def answer(question: str) -> str:
        return "\n\n".join(cell.node.source for cell in master.block(question, "solution"))

    return [
        Written(name, _points(config), "".join(prose(name, "question")[-1:]), answer(name))
        for name, config in master.questions.items()
        if config.get("manual")
    ]


def _points(config: dict[str, Any]) -> float:
    points = config.get("points") or 0
    return float(sum(points) if isinstance(points, list) else points if isinstance(points, int | float) else 0)
