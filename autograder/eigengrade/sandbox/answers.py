"""Keeping hold of the student's functions while later cells rebind their names."""

import ast
import inspect
import os
import sys
from collections.abc import Callable, Container
from typing import Any

NOT_LIBRARIES = ("__main__", "functools", "eigengrade.sandbox.runner")  # the notebook, `partial`, and stand-ins


class Answers:
    def __init__(self, names: dict[str, Any], wanted: list[str], borrowed: dict[str, Callable[..., Any]]) -> None:
        """`borrowed` holds stand-ins, which take the place of the student's own functions of those names."""
        self.functions: dict[str, Any] = dict.fromkeys(wanted)
        self.replaced: dict[str, Any] = {}
        self._names, self._borrowed = names, borrowed
        self._stubs: list[Any] = []
        names.update(borrowed)

    def remember(self, blank: bool) -> None:
        """Keep the last function or module bound to each name, unless it is a stub or hides the student's own."""
        for name, stand_in in self._borrowed.items():
            if callable(own := self._names.get(name)) and own is not stand_in:
                self.replaced[name] = own
            self._names[name] = stand_in
        for name, kept in self.functions.items():
            value = self._names.get(name)
            if value is kept or not (callable(value) or inspect.ismodule(value)):
                continue
            if blank:
                self._stubs.append(value)
            replaceable = kept is None or kept in self._stubs or _from_library(kept)
            if replaceable or not (value in self._stubs or _from_library(value)):
                self.functions[name] = value

    def restore(self) -> None:
        for name, function in self.functions.items():
            if function is not None:
                self._names[name] = function
                # Answers that live in a .py file call each other through that file's names.
                if not _from_library(function) and (home := getattr(function, "__globals__", None)):
                    home.update(self._borrowed)


def bare_definition(source: str, names: Container[str]) -> ast.Module | None:
    """A function without its annotations and computed defaults, which may name data that grading does not have."""
    match tree := ast.parse(source):
        case ast.Module([ast.FunctionDef(name=name) as function]) if name in names:
            function.returns = None
            for argument in function.args.args:
                argument.annotation = None
            defaults = function.args.defaults
            defaults[:] = [value if isinstance(value, ast.Constant) else ast.Constant(None) for value in defaults]
            return tree
    return None


def _from_library(value: Any) -> bool:
    if inspect.ismodule(value):
        return True
    name = getattr(value, "__module__", None) or getattr(type(value), "__module__", "")
    if name in NOT_LIBRARIES:
        return False
    return not (getattr(sys.modules.get(name), "__file__", None) or "").startswith(os.environ["HOME"])
