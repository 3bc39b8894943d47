"""A notebook, reduced to what grading reads."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from eigengrade.program.statements import Statement, parse_cell


class Cell(Struct, omit_defaults=True):
    place: str  # such as "cell 12", counting every cell from the top
    source: str
    is_code: bool = True
    checks: list[str] = []  # questions that Otter's metadata says to check after this cell
    node: Any = None  # as the notebook has it, with its outputs and attachments


def statements(cells: Iterable[Cell]) -> list[Statement]:
    return [replace(found, place=cell.place) for cell in cells if cell.is_code for found in parse_cell(cell.source)]


def shapes(cells: Iterable[Cell]) -> frozenset[str]:
    return frozenset(statement.shape for statement in statements(cells))


def names_script(cells: list[Cell], module: str) -> bool:
    """Whether the notebook speaks of this module's file, as it does of one that the student is to write."""
    return any(re.search(rf"\b{re.escape(module)}\.py\b", cell.source) for cell in cells)
