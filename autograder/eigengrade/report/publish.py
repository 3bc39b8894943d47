"""Writing every report of a grading folder from its records."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from eigengrade import files
from eigengrade.report import pages
from eigengrade.report.changes import Change, History, compare, load_history, save_history, scores_of
from eigengrade.report.gradescope import results_json
from eigengrade.report.marks import Marks
from eigengrade.report.sheets import write_table
from eigengrade.report.standing import Standing, standing_of
from eigengrade.report.troubles import Trouble, held_for
from eigengrade.results import GRADED, Outline, Record


def publish(
    out: Path,
    history_path: Path,
    outline: Outline,
    records: Iterable[Record],
    marks: Marks,
    version: str,
    troubles: list[Trouble],
) -> tuple[list[Standing], list[Change]]:
    """Returns where everyone stands, and the scores that changed since the last report."""
    standings, scores = [], {}
    for record in records:
        record.result = held_for(troubles, record.result)
        student, result = record.student.id, record.result
        standings.append(standing := standing_of(record, outline, marks, not record.fingerprint.startswith(version)))
        scores[student] = scores_of(record)
        files.write(
            out / "students" / student / "results.json",
            msgspec.json.format(msgspec.json.encode(results_json(result, outline))),
        )
        files.write(out / "students" / student / "feedback.html", pages.student_page(standing, result, outline, False))
        files.write(out / "staff" / f"{student}.html", pages.student_page(standing, result, outline, True))
    marks.save()

    history = load_history(history_path)
    changes = compare(history.scores, scores)
    if changes:
        rows = ([c.id, c.question, c.before, c.after, float(c.difference)] for c in changes)
        write_table(out / "changes.csv", [["id", "question", "before", "after", "change"], *rows])
    write_table(out / "grades.csv", _grade_rows(standings, outline))
    if outline.written:
        files.write(out / "written.html", pages.written_page(standings, outline))
    files.write(out / "index.html", pages.index_page(standings, outline, changes or history.latest, troubles))
    save_history(history_path, History(scores, changes or history.latest))
    return standings, changes


def _grade_rows(standings: list[Standing], outline: Outline) -> Iterable[list[object]]:
    yield [
        "id",
        "status",
        *outline.columns,
        "total",
        "possible",
        "name",
        "submitted",
        "late",
        "missing marks",
        "message",
    ]
    for s in standings:
        yield [
            *(s.student.id, s.status, *map(s.scores.get, outline.columns), s.total, float(s.possible)),
            *(s.student.name, s.student.submitted, "late" * s.student.late, " ".join(s.missing_marks)),
            "" if s.status == GRADED else s.summary,
        ]
