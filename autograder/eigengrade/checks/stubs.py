"""Telling an untouched stub from an attempt."""

import ast
import inspect
import textwrap
from typing import Any


def is_blank(node: ast.stmt) -> bool:
    """A function with nothing but placeholders in it, or an assignment of `...`."""
    if not isinstance(node, ast.FunctionDef):
        return isinstance(node, ast.Assign) and _is_ellipsis(node.value)
    unfilled = {ast.unparse(t) for s in node.body if isinstance(s, ast.Assign) and is_blank(s) for t in s.targets}
    return all(_is_placeholder(statement, unfilled) for statement in node.body)


def is_still_blank(value: Any) -> bool:
    """The same, for what a name holds in a running notebook. A class is blank if any of its methods is."""
    if inspect.isclass(value):
        methods = [member for member in vars(value).values() if inspect.isfunction(member)]
        return any("..." in _source(method) and is_still_blank(method) for method in methods)
    try:
        return value is ... or inspect.isfunction(value) and is_blank(ast.parse(_source(value)).body[0])
    except (SyntaxError, IndexError):
        return False


def _source(function: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function))
    except OSError:
        return ""


def _is_placeholder(node: ast.stmt, unfilled: set[str]) -> bool:
    if isinstance(node, ast.Return):
        values = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
        return all(value is None or ast.unparse(value) in {"None", "...", *unfilled} for value in values)
    if isinstance(node, ast.Raise):
        return "NotImplementedError" in ast.unparse(node)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, ast.Pass) or isinstance(node, ast.Assign) and is_blank(node)


def _is_ellipsis(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...
