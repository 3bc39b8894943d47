"""What a sandbox is told to run: the whole notebook as Jupyter runs it, or a part."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from eigengrade.program.cells import Cell, statements
from eigengrade.program.effects import ANY_NAME, runs_unread_code
from eigengrade.program.statements import Statement


@dataclass(frozen=True)
class Step:
    """A cell, or one statement of it. An error ends the step, and the next one runs."""

    place: str
    line: int
    source: str
    is_cell: bool = False
    question: str = ""  # whose variable it helps to make, if that question forbids some calls
    forbidden: tuple[str, ...] = ()


@dataclass(frozen=True)
class Script:
    steps: tuple[Step, ...]
    whole: bool  # runs in IPython's shell, with the libraries loaded and its own copy of the data
    imports: frozenset[str] = frozenset()  # with ANY_NAME if reading cannot tell them all


def partial_script(chosen: Iterable[Statement], seeding: str = "") -> Script:
    found = list(chosen)
    imports = _imports(found)
    return Script((*map(_step, found), *_seeding("the end", seeding)), "IPython" in imports, imports)


def whole_script(cells: list[Cell], seeding: str = "", split: Iterable[str] = ()) -> Script:
    """Cells whose place is in `split` run a statement at a time, so that an error spoils only its own."""
    steps, split = [], set(split)
    for cell in cells:
        if cell.is_code:
            steps += [] if cell.source.startswith("%%") else _seeding(cell.place, seeding)  # as in Otter
            steps += map(_step, statements([cell])) if cell.place in split else [Step(cell.place, 1, cell.source, True)]
        if cell.checks:
            checks = "\n".join(f"__import__('otter').Notebook().check({question!r})" for question in cell.checks)
            steps += [*_seeding(place := f"after {cell.place}", seeding), Step(place, 1, checks)]
    found = statements(cells)
    unknown = {ANY_NAME for statement in found if statement.error or runs_unread_code(statement.reads)}
    return Script(tuple(steps), whole=True, imports=_imports(found) | unknown)


def cut_short(cells: list[Cell], failed_at: Mapping[str, int]) -> list[str]:
    """The places of cells whose failure at a line, or at 0 for the whole cell, kept other statements from running."""
    return [
        cell.place
        for cell in cells
        if cell.place in failed_at
        and len(found := statements([cell])) > 1
        and any(s.line > failed_at[cell.place] and (s.binds or s.alters - {"print", "display"}) for s in found)
    ]


def _imports(found: list[Statement]) -> frozenset[str]:
    return frozenset(name for statement in found for name in statement.imports)


def _step(statement: Statement) -> Step:
    return Step(statement.place, statement.line, statement.source)


def _seeding(place: str, seeding: str) -> list[Step]:
    return [Step(f"before {place}", 1, seeding)] if seeding else []


def seeding_for(seed: int | None, variable: str | None) -> str:
    """What Otter runs at the start of every cell."""
    if seed is None:
        return ""
    return (
        f"{variable} = {seed}"
        if variable
        else f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
    )
