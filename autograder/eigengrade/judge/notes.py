"""What a student is told about the notebook as a whole. All of it is known before a hidden case runs."""

from collections.abc import Iterator

from eigengrade.judge.causes import describe
from eigengrade.judge.submission import Submission
from eigengrade.supervisor.run import Run, Setback

MAX_NOTES = 10
MAX_LINES = 8


def about(submission: Submission, runs: list[Run]) -> list[str]:
    run = next((run for run in runs if run.setup.script.whole), runs[0] if runs else None)
    notes = [f"{statement.place}, {statement.error}" for statement in submission.program.statements if statement.error]
    notes += of_running(submission, run) if run else []
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"{len(notes) - MAX_NOTES} more things went wrong."]
    if run and not run.setup.script.whole:
        notes += _lines_left_out(submission, run)
    if replaced := sorted(submission.changed_files - max(submission.file_choices, key=len)):
        notes.append(f"the assignment's own version was used in place of your {', '.join(replaced[:MAX_LINES])}.")
    return [f"Note: {note}".encode(errors="replace").decode() for note in notes]


def of_running(submission: Submission, run: Run) -> list[str]:
    """The student's own cells come first. Syntax errors are left out, since reading finds those."""
    program = submission.program
    own, broken = (
        {s.place for s in program.statements if program.is_own(s)},
        {s.place for s in program.statements if s.error},
    )
    said = {(place, 0) for place in broken} | {(s.place, s.line) for s in run.setbacks if s.text}
    return [
        _tell(setback)
        for setback in sorted(run.setbacks, key=lambda setback: setback.place not in own)
        if setback.line or setback.is_limit or setback.place not in broken
        if setback.text or (setback.place, setback.line) not in said
    ]


def limits_met(runs: list[Run]) -> list[str]:
    return list(dict.fromkeys(_tell(setback) for run in runs for setback in run.setbacks if setback.is_limit))


def _tell(setback: Setback) -> str:
    where = f"{setback.place}, line {setback.line}" if setback.line else setback.place
    if setback.denial:
        return f"{where}: {describe(setback.denial)}."
    return f"{where} was stopped: {setback.text.rstrip('.')}." if setback.is_limit else f"{where}: {setback.text}"


def _lines_left_out(submission: Submission, run: Run) -> Iterator[str]:
    program, ran = submission.program, {(step.place, step.line) for step in run.setup.script.steps}
    lines = [
        f"    {s.place}, line {s.line}: {s.source.splitlines()[0][:100]}"
        for s in program.statements
        if s.kind == "action" and not s.checks and program.is_own(s) and (s.place, s.line) not in ran
    ]
    if lines:
        more = [f"    and {len(lines) - MAX_LINES} more"] * (len(lines) > MAX_LINES)
        yield "\n".join(["your answers did not need these lines, so they were left out:", *lines[:MAX_LINES], *more])
