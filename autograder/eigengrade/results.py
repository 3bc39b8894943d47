"""What grading finds out. The judge fills these in, grading folders store them, and reports show them."""

import hashlib
import math

from msgspec import Struct

from eigengrade.errors import NotGradable
from eigengrade.otter_adapter import grading

GRADED = "graded"
HELD = "held"  # scored, but something that the grader denied may have cost marks
GRADER_FAULT = "grader fault"


class Student(Struct):
    """Who an upload is from, as far as the download says."""

    id: str  # unique in the class and safe as a folder name
    name: str = ""
    platform: str = ""  # "canvas", "moodle" or "gradescope"; empty for a plain folder
    aliases: list[str] = []  # student numbers and emails, of every member for a group
    submitted: str = ""  # ISO 8601
    late: bool = False
    flagged: bool = False  # its run on Gradescope was a grader fault
    downloaded: list[str] = []  # the files' names in the download, by which an LMS takes feedback back
    attempt: str = ""  # sorts a later upload after an earlier one, where the platform tells
    upload: str = ""  # a digest of its files
    replaced: str = ""  # who had this id in an earlier download, if that was someone else

    @property
    def label(self) -> str:
        return f"{self.id} {self.name}".strip()


class Case(Struct):
    name: str
    hidden: bool
    points: float
    passed: bool
    message: str = ""  # never holds hidden test code or reference code
    borrowed: list[str] = []  # earlier answers that the solution's replaced

    @property
    def passed_unaided(self) -> bool:
        return self.passed and not self.borrowed


class Question(Struct):
    name: str
    score: float
    possible: float
    cases: list[Case]
    blank: bool = False
    mistake: str = ""  # the listed mistake that it matches
    hint: str = ""
    relies_on: list[str] = []  # earlier answers that it uses, and whose public cases fail
    held: str = ""  # what the grader denied, if that can explain the marks that it lost
    trouble: str = ""  # an error behind those, of a kind that a broken set-up causes
    behaviour: str = ""  # equal for answers that fail in the same way
    cells: list[str] = []  # the places of the student's cells that answer it

    @property
    def passes_public(self) -> bool:
        """If so, a hint comes from the hidden cases, and waits with them."""
        return all(case.passed_unaided for case in self.cases if not case.hidden)

    @property
    def lost_marks(self) -> bool:
        return self.score < self.possible - 1e-9


class Part(Struct, omit_defaults=True):
    """Something that a notebook showed."""

    kind: str  # "markdown", "code", "text", "error", "html", "image", or a "notice" of what is left out
    content: str  # for an image, a data address
    images: dict[str, str] = {}  # that Markdown refers to


class WrittenAnswer(Struct):
    """A written answer, which staff mark."""

    name: str
    text: str  # empty when the student wrote nothing
    parts: list[Part] = []
    media: str = ""  # a digest of what it shows besides that text
    figures: list[str] = []  # PNG, in base64, which is all that format 1 kept

    @property
    def shown(self) -> list[Part]:
        pictures = [Part("image", f"data:image/png;base64,{figure}") for figure in self.figures]
        return self.parts or [Part("markdown", self.text)] * bool(self.text) + pictures


class Code(Struct):
    """A cell that the student wrote or changed."""

    place: str  # such as "cell 12"
    source: str


class Result(Struct):
    status: str  # GRADED or HELD, or else why there is no score
    summary: str  # the first line that the student reads
    total: float | None = None  # autograded points by Otter's rules; None unless graded
    questions: list[Question] = []
    answers: list[WrittenAnswer] = []
    notes: list[str] = []  # from before anything hidden ran, so the student may read them at once
    code: list[Code] = []
    stopped: bool = False  # something crashed, or hit a limit
    detail: str = ""  # for staff only: the traceback of a grader fault
    notebook: list[tuple[str, list[Part]]] = []  # each cell's place, and what it showed


class Record(Struct):
    """One student's entry in a grading folder."""

    student: Student
    result: Result
    fingerprint: str  # of the upload, the zip and the grader: while it holds, so does the result


class Written(Struct):
    """A question that staff mark."""

    name: str
    points: float
    prompt: str
    rubric: str = ""  # for staff only: the model answer and how to mark it


class Outline(Struct):
    """What reports need to know about an assignment."""

    name: str
    questions: dict[str, float]  # autograded questions in order, with their points
    hidden_visibility: str  # Gradescope's word: "after_published", "visible", or "hidden" for never
    show_public: bool = True
    show_stdout: bool = False
    points_possible: float | None = None  # these two are Otter's settings
    threshold: float | None = None
    written: list[Written] = []
    test_code: dict[str, list[str]] = {}  # for staff only: the source of each question's cases, in order

    @property
    def possible(self) -> float:
        """Autograded points."""
        return self.total(most := sum(self.questions.values()), most)

    def total(self, earned: float, out_of: float) -> float:
        """The autograded questions' sum by Otter's rules, which may rescale it."""
        if self.points_possible is None and self.threshold is None:
            return round(earned, 5)
        return grading.total(earned, out_of, self.points_possible, self.threshold) if out_of else 0

    def tests_row(self, question: str) -> str:
        """What marks.csv calls an autograded question, which may have a written part of the same name."""
        return f"{question} (tests)" if any(written.name == question for written in self.written) else question

    @property
    def markable(self) -> dict[str, float]:
        """What marks.csv may give a mark for, with the most that it may give, if the master says."""
        tests = {self.tests_row(name): points for name, points in self.questions.items()}
        return tests | {question.name: question.points or math.inf for question in self.written}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.questions, *(question.name for question in self.written)]))


def digest(*texts: str) -> str:
    return "k" + hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:12]  # never read as a number


def refusal(problem: NotGradable) -> Result:
    return Result(problem.status, f"Your work was not graded. {problem}".encode(errors="replace").decode())


def fault(detail: str) -> Result:
    return Result(
        GRADER_FAULT,
        "Your work was not graded, because the grader itself failed. This is not your fault, and no score "
        "has been decided. Please tell the course staff.",
        detail=detail.encode(errors="replace").decode(),
    )
