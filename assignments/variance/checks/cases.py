"""Reading an Otter test case, in the same way in the notebook and in the grader."""

import inspect
from typing import Any


def title(case: Any) -> str:
    """The first line of the test function's docstring, or else Otter's name for the case."""
    docstring = None if isinstance(case.body, str) else inspect.getdoc(case.body.test_func)
    return docstring.partition("\n")[0] if docstring else case.name


def parameters(case: Any) -> list[str]:
    """The notebook's names that an exception-based case asks for."""
    return list(inspect.signature(case.body.test_func).parameters)
