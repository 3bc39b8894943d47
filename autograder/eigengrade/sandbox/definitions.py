"""Keeping hold of the student's functions while later statements rebind their names, and replacing wrong ones."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

NOT_LIBRARIES = ("__main__", "functools")  # the notebook, and `partial`


class Definitions:
    def __init__(self, names: dict[str, Any], wanted: list[str], stubs: Collection[tuple[str, int]]) -> None:
        self._names, self._stubs = names, stubs
        self._last: dict[str, Any] = dict.fromkeys(wanted)
        self._borrowed: dict[str, Any] = {}

    def after_statement(self) -> None:
        """Keep the last function bound to each name, unless it is a stub or a library's and hides the student's own."""
        self._names.update(self._borrowed)
        for name, kept in self._last.items():
            value = self._names.get(name)
            if value is not kept and callable(value) and (self._is_answer(value) or not self._is_answer(kept)):
                self._last[name] = value

    def use_last(self) -> None:
        self._names.update({name: function for name, function in self._last.items() if function is not None})

    def borrow(self, name: str, value: Any) -> None:
        """Put the solution's value in place. A function stays there, and also takes over the student's aliases."""
        own = self._names.get(name)
        if inspect.isfunction(value) or inspect.isclass(value):
            if inspect.isfunction(own) and inspect.isfunction(value):
                value = _called_like(own, value)
            functions = (f for f in (own, *self._last.values()) if inspect.isfunction(f) and not _from_library(f))
            for home in (self._names, *(f.__globals__ for f in functions)):  # answers in a .py file use its names
                aliases = [key for key, held in home.items() if held is own and callable(own)]
                home.update(dict.fromkeys([name, *aliases], value))
            self._borrowed[name] = self._last[name] = value
        self._names[name] = value

    def _is_answer(self, value: Any) -> bool:
        if inspect.isfunction(value) and (value.__code__.co_filename, value.__code__.co_firstlineno) in self._stubs:
            return False
        return value is not None and not _from_library(value)


def _called_like(own: Callable[..., Any], reference: Callable[..., Any]) -> Callable[..., Any]:
    """The student may have renamed the parameters."""

    @functools.wraps(reference)
    def borrowed(*args: Any, **kwargs: Any) -> Any:
        with suppress(TypeError, ValueError):
            bound = inspect.signature(own).bind(*args, **kwargs)
            args, kwargs = bound.args, bound.kwargs
        return reference(*args, **kwargs)

    return borrowed


def _from_library(value: Any) -> bool:
    name = inspect.getattr_static(value, "__module__", None) if not inspect.isfunction(value) else value.__module__
    if not isinstance(name, str) or name in NOT_LIBRARIES:
        return not isinstance(name, str)
    return not (getattr(sys.modules.get(name), "__file__", None) or "").startswith(os.environ["HOME"])
