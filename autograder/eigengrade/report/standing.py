"""Where one student stands: the autograded result together with the staff's decisions."""

from dataclasses import dataclass

from eigengrade.decisions.rubric import points_of, rubric_of
from eigengrade.decisions.store import EXTRA_CREDIT, Decisions, Item, Key, Mark, Ruling
from eigengrade.results import GRADED, HELD, Outline, Question, Record, Student, WrittenAnswer, digest

REMOVED = "removed"


@dataclass
class Line:
    """One thing that can be marked: a question's tests, its written part, or extra credit."""

    name: str  # in marks.csv
    question: str
    is_written: bool
    most: float
    points: float | None  # what counts
    mark: Mark | None
    items: list[Item]
    ruling: Ruling | None
    version: str  # of the work as it is now
    held: str = ""

    @property
    def is_dropped(self) -> bool:
        return bool(self.ruling and self.ruling.verdict == "dropped")

    @property
    def is_missing(self) -> bool:
        return self.is_written and self.points is None and bool(self.most) and not self.ruling

    @property
    def is_outdated(self) -> bool:
        return bool(self.mark and not self.version.startswith(self.mark.version))  # format 1 knew only the text

    @property
    def is_too_high(self) -> bool:
        return bool(self.most and (self.points or 0) > self.most + 1e-5)


@dataclass
class Standing:
    """Small enough to keep for a whole class."""

    student: Student
    status: str
    summary: str
    lines: list[Line]
    total: float | None
    possible: float
    mistakes: list[tuple[str, str, str]]  # question, name and hint
    stopped: bool = False
    stale: bool = False  # graded with another zip, and not in a download since
    is_blank: bool = False

    @property
    def scores(self) -> dict[str, float | None]:
        """By question, which may have both tests and a written part."""
        found: dict[str, float | None] = {}
        for line in self.lines:
            if line.points is not None and not line.is_dropped:
                found[line.question] = (found.get(line.question) or 0) + line.points
        return found

    @property
    def held(self) -> dict[str, str]:
        return {line.question: line.held for line in self.lines if line.held}

    @property
    def missing_marks(self) -> list[str]:
        return [line.name for line in self.lines if line.is_missing] if self.total is not None else []

    @property
    def why_not_final(self) -> str:
        if self.held:
            return f"held until {', '.join(self.held)} is settled"
        if self.status != GRADED:
            return f"not graded ({self.status})"
        if self.stale:
            return "graded with an earlier zip"
        if too_high := [line.name for line in self.lines if line.is_too_high]:
            return f"the mark for {', '.join(too_high)} is more than its points"
        return f"no mark yet for {', '.join(self.missing_marks)}" if self.missing_marks else ""

    @property
    def is_final(self) -> bool:
        return not self.why_not_final

    def line(self, name: str) -> Line | None:
        return next((line for line in self.lines if line.name == name), None)


def standing_of(record: Record, outline: Outline, decisions: Decisions, stale: bool = False) -> Standing:
    result, id = record.result, record.student.id
    code, by_name = digest(*(cell.source for cell in result.code)), {q.name: q for q in result.questions}
    tested = [_tested(name, by_name.get(name), code, id, outline, decisions) for name in outline.questions]
    written = _written({answer.name: answer for answer in result.answers}, id, outline, decisions)
    extra: Mark | None = decisions.get(Key("mark", EXTRA_CREDIT, id))
    credit = Line(EXTRA_CREDIT, EXTRA_CREDIT, False, 0, extra.points if extra else None, extra, [], None, "")
    lines = [*tested, *written, credit]

    counted = [line for line in tested if not line.is_dropped]
    most = sum(line.most for line in counted)
    # Work that could not be graded has a score once staff have given every part of it one.
    by_hand = any(line.mark for line in lines[:-1]) and all(line.points is not None for line in counted)
    status, total = GRADED if by_hand or result.total is not None else result.status, None
    if status == GRADED:
        status = HELD if any(line.held for line in lines) else GRADED
        total = outline.total(sum(line.points or 0 for line in counted), most)
        total = round(total + sum(line.points or 0 for line in lines[len(tested) :] if not line.is_dropped), 5)
    removal: Ruling | None = decisions.get(Key("submission", "", id))
    return Standing(
        record.student,
        REMOVED if removal else status,
        removal.reason if removal else result.summary,
        lines,
        None if removal else total,
        outline.total(most, most) + sum(line.most for line in written if not line.is_dropped),
        [(question.name, question.mistake, question.hint) for question in result.questions if question.mistake],
        result.stopped,
        stale and bool(result.questions),
        bool(result.questions) and all(question.blank for question in result.questions),
    )


def _tested(name: str, found: Question | None, code: str, id: str, outline: Outline, decisions: Decisions) -> Line:
    row, most = outline.tests_row(name), outline.questions[name]
    mark, ruling = decisions.get(Key("mark", row, id)), decisions.get(Key("question", row))
    decided = most if ruling and ruling.verdict == "given" else mark and mark.points
    points = round(found.score, 5) if decided is None and found else decided
    held = found.held if found and decided is None and not ruling else ""
    return Line(row, name, False, most, points, mark, [], ruling, f"{code}-{found.score if found else 0:g}=", held)


def _written(answers: dict[str, WrittenAnswer], id: str, outline: Outline, decisions: Decisions) -> list[Line]:
    lines = []
    for question in outline.written:
        name, rubric = question.name, rubric_of(question, decisions)
        mark, ruling = decisions.get(Key("mark", name, id)), decisions.get(Key("question", name))
        points = question.points if ruling and ruling.verdict == "given" else points_of(mark, rubric, question.points)
        items = [item for key, item in rubric.items() if mark and key in mark.items]
        answer = answers.get(name) or WrittenAnswer(name, "")
        lines.append(
            Line(
                name, name, True, question.points, points, mark, items, ruling, f"{digest(answer.text)}-{answer.media}"
            )
        )
    return lines
