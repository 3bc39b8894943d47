"""Noticing code that runs on the student's Python, and is too new for the grader's."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from .trial import without_magics

GRADERS_PYTHON = "3.14"
_NEWER_BUILTINS = {"frozendict", "sentinel"}


def too_new(cells: list[tuple[str, str]]) -> Iterator[str]:
    """`ast.parse` has a `feature_version`, but lets all of these through."""
    nodes = [
        (number, node) for number, (kind, source) in enumerate(cells, 1) if kind == "code" for node in _nodes(source)
    ]
    lacking = _NEWER_BUILTINS - {_bound_by(node) for _, node in nodes}
    for number, node in nodes:
        if feature := _feature(node, lacking):
            yield f"Warning: cell {number} uses {feature}, which the grader's Python {GRADERS_PYTHON} does not have."


def _nodes(source: str) -> Iterator[ast.AST]:
    with suppress(SyntaxError, ValueError):  # the trial run reports these
        yield from ast.walk(ast.parse(without_magics(source)))


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.alias(asname=str(name)):
            return name
    return getattr(node, "name", None)


def _feature(node: ast.AST, lacking: set[str]) -> str:
    match node:
        case ast.Import() | ast.ImportFrom() if getattr(node, "is_lazy", False):
            return "a lazy import"
        case ast.ListComp(ast.Starred()) | ast.SetComp(ast.Starred()) | ast.GeneratorExp(ast.Starred()):
            return "* in a comprehension"
        case ast.DictComp(value=None):
            return "** in a comprehension"
        case ast.Name(name) if name in lacking:
            return name
    return ""
