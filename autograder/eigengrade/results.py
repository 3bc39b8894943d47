"""What grading finds out. The judge fills these in, grading folders store them, and reports show them."""

from msgspec import Struct

from eigengrade.errors import NotGradable

GRADED = "graded"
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


class Case(Struct):
    name: str
    hidden: bool
    points: float
    passed: bool
    message: str = ""  # never holds hidden test code or reference code
    borrowed: list[str] = []  # earlier answers that the reference stood in for


class Question(Struct):
    name: str
    score: float
    possible: float
    cases: list[Case]
    blank: bool = False
    mistake: str = ""  # the known mistake that the public cases match
    hint: str = ""


class Answer(Struct):
    """A written answer, which staff mark."""

    name: str
    text: str  # empty when the student wrote nothing
    figures: list[str] = []  # PNG, in base64


class Code(Struct):
    """A cell that the student wrote or changed."""

    place: str  # such as "cell 12"
    source: str


class Result(Struct):
    status: str  # GRADED when the score was earned, and otherwise why not
    summary: str  # the first line that the student reads
    total: float | None = None  # autograded points by Otter's rules; None unless graded
    questions: list[Question] = []
    answers: list[Answer] = []
    notes: list[str] = []  # from before anything hidden ran, so the student may read them at once
    code: list[Code] = []
    stopped: bool = False  # something crashed, or hit a limit
    detail: str = ""  # for staff only: the traceback of a grader fault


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
    possible: float  # autograded points by Otter's rules, which may rescale the questions' sum
    hidden_visibility: str  # Gradescope's word: "after_published", "visible", or "hidden" for never
    show_public: bool = True
    show_stdout: bool = False
    written: list[Written] = []
    test_code: dict[str, list[str]] = {}  # for staff only: the source of each question's cases, in order

    @property
    def markable(self) -> dict[str, float]:
        """What marks.csv may give a mark for, with the most that it may give."""
        return {question.name: question.points for question in self.written}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.questions, *(question.name for question in self.written)]))


def refusal(problem: NotGradable) -> Result:
    return Result(problem.status, f"Your work was not graded. {problem}".encode(errors="replace").decode())


def fault(detail: str) -> Result:
    return Result(
        GRADER_FAULT,
        "Your work was not graded, because the grader itself failed. This is not your fault, and no score "
        "has been decided. Please tell the course staff.",
        detail=detail.encode(errors="replace").decode(),
    )
