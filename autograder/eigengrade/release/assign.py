"""Letting `otter assign`'s own code split the master into the handout, the solution and the test files."""

import re
import shlex
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from otter.assign import Assignment
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.tests_manager import AssignmentTestsManager

from eigengrade.files import read_tree
from eigengrade.release.master import Master

OTTER = "otter-grader==7.0.0"
SET_UP = """\
# Run this cell first. On Colab, it asks you to upload {name}-handout.zip.
import sys

if "google.colab" in sys.modules:
    import glob, zipfile, google.colab.files
    if not glob.glob("{name}-handout*.zip"):
        google.colab.files.upload()
    with zipfile.ZipFile(glob.glob("{name}-handout*.zip")[0]) as handout:
        handout.extractall(members=[file for file in handout.namelist() if not file.endswith(".ipynb")])
    %pip install -q {packages}

from checks.notebook import Grader

grader = Grader("{notebook}")"""

HAND_IN = """\
## Hand in

**Save the notebook**, then run the cell below. It warns you if what is saved differs from what you ran, and \
makes the zip to upload. On Colab, choose *File > Download > Download .ipynb* and upload that file."""

SOLUTION_MARKER = re.compile(r"^[ \t]*# (BEGIN|END) SOLUTION.*\n?|[ \t]*# ?SOLUTION( NO PROMPT)?[ \t]*$", re.MULTILINE)


@dataclass
class Views:
    config: Any  # Otter's Assignment
    handout: Any
    solution: Any
    public_tests: dict[str, bytes]
    tests: dict[str, bytes]


def split_master(master: Master, with_checks: bool) -> Views:
    config = Assignment(require_valid_keys=True)
    config.master, config.lang = master.path, "python"
    with tempfile.TemporaryDirectory() as scratch, chdir(master.path.parent):
        out = Path(scratch)
        try:
            transformed = NotebookTransformer(config, AssignmentTestsManager(config)).transform_notebook(
                master.notebook
            )
            config.tests.files |= with_checks or bool(config.tests.url_prefix)
            for folder, hidden in (("all", True), ("public", False)):
                (out / folder).mkdir()
                transformed.write_tests(out / folder, include_hidden=hidden, force_files=hidden)
            transformed.write_transformed_nb(out / "handout", sanitize=True)
            transformed.write_transformed_nb(out / "solution", sanitize=False)
        except Exception as error:
            raise master.error(f"Otter cannot use this notebook: {' '.join(str(error).split())}") from None
        handout, solution = (nbformat.read(out / view, 4) for view in ("handout", "solution"))
        views = Views(config, handout, solution, read_tree(out / "public"), read_tree(out / "all"))
    master.doctests = config.tests.ok_format
    for cell in solution.cells:
        if cell.cell_type == "code":
            cell.source, cell.outputs, cell.execution_count = SOLUTION_MARKER.sub("", cell.source).rstrip(), [], None
    for notebook in (handout, solution):
        for index, cell in enumerate(notebook.cells):
            if not re.fullmatch(r"\d+-\d+", cell.id):  # Otter gives its own cells random ids
                cell.id = f"added-{index}"
    return views


def cell_number(cell: Any) -> int:
    """The master cell that this one came from, or 0."""
    return int(number) if (number := cell.id.partition("-")[0]).isdigit() else 0


def use_our_grader(views: Views, name: str, packages: list[str]) -> None:
    """Replace Otter's first and last cells by ones that set up Colab and use `checks.notebook.Grader`."""
    config = views.config
    set_up = SET_UP.format(name=name, notebook=config.master.name, packages=shlex.join([OTTER, *packages]))
    for notebook in (views.handout, views.solution):
        notebook.cells = [cell for cell in notebook.cells if cell.source != "%pip install -q otter-grader"]
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        if config.init_cell:
            code[0].source = set_up
        if config.export_cell:
            files = [*config.export_cell.files, *config.student_files]
            instructions = notebook.cells[notebook.cells.index(code[-1]) - 1]
            instructions.source = f"{HAND_IN}\n\n{config.export_cell.instructions}".rstrip()
            code[-1].source = f"grader.export({f'files={files}' if files else ''})"
