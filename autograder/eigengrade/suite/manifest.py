"""What `build` adds to an Otter zip, as eigengrade.json."""

from typing import Any, Literal

from msgspec import Struct, field

from eigengrade.program.cells import Cell
from eigengrade.results import Written
from eigengrade.supervisor.limits import Limits

FORMAT = 1
MANIFEST = "eigengrade.json"


class Spec(Struct):
    """How one question is graded.

    "function": the judge calls the student's last functions. "value": it fetches variables at the check cell.
    "inside": the test's code runs in the sandbox.
    """

    mode: Literal["function", "value", "inside"] = "inside"
    answers: list[str] = []  # the names that its cases ask of the student
    imports: list[str] = []  # statements for the libraries that they ask for, such as `np`
    forbidden: list[str] = []
    mistakes: list[dict[str, Any]] = []


class Manifest(Struct):
    format: int = FORMAT
    name: str = ""
    questions: dict[str, Spec] = {}
    written: list[Written] = []
    limits: Limits = field(default_factory=Limits)
    handout: list[Cell] = []
    solution: list[Cell] = []
    solution_files: dict[str, bytes] = {}  # what Otter calls student_files
    public_files: list[str] = []
    reference_files: list[str] = []  # never given to the sandbox, not even for hidden inside tests
    packages: list[str] = []
