"""What an examination finds. Scoring needs nothing else."""

from dataclasses import dataclass, field

from eigengrade.checks.diagnosis import Symptoms
from eigengrade.checks.failures import Failure


@dataclass
class Finding:
    """About one question."""

    failures: dict[int, Failure | None] = field(default_factory=dict)  # by case, with the student's own answers
    symptoms: Symptoms = field(default_factory=list)  # of the public cases or, if those pass, of the hidden ones
    observed: str = ""  # what the general rules make of the same cases
    passes_public: bool = True
    unanswered: str = ""  # a cause in the notebook's text, which says more than how each case failed
    is_blank: bool = False
    cells: list[str] = field(default_factory=list)  # the places of the student's cells that answer it
    relies_on: list[str] = field(default_factory=list)  # earlier answers that it uses, and whose public cases fail
    borrowed: dict[int, list[str]] = field(default_factory=dict)  # cases that pass with the solution's earlier answers
    stopped: bool = False  # a crash or a limit may have cost marks
    denied: str = ""  # what the grader denied, if that can explain lost marks
    denied_in_public: bool = False
    trouble: str = ""  # an error on the way, of a kind that a broken set-up causes

    @property
    def failed(self) -> list[int]:
        return [index for index, failure in self.failures.items() if failure and index not in self.borrowed]


@dataclass
class Findings:
    questions: dict[str, Finding]
    notes: list[str]
    limits: list[str]  # the cells that met one, and how
