"""Running the solution in a real kernel, for the instructor to read and to prove that the lesson runs."""

import copy
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from eigengrade.files import write_tree
from eigengrade.release.assign import cell_number
from eigengrade.release.master import Master
from eigengrade.release.problems import Level, Problem

NOT_RUN = re.compile(r"^\s*(grader\.export\(|[%!]pip install)", re.MULTILINE)
CELL_SECONDS = 1800


def execute_solution(master: Master, solution: Any, files: dict[str, bytes]) -> tuple[Any, list[Problem]]:
    """The executed notebook, and a problem for each cell that raised."""
    notebook = copy.deepcopy(solution)
    for cell in notebook.cells:
        lines = cell.source.removeprefix("from checks import grader\n").split("\n")
        if NOT_RUN.search(cell.source) and all(NOT_RUN.match(line) or line[:1] in "#" for line in lines):
            cell.metadata["tags"] = [*cell.metadata.get("tags", []), "skip-execution"]
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch), files)
        try:
            run_in_kernel(notebook, Path(scratch))
        except (RuntimeError, TimeoutError) as error:
            raise master.error(f"the solution cannot be run to its end: {error}") from None
    questions = {cell.number: cell.question for cell in master.cells}
    return notebook, [
        master.problem(f"raises {output.ename}: {output.evalue}", questions.get(number, ""), number, Level.STRICT)
        for cell, number in zip(notebook.cells, map(cell_number, notebook.cells), strict=True)
        for output in cell.get("outputs", [])
        if output.output_type == "error" and "raises-exception" not in cell.metadata.get("tags", [])
    ]


def run_in_kernel(notebook: Any, folder: Path) -> None:
    """From the top, going on after errors. The outputs are left in the notebook."""
    with tempfile.TemporaryDirectory() as sockets:
        # No kernel folders means this very Python, whatever kernels the user has installed.
        specs = KernelSpecManager(kernel_dirs=[])
        kernel = AsyncKernelManager(kernel_spec_manager=specs, transport="ipc", ip=f"{sockets}/kernel")
        client = NotebookClient(notebook, kernel, timeout=CELL_SECONDS, allow_errors=True, record_timing=False)
        client.execute(cwd=folder, env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"}, cleanup_kc=True)
