"""Gathering what goes into the two zips, from the master notebook and the files around it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import yaml

from eigengrade import checks
from eigengrade.course import SHARED, Course
from eigengrade.errors import UserError, did_you_mean
from eigengrade.files import read_tree
from eigengrade.intake.notebooks import read_notebook
from eigengrade.program.cells import Cell
from eigengrade.release.assign import OTTER, Views, cell_number, split_master, use_our_grader
from eigengrade.release.datasets import read_data_set
from eigengrade.release.gradescope import PYTHONS
from eigengrade.release.master import Master, read_master
from eigengrade.release.settings import SETTINGS, Settings, read_settings
from eigengrade.results import Written
from eigengrade.suite import otter_rules
from eigengrade.suite.manifest import Manifest
from eigengrade.suite.packages import environment_packages

STUDENT_PACKAGES = [OTTER, "ipykernel", "jupyterlab"]


@dataclass
class Contents:
    name: str
    master: Master
    settings: Settings
    native: bool  # written for eigengrade, so held to all its rules; otherwise an ordinary Otter master
    views: Views
    with_checks: bool
    otter_config: dict[str, Any] = field(default_factory=dict)
    manifest: Manifest = field(default_factory=Manifest)
    public: dict[str, bytes] = field(default_factory=dict)  # for students and the grader
    data: dict[str, bytes] = field(default_factory=dict)  # likewise, from the course's data sets
    private: dict[str, bytes] = field(default_factory=dict)  # for the grader alone
    own: dict[str, bytes] = field(default_factory=dict)  # the solution's versions of files that students hand in
    python: str = PYTHONS[0]  # on Gradescope
    data_titles: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def object_to(self, error: Exception) -> None:
        """For what Otter allows: its courses should build unchanged, so they get only a warning."""
        if self.native:
            raise error
        self.warnings.append(str(error))

    def handout_files(self) -> dict[str, bytes]:
        packages = [line for line in self.manifest.packages if not line.startswith("otter-grader")]
        return {
            "requirements.txt": "".join(f"{line}\n" for line in [*STUDENT_PACKAGES, *packages]).encode(),
            **self.public,
            **{f"tests/{name}": content for name, content in self.views.public_tests.items()},
            self.master.path.name: notebook_bytes(self.views.handout),
        }


def gather(course: Course, path: Path, name: str) -> Contents:
    master, folder = read_master(path), path.parent
    native = (folder / SETTINGS).exists()
    settings = read_settings(folder / SETTINGS) if native else Settings()
    with_checks = tests_import(master, "checks") and not any(folder.glob("checks*"))
    views = split_master(master, with_checks)
    packages = _packages(master, views.config)
    if with_checks:
        use_our_grader(views, name, packages)
    contents, config = Contents(name, master, settings, native, views, with_checks), views.config

    contents.public = _files(master, folder, config.files, "files")
    contents.public |= _files(master, course.root / "solutions" / SHARED, settings.shared, "shared")
    if with_checks:
        contents.public |= {f"checks/{n}": data for n, data in read_tree(Path(checks.__file__).parent).items()}
    contents.private = _files(master, folder, config.autograder_files, "autograder_files")
    contents.own = _files(master, folder, config.student_files, "student_files")
    for data_set in settings.data:
        title, files = read_data_set(course, data_set)
        contents.data_titles.append(title)
        contents.data |= files
    contents.otter_config = _otter_config(course, master, config, contents.warnings)
    if (python := ".".join((config.get_python_version() or contents.python).split(".")[:2])) in PYTHONS:
        contents.python = python
    else:
        contents.warnings.append(
            f"python_version is {python}, which eigengrade cannot run on. It uses {contents.python}."
        )
    for question in settings.forbid.keys() - master.questions.keys():
        guess = did_you_mean(question, master.questions)
        raise UserError(f"{folder / SETTINGS}: [forbid] names {question}, which is not a question.{guess}")
    contents.manifest = Manifest(
        name=name,
        written=_written(master),
        limits=settings.limits,
        handout=_cells(views.handout),
        solution=_cells(views.solution),
        solution_files=contents.own,
        packages=packages,
    )
    return contents


def notebook_bytes(notebook: Any) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def tests_import(master: Master, module: str) -> bool:
    return any(imports(cell.node.source, module) for cell in master.cells if cell.block == "tests")


def imports(source: str, module: str) -> bool:
    return bool(re.search(rf"^\s*(from {module}\b|import ([\w ]+, *)*{module}\b)", source, re.MULTILINE))


def _cells(notebook: Any) -> list[Cell]:
    """As intake would read them, but placed by their number in the master, which the author can find."""
    cells, _ = read_notebook("the notebook", json.dumps(notebook).encode())
    for cell in cells:
        index = int(cell.place.removeprefix("cell ")) - 1
        number = cell_number(notebook.cells[index])
        cell.place = f"cell {number}" if number else f"cell {index + 1} (added by Otter)"
    return cells


def _files(master: Master, folder: Path, names: list[str], setting: str) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for name in names:
        path = folder / name
        if not path.exists():
            raise master.error(
                f"{setting} lists {name}, which is not in {folder}. Add the file, or remove the entry.",
                cell=master.config_cell,
            )
        if path.is_dir():  # Otter puts a folder at the top, wherever it came from
            found |= {f"{path.resolve().name}/{file}": content for file, content in read_tree(path).items()}
        elif ".." in Path(name).parts or Path(name).is_absolute():
            raise master.error(
                f"{setting} lists {name}, which is outside {folder}. Move the file in.", cell=master.config_cell
            )
        else:
            found[Path(name).as_posix()] = path.read_bytes()
    return found


def _packages(master: Master, config: Any) -> list[str]:
    def text(setting: str) -> str:
        [content] = _files(master, master.path.parent, [config[setting]], setting).values()
        return content.decode("utf-8-sig", errors="replace")

    lines = config.requirements or []
    lines = text("requirements").splitlines() if isinstance(lines, str) else list(lines)
    lines += environment_packages(yaml.safe_load(text("environment"))) if config.environment else []
    return [stripped for line in lines if (stripped := re.sub(r"(^|\s)#.*", "", line).strip())]


def _otter_config(course: Course, master: Master, config: Any, warnings: list[str]) -> dict[str, Any]:
    """The course's settings, then the master's."""
    path = course.root / "otter_config.json"
    try:
        settings = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    otter_rules.load_config(settings, str(path))
    for key in (*otter_rules.PDF_SETTINGS, "autograder_dir", "miniconda_path"):
        if settings.get(key) not in (None, False, "/autograder"):
            raise UserError(f"{path}: eigengrade cannot honour the setting {key}. Remove it.")
    for key in ("plugins", "save_environment"):
        if config[key]:
            raise master.error(f"eigengrade does not support {key}. Remove the setting.", cell=master.config_cell)
    settings |= config.generate.get_user_config() if config.generate else {}
    if config.seed.variable:
        settings |= {"seed": config.seed.autograder_value, "seed_variable": config.seed.variable}
    if config.seed_required and not isinstance(settings.get("seed"), int):
        raise master.error("a cell has a `# SEED` line, so set `generate: {seed: 42}`.", cell=master.config_cell)
    if config.name:
        settings["assignment_name"] = config.name
    otter_rules.load_config(settings, master.path.name)
    asked = [key for key in otter_rules.PDF_SETTINGS if settings.pop(key, None)]
    if asked := asked + [key for key in ("solutions_pdf", "template_pdf") if config[key]]:
        warnings.append(f"eigengrade makes no PDFs, so these settings have no effect: {', '.join(asked)}.")
    return settings


def _written(master: Master) -> list[Written]:
    def prose(question: str, block: str) -> list[str]:
        return [cell.node.source for cell in master.block(question, block) if cell.node.cell_type == "markdown"]

    def answer(question: str) -> str:
        return "\n\n".join(cell.node.source for cell in master.block(question, "solution"))

    return [
        Written(name, float(config.get("points") or 0), "".join(prose(name, "question")[-1:]), answer(name))
        for name, config in master.questions.items()
        if config.get("manual")
    ]
