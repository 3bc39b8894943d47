"""Where one student stands: the autograded result together with the staff's marks."""

from dataclasses import dataclass

from eigengrade.report.marks import Mark, Marks
from eigengrade.results import GRADED, HELD, Outline, Record, Student, Written


@dataclass
class MarkedAnswer:
    question: Written
    text: str
    mark: Mark
    has_figures: bool = False


@dataclass
class Standing:
    """Small enough to keep for a whole class."""

    student: Student
    status: str
    summary: str
    scores: dict[str, float | None]  # by question, written ones too
    total: float | None
    possible: float
    mistakes: list[tuple[str, str, str]]  # question, name and hint
    written: list[MarkedAnswer]
    adjusted: dict[str, Mark]  # autograded questions on which staff have had their say
    held: dict[str, str]  # questions that staff have yet to settle, with the cause
    stopped: bool
    stale: bool  # graded with another zip, and not in the download since

    @property
    def missing_marks(self) -> list[str]:
        return [
            answer.question.name for answer in self.written if answer.mark.points is None and answer.question.points
        ]

    @property
    def marks(self) -> list[tuple[str, Mark]]:
        return [*self.adjusted.items(), *((answer.question.name, answer.mark) for answer in self.written)]

    @property
    def is_final(self) -> bool:
        return self.status == GRADED and not self.missing_marks


def standing_of(record: Record, outline: Outline, marks: Marks, stale: bool) -> Standing:
    result, student = record.result, record.student
    texts = {answer.name: answer.text for answer in result.answers}
    drawn = {answer.name for answer in result.answers if answer.figures}
    written = [
        MarkedAnswer(q, text := texts.get(q.name, ""), marks.get(student, q.name, text), q.name in drawn)
        for q in (outline.written if result.total is not None else [])
    ]
    code = "\n".join(cell.source for cell in result.code)
    rows = {q.name: marks.get(student, outline.tests_row(q.name), code, bool(q.held)) for q in result.questions}
    adjusted = {name: mark for name, mark in rows.items() if mark.points is not None or mark.comment}
    decided = {name: mark.points for name, mark in rows.items() if mark.points is not None}
    held = {q.name: q.held for q in result.questions if q.held and q.name not in decided}
    tested = {question.name: round(question.score, 5) for question in result.questions} | decided
    total = outline.total(sum(tested.values())) if decided else result.total

    scores: dict[str, float | None] = dict(tested)
    for answer in written:  # a question may have both tests and a written part
        if answer.mark.points is not None:
            scores[answer.question.name] = tested.get(answer.question.name, 0) + answer.mark.points
    return Standing(
        student,
        GRADED if result.status == HELD and not held else result.status,
        result.summary,
        scores,
        None if total is None else round(total + sum(answer.mark.points or 0 for answer in written), 5),
        outline.possible + sum(question.points for question in outline.written),
        [(question.name, question.mistake, question.hint) for question in result.questions if question.mistake],
        written,
        adjusted,
        held,
        result.stopped,
        stale,
    )
