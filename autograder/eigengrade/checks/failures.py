"""How a test case fails: a message for the student, and a symptom to compare with known mistakes."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

MAX_EVIDENCE = 400  # values; more would bloat the handout
MAX_TEXT = 1_000

Symptom = dict[str, Any]


class Compared(NamedTuple):
    """What a failed check held against what, for the rules that name a cause."""

    name: str
    got: np.ndarray
    shape: tuple[int, ...]
    wanted: np.ndarray | None = None
    up_to_sign: bool = False


class Failure(AssertionError):
    """A wrong answer.

    `kind` says which rung of which check failed. `evidence` is what came back, in a form that is the same
    for everyone who makes the same mistake, give or take `slack`. `hint` names the cause, if the check can see it.
    """

    compared: Compared | None = None
    is_about_behaviour = False  # so that the size or type of the input says nothing about it

    def __init__(
        self, message: str, kind: str, evidence: Any = None, slack: float | None = None, hint: str = ""
    ) -> None:
        super().__init__(message)
        self.hint = hint
        self.symptom: Symptom = {"kind": kind}
        usable = evidence is not None and 0 < np.size(evidence) <= MAX_EVIDENCE and slack != np.inf
        if usable and np.isfinite(evidence).all():
            values = np.ravel(evidence).astype(float)
            slack = 1e-5 * float(np.abs(values).max()) if slack is None else slack
            # Rounded well inside the slack, so that every machine builds the same handout.
            digits = 1 - int(np.floor(np.log10(slack))) if slack > 1e-300 else 0
            self.symptom["values"] = [round(value, digits) + 0.0 for value in values.tolist()]
            self.symptom["slack"] = float(f"{slack:.1e}")


class Misbehaviour(Failure):
    is_about_behaviour = True


@contextmanager
def rounding_decides(condition: bool = True) -> Iterator[None]:
    """For inputs with ties. A mistake gives other numbers there on another processor, so they cannot identify it."""
    try:
        yield
    except Failure as failure:
        if condition:
            failure.symptom = {"kind": failure.symptom["kind"]}
        raise


def raised(kind: str, text: str, where: str = "") -> Failure:
    """The failure of an answer that raised an exception."""
    failure = Failure(f"{kind}: {text}".rstrip(": ") + (where and f"\n{where}"), f"raised {kind}")
    failure.symptom["text"] = text
    return failure


def asserted(text: str) -> Failure:
    """The failure of a test's own `assert`. What follows "Hint:" in its message names the cause."""
    message, _, hint = text.partition("Hint:")
    return Failure(
        message.strip() or "The result is not what this case expects.", f"assert {text.strip()}", hint=hint.strip()
    )


def describe(error: BaseException, is_students: Callable[[FrameType], bool]) -> tuple[str, str, str]:
    """An exception's type, its text, and the last line of the student's own that led to it."""
    where = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if is_students(frame):
            code = frame.f_code
            line = traceback.FrameSummary(code.co_filename, number, code.co_name).line or ""
            place = [code.co_filename] if code.co_filename.startswith("cell ") else []
            function = [] if code.co_name == "<module>" else [code.co_name]
            where = f"In {', '.join([*function, *place, f'line {number}'])}:  {line[:200]}"
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return kind, str(error)[:MAX_TEXT].encode(errors="replace").decode(), where


def as_failure(error: BaseException, is_students: Callable[[FrameType], bool] = lambda frame: False) -> Failure:
    """Whatever ended a test case, as a failure that does not quote the test."""
    if isinstance(getattr(error, "failure", None), Failure):  # raised by a stand-in for the student's function
        return error.failure  # type: ignore[attr-defined]
    if hasattr(error, "symptom"):  # not isinstance: the zip's copy of this module has a class of its own
        return error  # type: ignore[return-value]
    kind, text, where = describe(error, is_students)
    if isinstance(error, AssertionError) and not where:
        return asserted(text)
    return raised(kind, text, where)
