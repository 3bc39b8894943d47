"""What a build finds wrong. Each step returns its problems, so that an author reads them all at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from eigengrade.errors import UserError


class Level(Enum):
    ERROR = "stops every build"
    STRICT = "stops a build that has an assignment.toml; Otter allows it, so other masters get a warning"
    WARNING = "never stops a build"


@dataclass(frozen=True)
class Problem:
    text: str
    level: Level = Level.ERROR
    cell: int = 0


def stops(problems: Iterable[Problem], strict: bool) -> list[Problem]:
    """Of several at one cell only the first, from which the others follow."""
    errors = [p for p in problems if p.level is Level.ERROR or strict and p.level is Level.STRICT]
    return list({problem.cell or problem.text: problem for problem in reversed(errors)}.values())[::-1]


def warnings_from(problems: list[Problem], strict: bool) -> list[str]:
    """Raises unless they are all warnings."""
    if errors := [problem.text for problem in stops(problems, strict)]:
        raise UserError(errors[0] if len(errors) == 1 else "\n\n".join([f"{len(errors)} problems.", *errors]))
    return list(dict.fromkeys(problem.text for problem in problems))
