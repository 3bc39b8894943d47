"""Multiple-choice answers."""

import re
from typing import Any

from .failures import Failure


def same_choice(actual: Any, expected: Any, name: str = "the choice") -> None:
    """One option, or several in any order. Case, spaces and brackets do not matter. The message gives nothing away."""
    if actual is None or actual is ...:
        raise Failure(f"Expected {name}, but got {actual}.", f"{name} is {actual}")
    if options(actual) != options(expected):
        raise Failure(f"{name[:1].upper()}{name[1:]} {actual!r:.100} is not the right one.", f"chose {options(actual)}")


def options(value: Any) -> list[str]:
    chosen = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return sorted({re.sub(r"^[\s(\[]+|[\s).\]]+$", "", str(option)).casefold() for option in chosen})
