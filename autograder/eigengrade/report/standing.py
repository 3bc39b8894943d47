"""Where one student stands: the autograded result together with the staff's marks."""

from dataclasses import dataclass

from eigengrade.report.marks import Mark, Marks
from eigengrade.results import GRADED, Outline, Record, Student, Written


@dataclass
class WrittenAnswer:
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
    written: list[WrittenAnswer]
    stopped: bool
    stale: bool  # graded with another zip, and not in the download since

    @property
    def missing_marks(self) -> list[str]:
        return [
            answer.question.name for answer in self.written if answer.mark.points is None and answer.question.points
        ]

    @property
    def is_final(self) -> bool:
        return self.status == GRADED and not self.missing_marks


def standing_of(record: Record, outline: Outline, marks: Marks, stale: bool) -> Standing:
    result = record.result
    texts = {answer.name: answer.text for answer in result.answers}
    drawn = {answer.name for answer in result.answers if answer.figures}
    written = [
        WrittenAnswer(
            question,
            text := texts.get(question.name, ""),
            marks.get(record.student, question.name, text),
            question.name in drawn,
        )
        for question in (outline.written if result.status == GRADED else [])
    ]
    scores: dict[str, float | None] = {question.name: round(question.score, 5) for question in result.questions}
    for answer in written:  # a question may have both tests and a written part
        if answer.mark.points is not None:
            scores[answer.question.name] = (scores.get(answer.question.name) or 0) + answer.mark.points
    return Standing(
        record.student,
        result.status,
        result.summary,
        scores,
        None if result.total is None else round(result.total + sum(a.mark.points or 0 for a in written), 5),
        outline.possible + sum(question.points for question in outline.written),
        [(question.name, question.mistake, question.hint) for question in result.questions if question.mistake],
        written,
        result.stopped,
        stale,
    )
