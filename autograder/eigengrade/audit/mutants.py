"""Small wrong changes to the solution. The tests should notice each one."""

import ast
import copy
import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from eigengrade.program.cells import Cell, shapes, statements

OPERATORS: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult},
    **{ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.MatMult: ast.Mult, ast.And: ast.Or, ast.Or: ast.And},
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
}
NEAR_NAMES = {"mean": "sum", "sum": "mean", "min": "max", "max": "min", "std": "var", "argmax": "argmin", "eigh": "eig"}


@dataclass(frozen=True)
class Mutant:
    name: str  # what to list under [equivalent]
    diff: str
    cells: tuple[Cell, ...]


def mutants(solution: list[Cell], handout: list[Cell], places: Collection[str]) -> list[Mutant]:
    """Of what students write in these cells, and not of the code that they are given."""
    given, found = shapes(handout), {}
    for statement in statements(solution):
        if (
            statement.place not in places
            or statement.shape in given
            or statement.kind in ("import", "broken")
            or not statement.binds | statement.alters - {"print"}
        ):
            continue
        tree = ast.parse(statement.source).body[0]
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
        before = ast.unparse(tree).splitlines()
        stubs = (s for s in statements(handout) if s.place == statement.place and not s.error)
        starter = {line.strip() for stub in stubs for line in ast.unparse(ast.parse(stub.source)).splitlines()}
        for changed in _mutations(tree):
            source = ast.unparse(ast.fix_missing_locations(changed))
            diff = list(difflib.unified_diff(before, source.splitlines(), n=0, lineterm=""))[3:]
            added = [line[1:].strip() for line in diff if line[0] == "+" and line[1:].strip() != "pass"]
            if any(line[0] == "-" and line[1:].strip() not in starter for line in diff):
                change = added[0] if added else f"no {diff[0][1:].strip()}"
                name = f"{min(statement.binds, default=statement.place)}: {change}"
                cells = tuple(
                    Cell(c.place, c.source.replace(statement.source, source), c.is_code, c.checks)
                    if c.place == statement.place
                    else c
                    for c in solution
                )
                found[name] = Mutant(name, "\n".join(diff), cells)
    return list(found.values())


def _mutations(node: ast.AST) -> Iterator[Any]:
    """Copies of the node, each with one change somewhere below it."""
    for field, value in ast.iter_fields(node):
        if field in ("targets", "target", "annotation", "returns") or isinstance(node, ast.Raise | ast.Assert):
            continue
        for index, child in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(child, ast.AST):
                is_callee = field == "func"
                for replacement in (*_replacements(child, is_callee), *_mutations(child)):
                    changed = copy.copy(node)
                    if isinstance(value, list):
                        replacement = [*value[:index], *([replacement] if replacement else []), *value[index + 1 :]]
                    setattr(changed, field, replacement)
                    yield changed


def _replacements(node: ast.AST, is_callee: bool) -> Iterator[ast.AST | None]:
    if type(node) in OPERATORS:
        yield OPERATORS[type(node)]()
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T") | ast.Subscript(operand):
            yield operand
        case ast.Attribute(owner, name) if is_callee and name in NEAR_NAMES:
            yield ast.Attribute(owner, NEAR_NAMES[name])
        case ast.Call(_, [argument, *_]):
            yield argument
        case ast.Call(ast.Attribute(owner, _), []):
            yield owner
        case ast.keyword():
            yield None
        case ast.AugAssign() | ast.Expr(ast.Call()) | ast.If() | ast.Assign([ast.Subscript()]):
            yield ast.Pass()
