"""Telling an untouched stub from an attempt."""

import ast


def is_blank(node: ast.stmt) -> bool:
    """A function with nothing but placeholders in it, or an assignment of `...`."""
    if not isinstance(node, ast.FunctionDef):
        return isinstance(node, ast.Assign) and _is_ellipsis(node.value)
    unfilled = {ast.unparse(t) for s in node.body if isinstance(s, ast.Assign) and is_blank(s) for t in s.targets}
    return all(_is_placeholder(statement, unfilled) for statement in node.body)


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
