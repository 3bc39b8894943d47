"""Letting `otter assign`'s own code split the master into the handout, the solution and the test files."""

import re
import shlex
from typing import Any

from eigengrade.otter_adapter import REQUIREMENT
from eigengrade.otter_adapter.assign import Views, split
from eigengrade.release.master import Master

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


def split_master(master: Master, with_checks: bool) -> Views:
    try:
        views = split(master.path, master.notebook, tests_in_files=with_checks)
    except Exception as error:
        raise master.error(f"Otter cannot use this notebook: {' '.join(str(error).split())}") from None
    handout, solution = views.handout, views.solution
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
    set_up = SET_UP.format(name=name, notebook=config.master.name, packages=shlex.join([REQUIREMENT, *packages]))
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
