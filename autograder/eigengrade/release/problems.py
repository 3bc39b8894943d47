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


def warnings_from(problems: Iterable[Problem], strict: bool) -> list[str]:
    """Raises unless they are all warnings."""
    found = list(dict.fromkeys(problems))
    errors = [p.text for p in found if p.level is Level.ERROR or strict and p.level is Level.STRICT]
    if errors:
        raise UserError(errors[0] if len(errors) == 1 else "\n\n".join([f"{len(errors)} problems.", *errors]))
    return [problem.text for problem in found]
