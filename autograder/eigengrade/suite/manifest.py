"""What `build` adds to an Otter zip, as eigengrade.json."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from eigengrade.program.cells import Cell
from eigengrade.results import Written

FORMAT = 1
MANIFEST = "eigengrade.json"

Seconds = Annotated[float, Meta(gt=0)]
Megabytes = Annotated[int, Meta(gt=0)]


class Limits(Struct, forbid_unknown_fields=True):
    """Times are CPU seconds. Code that sleeps or blocks may wait twice as long."""

    question_seconds: Seconds = 30  # for all of one question's cases together
    statement_seconds: Seconds = 60
    scratch_seconds: Seconds = 2  # for a statement that no answer depends on; five times this for all of them
    total_seconds: Seconds = 240  # eight minutes at Gradescope's half a CPU
    memory_mb: Megabytes = 2048  # on top of the loaded libraries
    disk_mb: Megabytes = 200
    output_mb: Megabytes = 50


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
