"""Letting `otter assign`'s own code split the master into the handout, the solution and the test files."""

import re
import shlex
from typing import Any

from eigengrade.otter_adapter import REQUIREMENT
from eigengrade.otter_adapter.assign import Views, split
from eigengrade.release.master import Master

SET_UP = """\
# Run this cell first.
import os, sys

if "google.colab" in sys.modules and not os.path.isdir("checks"):
    import glob, zipfile
    {fetch}
    for name in glob.glob("{name}-handout*.zip")[:1]:
        with zipfile.ZipFile(name) as handout:
            handout.extractall(members=[file for file in handout.namelist() if not file.endswith(".ipynb")])
        %pip install -q {packages}

if not os.path.isdir("checks"):
    advice = "Keep this notebook in the folder that {name}-handout.zip unpacks to. On Colab, \
run this cell again and choose that zip."
    raise type("Stop", (Exception,), {{"_render_traceback_": lambda self: [advice]}})(advice)

from checks import grader"""
UPLOAD = 'import google.colab.files\n    glob.glob("{name}-handout*.zip") or google.colab.files.upload()'
DOWNLOAD = 'import urllib.request\n    urllib.request.urlretrieve({url!r}, "{name}-handout.zip")'

HAND_IN = """\
## Hand in

**Save the notebook**, then run the cell below. It makes `{name}-submission.zip`, runs what is in it, and says what \
the grader will find. Download the zip from the list of files, and hand it in. On Colab, choose *File > Download > \
Download .ipynb* and hand in that file."""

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


def use_our_grader(views: Views, name: str, packages: list[str], url: str) -> None:
    """Replace Otter's cells by ones that set up Colab and use `checks.grader`."""
    config = views.config
    fetch = (DOWNLOAD if url else UPLOAD).format(name=name, url=url)
    needed = [REQUIREMENT] * config.tests.ok_format + (packages or ["numpy"])
    for notebook in (views.handout, views.solution):
        notebook.cells = [cell for cell in notebook.cells if cell.source != "%pip install -q otter-grader"]
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        if config.init_cell:
            code[0].source = SET_UP.format(name=name, fetch=fetch, packages=shlex.join(needed))
            code[0].metadata["jupyter"] = {"source_hidden": True}
        if config.export_cell:
            files = [*config.export_cell.files, *config.student_files]
            instructions = notebook.cells[notebook.cells.index(code[-1]) - 1]
            instructions.source = f"{HAND_IN.format(name=name)}\n\n{config.export_cell.instructions}".rstrip()
            code[-1].source = f"grader.export({f'files={files}' if files else ''})"
        for cell in code:
            if re.fullmatch(r"grader\.(check|check_all|export)\(.*\)", cell.source):
                cell.source = f"from checks import grader\n{cell.source}"  # so that it works right after a restart
