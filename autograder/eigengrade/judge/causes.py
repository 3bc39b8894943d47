"""Whether something other than the answer can explain a question's lost marks: a denial, or a broken set-up."""

import re

from eigengrade.boundary.messages import Denial
from eigengrade.judge.attempts import Attempt
from eigengrade.judge.submission import Submission
from eigengrade.program.cells import names_script
from eigengrade.program.dependencies import needed_for
from eigengrade.program.statements import Statement
from eigengrade.supervisor.run import Setback

LOOKS_AT_FOLDERS = ("listdir", "glob", "walk", "exists", "isfile", "iterdir", "scandir")
# Errors that a missing file, a missing package or another version of one would cause.
_ENVIRONMENTAL = re.compile(
    r"^ *([\w.]*(ModuleNotFound|Import|FileNotFound|Permission|OS|URL|UnicodeDecode|Memory)Error\b.*"
    r"|AttributeError: (module|`|'(?!ellipsis|NoneType)).*|TypeError: .*unexpected keyword argument.*)",
    re.MULTILINE,
)
_WORDS = {
    "package": "the package {} is not installed in the grader",
    "process": 'the grader does not start processes ({}). Staff can set allow = ["processes"] under [limits]',
    "network": 'the grader has no network ({}). Staff can set allow = ["network"] under [limits]',
    "file": "the grader does not give access to {}",
    "system call": "the grader refused an operation ({})",
}


def describe(denial: Denial) -> str:
    return _WORDS[denial.kind].format(denial.what[:200])


def denial_behind(submission: Submission, attempts: list[Attempt]) -> str:
    """From the last attempt, which ran the most of the notebook. Empty for an ordinary mistake."""
    last, program = attempts[-1], submission.program
    if during_cases := [denial for denial in last.denials if _is_ours(denial, submission)]:
        return describe(during_cases[0])
    reached = needed_for(last.test.names, program.statements, every_use=False)
    denied = [
        (setback, setback.denial)
        for setback in last.run.setbacks
        if setback.denial and _is_ours(setback.denial, submission)
    ]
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


def trouble_behind(submission: Submission, attempts: list[Attempt]) -> str:
    """The first such error on the way to the failure. It means something only if most of the class meets it too."""
    last, statements = attempts[-1], submission.program.statements
    reached = needed_for(last.test.names, statements, every_use=False)
    on_the_way = [s.text for s in last.run.setbacks if s.text and _statement_at(s, statements) in reached]
    in_cases = [str(failure) for failure in last.failures.values() if failure]
    # An error that ends a cell also keeps the rest of it from running.
    anywhere = [s.text for s in last.run.setbacks] if any("NameError" in text for text in on_the_way + in_cases) else []
    matches = map(_ENVIRONMENTAL.search, [*on_the_way, *in_cases, *anywhere])
    return next((match[1][:200] for match in matches if match), "")


def _is_ours(denial: Denial, submission: Submission) -> bool:
    """A module that the student should have handed in is no package."""
    if denial.kind != "package":
        return True
    in_solution = f"{denial.what}.py" in submission.autograder.manifest.solution_files
    return not in_solution and not names_script(submission.work.cells, denial.what)


def _statement_at(setback: Setback, statements: list[Statement]) -> Statement | None:
    in_cell = [statement for statement in statements if statement.place == setback.place]
    return next((s for s in reversed(in_cell) if s.line <= setback.line), in_cell[0] if in_cell else None)
