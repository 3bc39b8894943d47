"""Who needs a member of staff to look, and why."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eigengrade.report.standing import REMOVED, Standing
from eigengrade.results import GRADER_FAULT, Student

MISSING_MARKS = "Missing marks"


@dataclass
class Attention:
    title: str
    advice: str
    students: list[tuple[Student, str]]
    have_pages: bool = True


def needs_attention(standings: list[Standing], in_download: set[str], absent: list[Student]) -> list[Attention]:
    """`in_download` holds the ids in the latest download, and `absent` the gradebook's rows with no submission."""
    standings, copies = [standing for standing in standings if standing.status != REMOVED], defaultdict(list)
    for standing in standings:
        copies[standing.student.upload].append(standing.student.id)

    def group(title: str, advice: str, reason: Callable[[Standing], Any]) -> Attention:
        return Attention(title, advice, [(s.student, text) for s in standings if (text := reason(s))])

    def left_out(s: Standing) -> str:
        twins = [id for id in copies[s.student.upload] if id in in_download and s.student.upload]
        return (
            "" if s.student.id in in_download else f"the same files as {twins[0]}" if twins else "earlier result kept"
        )

    groups = [
        group(
            "Grader faults",
            "Not the students' fault, and not scored. Their pages give the cause; grading again retries them.",
            lambda s: s.status == GRADER_FAULT and "the grader failed",
        ),
        group(
            "Held",
            "Something other than the answer may have cost marks. Put that right and grade again, or set each "
            "question's score. Until then these totals are not exported.",
            lambda s: s.held and f"{', '.join(s.held)}: {next(iter(s.held.values()))}",
        ),
        group(
            "Not graded",
            "These have no score. Ask for the right file and grade again, or set every score.",
            lambda s: (
                s.total is None and s.status != GRADER_FAULT and s.summary.removeprefix("Your work was not graded. ")
            ),
        ),
        group(
            "Flagged on Gradescope",
            "The grader failed there, so the score on Gradescope was not earned. Rerun them there.",
            lambda s: s.student.flagged and f"{s.status} here",
        ),
        group(
            "Stopped by a crash or a limit",
            "Their scores count. If right answers need more, raise the limits with --limits.",
            lambda s: s.stopped and f"scored {s.total:g}",
        ),
        group(
            "Blank",
            "They may have handed in the handout in place of their work.",
            lambda s: s.is_blank and "no answers",
        ),
        group(
            MISSING_MARKS,
            "Until they are marked, these totals are not exported.",
            lambda s: ", ".join(s.missing_marks),
        ),
        group(
            "Answer changed since it was marked",
            "The mark still counts. Confirm or change it, or clear its 'answer version' in marks.csv.",
            lambda s: ", ".join(line.name for line in s.lines if line.is_outdated),
        ),
        group(
            "Mark above the question's points",
            "The points were lowered after marking. These totals are not exported.",
            lambda s: ", ".join(line.name for line in s.lines if line.is_too_high),
        ),
        group(
            "Graded with an earlier zip",
            "These are not exported until they are graded again.",
            lambda s: s.stale and "earlier result kept",
        ),
        group(
            "Another person under the same id",
            "A later download replaced their work. Is it from another class?",
            lambda s: s.student.replaced and f"was {s.student.replaced}",
        ),
        group("Not in the latest download", "They still count. Remove any that should not, in review.", left_out),
        Attention(
            "No submission",
            "They are in the gradebook, which is left as it is.",
            [(s, "absent") for s in absent],
            False,
        ),
    ]
    return [found for found in groups if found.students]
