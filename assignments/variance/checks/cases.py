"""Reading an Otter test case, in the same way in the notebook and in the grader."""

import functools
import inspect
from typing import Any


def title(case: Any) -> str:
    """The first line of the test function's docstring, or else Otter's name for the case."""
    docstring = None if isinstance(case.body, str) else inspect.getdoc(case.body.test_func)
    return docstring.partition("\n")[0] if docstring else case.name


def parameters(case: Any) -> list[str]:
    """The notebook's names that an exception-based case asks for."""
    return _parameters(case.body.test_func)


@functools.lru_cache(maxsize=1024)
def _parameters(function: Any) -> list[str]:
    return list(inspect.signature(function).parameters)


def compares_values(case: Any) -> bool:
    """Not so if it only checks a shape, or how the answer behaves. Passing such a case says little."""
    names = set(case.body.test_func.__code__.co_names) if not isinstance(case.body, str) else set()
    compares = any(name.startswith(("close", "same_", "drawn_")) for name in names)
    return compares or names.isdisjoint({"array", "parts", "unchanged", "only_given_generator"})
