"""The parts of `otter assign` that read a master notebook and split it."""

import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from otter.assign import Assignment
from otter.assign.blocks import (
    BlockType,
    extract_all_fenced_otter_cells,
    get_cell_config,
    is_assignment_config_cell,
    is_block_boundary_cell,
)
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.question_config import QuestionConfig
from otter.assign.solutions import remove_ignored_lines, replace_solutions
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import is_ignore_cell

from eigengrade.files import read_tree

__all__ = [
    "Assignment",
    "BlockType",
    "QuestionConfig",
    "Views",
    "extract_all_fenced_otter_cells",
    "get_cell_config",
    "is_assignment_config_cell",
    "is_block_boundary_cell",
    "is_ignore_cell",
    "remove_ignored_lines",
    "replace_solutions",
    "split",
]


@dataclass(frozen=True)
class Views:
    config: Any  # Otter's Assignment
    handout: Any
    solution: Any
    public_tests: dict[str, bytes]
    tests: dict[str, bytes]


def split(path: Path, notebook: Any, tests_in_files: bool) -> Views:
    config = Assignment(require_valid_keys=True)
    config.master, config.lang = path, "python"
    with tempfile.TemporaryDirectory() as scratch, chdir(path.parent):
        out = Path(scratch)
        transformed = NotebookTransformer(config, AssignmentTestsManager(config)).transform_notebook(notebook)
        config.tests.files |= tests_in_files or bool(config.tests.url_prefix)
        for folder, hidden in (("all", True), ("public", False)):
            (out / folder).mkdir()
            transformed.write_tests(out / folder, include_hidden=hidden, force_files=hidden)
        transformed.write_transformed_nb(out / "handout", sanitize=True)
        transformed.write_transformed_nb(out / "solution", sanitize=False)
        handout, solution = (nbformat.read(out / view, 4) for view in ("handout", "solution"))
        return Views(config, handout, solution, read_tree(out / "public"), read_tree(out / "all"))
