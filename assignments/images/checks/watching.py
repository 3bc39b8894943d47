"""Seeing which functions an answer really calls, under whatever name."""

import cProfile
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from .failures import Failure, Misbehaviour


@contextmanager
def watch() -> Iterator[list[Any]]:
    """Yields a list that holds, afterwards, the profiler's entry for each function that ran."""
    entries: list[Any] = []
    profile = cProfile.Profile()
    try:
        with profile:
            yield entries
    finally:
        entries += profile.getstats()


@contextmanager
def watch_for(forbidden: list[str]) -> Iterator[list[Any]]:
    """Like `watch`, which slows loops down, but only from when something forbidden is loaded."""
    entries: list[Any] = []
    if not forbidden:
        yield entries
        return
    profile = cProfile.Profile()
    packages = {name.partition(".")[0] for name in forbidden}
    trigger: Any = SimpleNamespace(find_spec=lambda name, *_: None)
    if can_call(forbidden):
        profile.enable()
    else:
        trigger.find_spec = lambda name, *_: _start(profile) if name.partition(".")[0] in packages else None
    sys.meta_path.insert(0, trigger)
    try:
        yield entries
    finally:
        profile.disable()
        sys.meta_path.remove(trigger)
        entries += profile.getstats()


def can_call(forbidden: list[str]) -> bool:
    return any(_loaded(name) is not None for name in forbidden)


def forbidden_call(entries: list[Any], forbidden: list[str]) -> str:
    """The first of these dotted names (functions, classes or modules) that was called, if any."""
    ran = {entry.code for entry in entries}
    # Libraries use built-ins such as `sorted` all the time, so only the answer's own calls of them count.
    builtins = {
        callee.code
        for entry in entries
        if isinstance(entry.code, CodeType) and not _in_library(entry.code)
        for callee in entry.calls or ()
    }
    for name in forbidden:
        target = _loaded(name)
        if inspect.isbuiltin(target):
            if f"<built-in method {target.__module__}.{target.__name__}>" in builtins:
                return name
        elif not ran.isdisjoint(_code_of(target)):
            return name
    return ""


def can_watch(target: Any) -> bool:
    """Not so for what is compiled through and through, such as `np.dot` and ufuncs."""
    return inspect.isbuiltin(target) and not hasattr(target, "__wrapped__") or any(_code_of(target))


def forbidden_failure(name: str) -> Failure:
    return Misbehaviour(f"Your answer calls {name}, which this question does not allow.", f"calls {name}")


def _start(profile: cProfile.Profile) -> None:
    with suppress(ValueError):  # it is running already
        profile.enable()


def _loaded(name: str) -> Any:
    """What the name refers to, without importing anything: what was never loaded was never called."""
    first, *rest = name.split(".")
    target = sys.modules.get(first) if rest else vars(sys.modules["builtins"]).get(first, sys.modules.get(first))
    for part in rest:
        target = getattr(target, "__dict__", {}).get(part)
    return target


def _code_of(target: Any) -> Iterator[CodeType]:
    if isinstance(target, ModuleType):
        for name in getattr(target, "__all__", None) or [name for name in vars(target) if name[0] != "_"]:
            if not isinstance(member := vars(target).get(name), ModuleType):
                yield from _code_of(member)
    elif inspect.isclass(target):
        for name, member in vars(target).items():
            if inspect.isfunction(member) and (name[0] != "_" or name == "__init__"):
                yield from _code_of(member)
    else:
        with suppress(AttributeError, ValueError):
            yield inspect.unwrap(target).__code__


def _in_library(code: CodeType) -> bool:
    library_folders = ("-packages", inspect.__file__.removesuffix("inspect.py"), "<frozen")
    return any(folder in code.co_filename for folder in library_folders) or "/checks/" in code.co_filename
