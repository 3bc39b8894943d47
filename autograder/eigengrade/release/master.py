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
    config_cell: int = 0

    def error(self, message: str, question: str = "", cell: int = 0) -> UserError:
        place = [self.path.name, question and f"question {question}", f"cell {cell}" if cell else ""]
        return UserError(f"{', '.join(filter(None, place))}: {message}")

    def problem(self, message: str, question: str = "", cell: int = 0, level: Level = Level.ERROR) -> Problem:
        return Problem(str(self.error(message, question, cell)), level)

    def block(self, question: str, block: str) -> list[MasterCell]:
        return [cell for cell in self.cells if (cell.question, cell.block) == (question, block)]


def read_master(path: Path) -> Master:
    try:
        notebook = nbformat.convert(nbformat.reader.reads(json.dumps(json.loads(path.read_bytes()))), 4)
    except Exception as error:
        raise UserError(f"{path} is not a notebook: {error}") from None
    master = Master(path, notebook)
    if notebook.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
        raise master.error(f"eigengrade supports Python, not {notebook.metadata.kernelspec.language}.")
    originals, notebook.cells, notebook.nbformat_minor = notebook.cells, [], 5
    open_blocks: list[MasterCell] = []
    for number, original in enumerate(originals, 1):
        original.source = original.source.replace("\r\n", "\n")
        with _slips(master, open_blocks, number):
            for part, node in enumerate(extract_all_fenced_otter_cells([original])):
                node["id"] = f"{number}-{part}"
                notebook.cells.append(node)
                if not is_ignore_cell(node):
                    _read_cell(master, MasterCell(number, node), open_blocks)
    if open_blocks:
        raise _unclosed(master, open_blocks[-1])
    return master


@contextmanager
def _slips(master: Master, open_blocks: list[MasterCell], number: int) -> Iterator[None]:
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
        raise master.error(f"{sentence} Correct this cell.", question, number) from None


def _read_cell(master: Master, cell: MasterCell, open_blocks: list[MasterCell]) -> None:
    node = cell.node
    if open_blocks:
        cell.question, cell.block = open_blocks[0].question, open_blocks[-1].block
    if is_assignment_config_cell(node):
        master.config_cell = cell.number
        _check_keys(get_cell_config(node), Assignment)
        return
    for block in BlockType:
        if is_block_boundary_cell(node, block):
            return _open_block(master, cell, block.value, open_blocks)
        if is_block_boundary_cell(node, block, end=True):
            if block.value not in [opened.block for opened in open_blocks]:
                raise ValueError(f"END {block.name} has no BEGIN {block.name} before it")
            if (opened := open_blocks.pop()).block != block.value:
                raise _unclosed(master, opened)
            return
    if node.cell_type == "raw" and MISSPELT_BOUNDARY.match(line := node.source.partition("\n")[0]):
        known = [f"# {side} {block.name}" for side in ("BEGIN", "END") for block in BlockType]
        raise master.error(f"Otter does not know '{line}'.{did_you_mean(line, known)}", cell.question, cell.number)
    lines = remove_ignored_lines(node.source.split("\n"))
    if cell.block == "solution" and node.cell_type == "code":
        replace_solutions(lines, "python")
    if cell.block == "tests":
        if node.cell_type != "code":
            raise ValueError("A tests block can hold only code cells. Is `# END TESTS` missing above?")
        ast.parse(node.source, "the test")
    master.cells.append(cell)


def _open_block(master: Master, cell: MasterCell, block: str, open_blocks: list[MasterCell]) -> None:
    if len(open_blocks) > (block != "question"):
        raise _unclosed(master, open_blocks[-1])
    if block == "question":
        config = get_cell_config(cell.node)
        _check_keys(config, QuestionConfig)
        cell.question = str(QuestionConfig(config).name)
        if cell.question in master.questions:
            raise ValueError(f"An earlier question is also named {cell.question}")
        master.questions[cell.question] = config
    elif not open_blocks:
        raise ValueError(f"BEGIN {block.upper()} is outside any question")
    cell.block = block
    open_blocks.append(cell)


def _check_keys(config: Any, kind: Any) -> None:
    if not isinstance(config, dict):
        raise ValueError("The settings should be lines of the form `key: value`")
    for key in config.keys() - kind.__annotations__.keys():
        # Otter ignores unknown question settings, and courses use that for notes of their own.
        if (guess := did_you_mean(str(key), kind.__annotations__)) or kind is Assignment:
            raise ValueError(f"{key} is not one of Otter's settings.{guess}")


def _unclosed(master: Master, cell: MasterCell) -> UserError:
    name = cell.block.upper()
    return master.error(
        f"BEGIN {name} is never closed. Add a raw cell with `# END {name}`.", cell.question, cell.number
    )
