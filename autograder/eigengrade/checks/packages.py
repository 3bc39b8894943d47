"""Noticing that an answer uses a package which the student has and the grader lacks."""

import dis
import functools
import importlib.metadata
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any

PACKAGES = "packages.txt"  # what the grader has, which `build` writes beside this package


def packages_the_grader_lacks(answers: Iterable[Any]) -> list[str]:
    modules, pending, seen = set(), list(answers), set()
    for value in pending:
        if id(value) in seen:
            continue
        seen.add(id(value))
        module = getattr(value, "__name__" if inspect.ismodule(value) else "__module__", None)
        if isinstance(module, str) and _is_installed(module.partition(".")[0]):
            modules.add(module.partition(".")[0])
        elif inspect.isclass(value):
            pending += [*vars(value).values(), *value.__bases__]
        elif inspect.isfunction(value):
            for instruction in _instructions(value.__code__):
                if instruction.opname == "IMPORT_NAME":
                    pending.append(sys.modules.get(instruction.argval))
                elif instruction.opname == "LOAD_GLOBAL":
                    pending.append(value.__globals__.get(instruction.argval))
    return sorted(filter(is_missing, modules))


@functools.cache
def is_missing(module: str) -> bool:
    """Whether this is an installed package that the grader does not have."""
    theirs = Path(__file__).with_name(PACKAGES).read_text(encoding="utf-8").split()
    if not _is_installed(module) or _plain(module) in theirs:
        return False
    return not any(_plain(name) in theirs for name in _providers().get(module, ()))


def _is_installed(module: str) -> bool:
    spec = importlib.util.find_spec(module) if module and module not in ("__main__", "builtins") else None
    return spec is not None and "-packages" in (spec.origin or "".join(spec.submodule_search_locations or ()))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _plain(name: str) -> str:
    return re.sub("[_.]", "-", {"sklearn": "scikit-learn"}.get(name, name).lower())  # which spares the slow look-up


_providers = functools.cache(importlib.metadata.packages_distributions)
