"""Whether something that the grader denied can explain a question's lost marks."""

from eigengrade.boundary.messages import Denial
from eigengrade.judge.attempts import Attempt
from eigengrade.judge.submission import Submission
from eigengrade.program.dependencies import needed_for
from eigengrade.program.statements import Statement
from eigengrade.supervisor.run import Setback

LOOKS_AT_FOLDERS = ("listdir", "glob", "walk", "exists", "isfile", "iterdir", "scandir")
_WORDS = {
    "package": "the package {} is not installed in the grader",
    "process": 'the grader does not start processes ({}). Staff can set allow = ["processes"] under [limits]',
    "network": 'the grader has no network ({}). Staff can set allow = ["network"] under [limits]',
    "file": "the grader does not give access to {}",
    "system call": "the grader refused an operation ({})",
}


def describe(denial: Denial) -> str:
    return _WORDS[denial.kind].format(denial.what[:200])


def cause_of(submission: Submission, attempts: list[Attempt]) -> str:
    """From the last attempt, which ran the most of the notebook. Empty for an ordinary mistake."""
    last, program = attempts[-1], submission.program
    if last.denials:
        return describe(last.denials[0])
    reached = needed_for(last.test.names, program.statements, every_use=False)
    denied = [(setback, setback.denial) for setback in last.run.setbacks if setback.denial]
    for setback, denial in denied:
        if _statement_at(setback, program.statements) in reached:
            return describe(denial)
    # A download or a command leaves files, and no name tells which answers read those.
    errors = (_statement_at(setback, program.statements) for setback in last.run.setbacks if setback.text)
    may_miss_a_file = (
        any(kind.startswith(("raised", "not defined")) for kind in last.kinds)
        or any(statement in reached for statement in errors)
        or any(word in statement.source for statement in reached for word in LOOKS_AT_FOLDERS)
    )
    outside = [denial for _, denial in denied if denial.kind in ("process", "network")]
    return describe(outside[0]) if outside and may_miss_a_file else ""


def _statement_at(setback: Setback, statements: list[Statement]) -> Statement | None:
    in_cell = [statement for statement in statements if statement.place == setback.place]
    return next((s for s in reversed(in_cell) if s.line <= setback.line), in_cell[0] if in_cell else None)
