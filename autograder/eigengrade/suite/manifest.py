"""What `build` adds to an Otter zip, as eigengrade.json."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from eigengrade.errors import UserError
from eigengrade.program.cells import Cell
from eigengrade.results import Written
from eigengrade.supervisor.limits import Limits

FORMAT = 2
MANIFEST = "eigengrade.json"


class Spec(Struct, frozen=True):
    """How one question is graded."""

    in_judge: bool = False  # otherwise its tests run inside the sandbox
    functions: bool = False  # its own answers are all functions or classes
    answers: list[str] = []  # the names that its cases ask of the student, its own first
    imports: list[str] = []  # statements for the libraries that they ask for, such as `np`
    parameters: dict[str, list[str]] = {}  # of the solution's functions, for messages
    forbidden: list[str] = []
    mistakes: list[dict[str, Any]] = []
    own: list[str] = []  # the names that its cells make, which later questions borrow if it is wrong
    cells: list[str] = []  # the places of its solution
    not_carried: list[int] = []  # cases that earlier answers alone would pass


class Manifest(Struct, frozen=True):
    format: int = FORMAT
    name: str = ""
    is_plain: bool = False  # made up for a zip from plain Otter, which says none of this
    questions: dict[str, Spec] = {}
    written: list[Written] = []
    limits: Limits = field(default_factory=Limits)
    carry_forward: bool = True
    handout: list[Cell] = []
    solution: list[Cell] = []
    solution_files: dict[str, bytes] = {}  # what Otter calls student_files
    public_files: list[str] = []
    reference_files: list[str] = []  # never given to the sandbox, not even for hidden inside tests
    packages: list[str] = []


def read_manifest(source: Path) -> Manifest:
    """`source` is our own copy of the zip's contents, which this brings up to date."""
    if not (source / MANIFEST).exists():
        return Manifest(is_plain=True, limits=Limits(total_seconds=1200))  # Gradescope's clock never sees it
    stored = json.loads((source / MANIFEST).read_bytes())
    if stored["format"] > FORMAT:
        raise UserError("This autograder zip was built by a newer eigengrade. Upgrade to use it.")
    if stored["format"] == 1:
        _migrate_format_1(stored)
        _migrate_format_1_checks(source / "files/checks/arrays.py")
    return msgspec.convert(stored, Manifest)


def _migrate_format_1(stored: dict[str, Any]) -> None:
    del stored["limits"]["scratch_seconds"]
    asked: set[str] = set()
    for spec in stored["questions"].values():
        spec.update(in_judge=spec["mode"] != "inside", functions=spec["mode"] == "function")
        spec["own"] = [name for name in spec["answers"] if name not in asked and spec["functions"]]
        asked.update(spec["answers"])


def _migrate_format_1_checks(arrays: Path) -> None:
    """They refuse a complex type, which `np.linalg.eig` did not yet give to real numbers."""
    refusal = b'        got = "complex numbers" if'
    acceptance = (
        b"        if all(issubclass(kind, numbers.Complex) for kind in kinds):\n"
        b"            if not values.astype(complex).imag.any():\n"
        b"                return values.astype(complex).real.copy()\n"
    )
    if arrays.exists():
        arrays.write_bytes(arrays.read_bytes().replace(refusal, acceptance + refusal))
