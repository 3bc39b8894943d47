"""Writing every report of a grading folder from its records and the staff's decisions. `python -m` takes a folder."""

import base64
import binascii
import re
import sys
import zipfile
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from markupsafe import Markup

from eigengrade import files
from eigengrade.classroom.folder import GradingFolder, LatestRun, open_existing
from eigengrade.decisions.marks_sheet import MARKS, MarksSheet
from eigengrade.decisions.store import EXTRA_CREDIT, Decisions, Key
from eigengrade.errors import UserError
from eigengrade.report import pages
from eigengrade.report.attention import Attention, needs_attention
from eigengrade.report.changes import Change, History, compare, scores_of
from eigengrade.report.feedback_zip import feedback_files, participants_without_worksheet
from eigengrade.report.gradebook import Filled, Gradebook
from eigengrade.report.gradescope import results_json
from eigengrade.report.rendering import render
from eigengrade.report.standing import REMOVED, Standing, standing_of
from eigengrade.report.troubles import Trouble, held_for, shared_troubles
from eigengrade.results import Outline, Record, digest
from eigengrade.sheets import write_table


@dataclass
class Published:
    standings: list[Standing]
    changes: list[Change]  # since the reports were last written
    attention: list[Attention]
    filled: Filled | None
    warnings: list[str]


def publish(folder: GradingFolder) -> Published:
    with folder.lock("publishing"), closing(folder.decisions()) as decisions:
        run, troubles = folder.latest_run(), shared_troubles(folder.records())
        warnings = exchange_marks(folder, decisions, troubles)
        standings, scores, answers = [], {}, dict[tuple[str, str], str]()
        for record in folder.records():
            record = held_for(troubles, record)
            standings.append(standing := standing_in(run, record, decisions))
            scores[record.student.id] = scores_of(record)
            answers |= _write_student(folder.path, standing, record, run.outline)

        history = folder.history()
        changes = compare(history.scores, scores)
        history = History(scores, changes + history.changes)
        filled = _write_gradebook(folder, run, standings)
        attention = needs_attention(standings, set(run.ids), filled.absent if filled else [])
        _write_class(folder.path, run.outline, standings, history, answers)
        files.write(
            folder.path / "index.html", pages.index_page(standings, run.outline, history.changes, troubles, attention)
        )
        warnings += _write_feedback(folder.path, standings, filled)
        folder.write("history.json", history)
        return Published(standings, changes, attention, filled, [*map(str, troubles), *folder.warnings, *warnings])


def standing_in(run: LatestRun, record: Record, decisions: Decisions) -> Standing:
    return standing_of(record, run.outline, decisions, stale=not record.fingerprint.startswith(run.zip))


def exchange_marks(folder: GradingFolder, decisions: Decisions, troubles: list[Trouble]) -> list[str]:
    """Take in what was changed in marks.csv, and write it afresh. Returns warnings."""
    run, versions, wanted, students = folder.latest_run(), {}, set(), {}
    for record in folder.records():
        standing = standing_in(run, held_for(troubles, record), decisions)
        students[record.student.id] = record.student
        for line in standing.lines:
            versions[key := Key("mark", line.name, record.student.id)] = line.version
            if line.mark or (line.held or line.is_written) and standing.total is not None:
                wanted.add(key)
    while True:  # until nobody has saved the sheet between our reading and our writing it
        with decisions.transaction():
            sheet = MarksSheet(folder.path, run.outline, students, decisions)
            decisions.decide(MARKS, sheet.changes(versions))
        if sheet.save(students, versions, wanted):
            return sheet.warnings


def _write_student(out: Path, standing: Standing, record: Record, outline: Outline) -> dict[tuple[str, str], str]:
    """Returns the written answers, rendered for the page that has everyone's."""
    id, result = record.student.id, record.result
    if standing.status != REMOVED:
        files.write(
            out / "students" / id / "results.json",
            msgspec.json.format(msgspec.json.encode(results_json(result, outline))),
        )
        files.write(out / "students" / id / "feedback.html", pages.student_page(standing, result, outline, False))
    elif (out / "students" / id).exists():
        files.remove_tree(out / "students" / id)
    files.write(out / "staff" / f"{id}.html", pages.student_page(standing, result, outline, True))

    def as_file(picture: re.Match[str]) -> str:
        """A page with a class's pictures in it would take too long to open."""
        name = f"staff/pictures/{digest(picture[2])}.{picture[1]}"
        with suppress(binascii.Error):  # a browser cannot show it either
            files.write(out / name, base64.b64decode(picture[2] + "=="))
        return f' loading="lazy" src="{name}"'

    return {
        (id, answer.name): Markup(
            re.sub(r' src="data:image/(png|jpeg|gif);base64,([\w+/]+)=*"(?=[^<>]*>)', as_file, render(answer.shown))
        )
        for answer in result.answers
        if outline.written and answer.shown
    }


def _write_gradebook(folder: GradingFolder, run: LatestRun, standings: list[Standing]) -> Filled | None:
    if folder.gradebook.exists():
        return Gradebook(folder.gradebook, run.column, run.outline.name).fill(standings, folder.path / "gradebook.csv")
    (folder.path / "gradebook.csv").unlink(missing_ok=True)  # from format 1, which kept no export to renew it from
    return None


def _write_class(
    out: Path, outline: Outline, standings: list[Standing], history: History, answers: dict[tuple[str, str], str]
) -> None:
    if history.changes:
        rows = ([c.id, c.question, c.before, c.after, float(c.difference), c.when] for c in history.changes)
        write_table(out / "changes.csv", [["id", "question", "before", "after", "change", "when"], *rows])
    write_table(out / "grades.csv", _grade_rows([s for s in standings if s.status != REMOVED], outline))
    if outline.written:
        files.write(out / "written.html", pages.written_page(standings, answers, outline))


def _grade_rows(standings: list[Standing], outline: Outline) -> Iterable[list[object]]:
    extra = [EXTRA_CREDIT] * any(EXTRA_CREDIT in standing.scores for standing in standings)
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
        *extra,
    ]
    for s in standings:
        only_unmarked = s.missing_marks and not s.stale and not s.held  # which has a column of its own
        scores, message = s.scores, s.summary if s.total is None else "" if only_unmarked else s.why_not_final
        yield [
            *(s.student.id, s.status, *map(scores.get, outline.columns), s.total, float(s.possible)),
            *(s.student.name, s.student.submitted, "late" * s.student.late, " ".join(s.missing_marks), message),
            *map(scores.get, extra),
        ]


def _write_feedback(out: Path, standings: list[Standing], filled: Filled | None) -> list[str]:
    """Returns warnings."""
    students = [standing.student for standing in standings if standing.status != REMOVED]
    members = filled.members if filled else participants_without_worksheet(students)
    with files.replacing(out / "feedback.zip") as partial, zipfile.ZipFile(partial, "w") as archive:
        for student in students:
            page = (out / "students" / student.id / "feedback.html").read_text(encoding="utf-8")
            for name, content in feedback_files(student, page, members.get(student.id, [])):
                if name not in archive.NameToInfo:
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    if not members and not filled and any(student.platform == "moodle" for student in students):
        return ["These may be groups, so Moodle will not take feedback.zip. Give its worksheet with --gradebook."]
    return []


if __name__ == "__main__":
    try:
        print(*publish(open_existing(Path(sys.argv[1]))).warnings, sep="\n")
    except (UserError, OSError) as error:
        sys.exit(str(error))
