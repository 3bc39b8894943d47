"""Comparing the functions that are running with those in the saved notebook."""

import ast
import inspect
import json
import textwrap
from pathlib import Path
from typing import Any

from .stubs import is_blank


def running_definition(function: Any) -> ast.stmt | None:
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError):
        return None


def export_warnings(path: Path, names: dict[str, Any], answers: list[str]) -> list[str]:
    from IPython.core.inputtransformer2 import TransformerManager

    saved: dict[str, ast.stmt] = {}
    for cell in json.loads(path.read_bytes())["cells"]:
        try:
            body = ast.parse(TransformerManager().transform_cell("".join(cell["source"]))).body
        except SyntaxError:
            continue
        for node in body if cell["cell_type"] == "code" else []:
            if isinstance(node, ast.FunctionDef) and not (node.name in saved and is_blank(node)):
                saved[node.name] = node

    warnings = []
    for name in dict.fromkeys([*answers, *saved]):
        own = getattr(names.get(name), "__module__", None) == names.get("__name__")
        running = running_definition(names[name]) if own and name in names else None
        is_def = isinstance(running, ast.FunctionDef) and running.name == name
        if running and is_def and ast.dump(running) != ast.dump(saved.get(name, ast.Pass())):
            warnings.append(
                f"the {name} that is saved in {path.name} differs from the one that is running. "
                "Run its cell, save the notebook, and export again."
            )
        elif name in answers and name in saved and is_blank(saved[name]):
            warnings.append(f"{name} is still blank in {path.name}.")
    return warnings
