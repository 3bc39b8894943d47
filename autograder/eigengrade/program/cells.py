"""A notebook, reduced to what grading reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec import Struct

from eigengrade.program.statements import Statement, parse_cell


class Cell(Struct, omit_defaults=True):
    place: str  # such as "cell 12", counting every cell from the top
    source: str
    is_code: bool = True
    checks: list[str] = []  # questions that Otter's metadata says to check after this cell
    figures: list[str] = []  # its saved PNG outputs, in base64


@dataclass(frozen=True, eq=False)
class Step:
    """A statement at its place in a notebook."""

    place: str
    statement: Statement


def steps(cells: Iterable[Cell]) -> Iterator[Step]:
    for cell in cells:
        if cell.is_code:
            yield from (Step(cell.place, statement) for statement in parse_cell(cell.source))
        if cell.checks:
            yield Step(f"after {cell.place}", Statement(1, "pass", "action", checks=tuple(cell.checks)))


def shapes(cells: Iterable[Cell]) -> frozenset[str]:
    return frozenset(step.statement.shape for step in steps(cells))
