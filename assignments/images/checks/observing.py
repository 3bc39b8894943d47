"""Running an author's function beside the student's code, for answers that are more than plain values."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

# Set by the judge, which runs the function in the sandbox.
elsewhere: ContextVar[Callable[..., Any] | None] = ContextVar("elsewhere", default=None)


def observe(function: Callable[..., Any], *arguments: Any) -> Any:
    """What `function(*arguments)` returns, as plain values. Inside it, the student's answers are the real objects."""
    run = elsewhere.get()
    return run(function, arguments) if run else function(*arguments)
