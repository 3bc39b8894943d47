"""Reading a master notebook, and saying where an author's slip is before Otter trips over it."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import yaml

from eigengrade.errors import UserError, did_you_mean
from eigengrade.otter_adapter.assign import (
    Assignment,
    BlockType,
    QuestionConfig,
    extract_all_fenced_otter_cells,
    get_cell_config,
    is_assignment_config_cell,
    is_block_boundary_cell,
    is_ignore_cell,
    remove_ignored_lines,
    replace_solutions,
)
from eigengrade.release.problems import Level, Problem

MARKERS = ["# ASSIGNMENT CONFIG", *(f"# {side} {block.name}" for side in ("BEGIN", "END") for block in BlockType)]
MISSPELT_BOUNDARY = re.compile(r"#\s*(BEGIN|END)\s*\w+\s*$")


@dataclass
class MasterCell:
    number: int
    node: Any
    question: str = ""
    block: str = ""  # "question", "prompt", "solution" or "tests"; empty outside questions

    @property
    def function(self) -> str:
        return match[1] if (match := re.search(r"^def (\w+)", self.node.source, re.MULTILINE)) else ""


@dataclass
class Master:
    path: Path
    notebook: Any  # its cell ids are "n-i" for the i-th part of cell n, so that Otter's output can be traced back
    cells: list[MasterCell] = field(default_factory=list)  # without Otter's own boundary cells
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)
    starts: dict[str, int] = field(default_factory=dict)  # the cell that opens each question
    config_cell: int = 0

    def error(self, message: str, question: str = "", cell: int = 0) -> UserError:
        place = [self.path.name, question and f"question {question}", f"cell {cell}" if cell else ""]
        return UserError(f"{', '.join(filter(None, place))}: {message}")

    def problem(self, message: str, question: str = "", cell: int = 0, level: Level = Level.ERROR) -> Problem:
        return Problem(str(self.error(message, question, cell)), level, cell)

    def block(self, question: str, block: str) -> list[MasterCell]:
        return [cell for cell in self.cells if (cell.question, cell.block) == (question, block)]


def read_master(path: Path) -> tuple[Master, list[Problem]]:
    """A slip in one cell is listed, and reading goes on. One in the nesting of blocks would make the rest nonsense."""
    master, problems = Master(path, _read_notebook(path)), list[Problem]()
    notebook = master.notebook
    if notebook.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
        raise master.error(f"eigengrade supports Python, not {notebook.metadata.kernelspec.language}.")
    originals, notebook.cells, notebook.nbformat_minor = notebook.cells, [], 5
    open_blocks: list[MasterCell] = []
    try:
        for number, original in enumerate(originals, 1):
            original.source = original.source.replace("\r\n", "\n")
            with _slips(master, open_blocks, number, problems):
                for part, node in enumerate(extract_all_fenced_otter_cells([original])):
                    node["id"] = f"{number}-{part}"
                    notebook.cells.append(node)
                    if not is_ignore_cell(node):
                        problems += _read_cell(master, MasterCell(number, node), open_blocks)
        if open_blocks:
            raise _unclosed(master, open_blocks[-1])
    except UserError as error:
        problems.append(Problem(str(error)))
    if not master.questions and any("nbgrader" in cell.metadata for cell in originals):
        raise master.error("this is a source notebook of nbgrader's. eigengrade builds masters in Otter's format.")
    return master, [*problems, *_check_points(master)]


def _check_points(master: Master) -> Iterator[Problem]:
    """Otter refuses these without saying where."""
    for question, config in master.questions.items():
        cells, points = master.block(question, "tests"), config.get("points")
        given = sum(
            float(n) for cell in cells for n in re.findall(r"^points: *(\d*\.?\d+)", cell.node.source, re.MULTILINE)
        )
        if isinstance(points, int | float) and given > points + 1e-9:
            text = (
                f"the cases' points add up to {given:g}, which is more than the question's {points:g}. Change either."
            )
            yield master.problem(text, question, master.starts[question])
        if isinstance(points, list) and cells and len(points) != len(cells):
            text = f"points lists {len(points)} numbers, and there are {len(cells)} cases. Give one for each."
            yield master.problem(text, question, master.starts[question])


def _read_notebook(path: Path) -> Any:
    try:
        return nbformat.convert(nbformat.reader.reads(json.dumps(json.loads(path.read_bytes()))), 4)
    except Exception as error:
        raise UserError(f"{path} is not a notebook: {error}") from None


@contextmanager
def _slips(master: Master, open_blocks: list[MasterCell], number: int, problems: list[Problem]) -> Iterator[None]:
    question = open_blocks[0].question if open_blocks else ""
    try:
        yield
    except UserError:
        raise
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise master.error(f"{line}{error.problem}. Write settings as `key: value`.", question, number) from None
    except Exception as error:
        text = " ".join(str(error).partition(" in ['")[0].split())  # Otter appends the cell's every line
        sentence = text if text.endswith((".", "?")) else f"{text}."
        problem = master.error(f"{sentence} Correct this cell.", question, number)
        if not any(cell.number == number for cell in master.cells):  # so it was meant to open or close a block
            raise problem from None
        problems.append(Problem(str(problem)))


def _read_cell(master: Master, cell: MasterCell, open_blocks: list[MasterCell]) -> list[Problem]:
    node, first_line = cell.node, cell.node.source.partition("\n")[0].strip()
    if open_blocks:
        cell.question, cell.block = open_blocks[0].question, open_blocks[-1].block
    if is_assignment_config_cell(node):
        master.config_cell = cell.number
        problems = _check_keys(master, cell, Assignment)
        if problems:  # such as settings of Otter's earlier versions, which this one would refuse
            known = {key: value for key, value in get_cell_config(node).items() if key in Assignment.__annotations__}
            node.source = f"# ASSIGNMENT CONFIG\n{yaml.safe_dump(known)}"
        return problems
    for block in BlockType:
        if is_block_boundary_cell(node, block):
            return _open_block(master, cell, block.value, open_blocks)
        if is_block_boundary_cell(node, block, end=True):
            if block.value not in [opened.block for opened in open_blocks]:
                raise ValueError(f"END {block.name} has no BEGIN {block.name} before it")
            if (opened := open_blocks.pop()).block != block.value:
                raise _unclosed(master, opened)
            return []
    is_alone = first_line == node.source.strip() or "QUESTION" in first_line or "CONFIG" in first_line
    if node.cell_type != "raw" and first_line in MARKERS and is_alone:
        text = f"`{first_line}` is in a {node.cell_type} cell, where Otter does not see it. Make this a raw cell."
        raise master.error(text, cell.question, cell.number)
    if node.cell_type == "raw" and MISSPELT_BOUNDARY.match(first_line):
        text = f"Otter does not know '{first_line}'.{did_you_mean(first_line, MARKERS)}"
        raise master.error(text, cell.question, cell.number)
    master.cells.append(cell)
    lines = remove_ignored_lines(node.source.split("\n"))
    if cell.block == "solution" and node.cell_type == "code":
        replace_solutions(lines, "python")
    if cell.block == "tests":
        if node.cell_type != "code":
            master.cells.pop()
            raise ValueError("A tests block can hold only code cells. Is `# END TESTS` missing above?")
        ast.parse(node.source, "the test")
    return []


def _open_block(master: Master, cell: MasterCell, block: str, open_blocks: list[MasterCell]) -> list[Problem]:
    if len(open_blocks) > (block != "question"):
        raise _unclosed(master, open_blocks[-1])
    problems = []
    if block == "question":
        # Otter ignores unknown question settings, and courses use that for notes of their own.
        problems = _check_keys(master, cell, QuestionConfig)
        cell.question = str(QuestionConfig(config := get_cell_config(cell.node)).name)
        if cell.question in master.questions:
            text = f"An earlier question is also named {cell.question}. Rename one."
            problems.append(master.problem(text, cell=cell.number, level=Level.STRICT))
            cell.question += f" (cell {cell.number})" * bool(config.get("manual"))  # so that both can be marked
        master.questions[cell.question], master.starts[cell.question] = config, cell.number
    elif not open_blocks:
        raise ValueError(f"BEGIN {block.upper()} is outside any question")
    cell.block = block
    open_blocks.append(cell)
    return problems


def _check_keys(master: Master, cell: MasterCell, kind: Any) -> list[Problem]:
    if not isinstance(config := get_cell_config(cell.node) or {}, dict):
        raise ValueError("The settings should be lines of the form `key: value`")
    guesses = {key: did_you_mean(str(key), kind.__annotations__) for key in config if key not in kind.__annotations__}
    return [
        master.problem(
            f"{key} is not one of Otter's settings.{guess}",
            cell=cell.number,
            level=Level.STRICT if guess else Level.WARNING,
        )
        for key, guess in guesses.items()
    ]


def _unclosed(master: Master, cell: MasterCell) -> UserError:
    name = cell.block.upper()
    return master.error(
        f"BEGIN {name} is never closed. Add a raw cell with `# END {name}`.", cell.question, cell.number
    )
