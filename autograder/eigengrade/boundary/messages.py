"""What the judge asks and what the sandbox answers. Each message travels with one value."""

from typing import Literal

from msgspec import Struct

OUT_OF_MEMORY = 117  # the exit status of a sandbox with no room for a message

Allowance = Literal["network", "processes"]


class Message(Struct, tag=True):
    pass


class Start(Message):
    """Confine yourself to this folder, within these limits."""

    folder: str
    home: str  # the notebook's own folder, below that one
    memory_mb: int
    disk_mb: int
    output_mb: int
    allow: list[Allowance] = []
    ipython: bool = False
    functions: list[str] = []  # names whose last definition is kept, whatever is bound to them later
    stubs: list[tuple[str, int]] = []  # the cell and line of definitions that never replace an answer


class Run(Message):
    """Run a cell, or one statement of it. Each `grader.check` in it sends Check, and waits for Resume."""

    place: str
    line: int
    source: str
    is_cell: bool = False
    forbidden: list[str] = []


class Resume(Message):
    pass


class UseLastDefinitions(Message):
    """Give each function its name back."""


class Borrow(Message):
    """Run these statements of the solution apart, and give the notebook their values of these names."""

    statements: list[str]
    names: list[str]


class Get(Message):
    """Send the value of a name."""

    name: str


class CanCall(Message):
    """The reply's value says whether any of these is loaded, in which case calls are being watched."""

    forbidden: list[str]


class Call(Message):
    """Call a function on the value (args, kwargs). The reply's value is (result, changed arguments)."""

    name: str
    report_changes: bool = True
    measure: bool = False
    forbidden: list[str] = []


class Observe(Message):
    """Call the pickled function and arguments that are the value. The reply's value is the result."""

    forbidden: list[str] = []


class Fingerprint(Message):
    """The reply's value is a short text by which a variable's value can be recognised."""

    name: str


class Doctest(Message):
    """Run doctest examples. The reply's value holds (output, exception or None) for each."""

    sources: list[str]
    forbidden: list[str] = []


class InsideTest(Message):
    """Run the exception-based case that this source binds to `name`."""

    source: str
    name: str
    forbidden: list[str] = []


class Denial(Struct, frozen=True):
    """Something that the code wanted, and that the grader does not give."""

    kind: Literal["package", "process", "network", "file", "system call"]
    what: str
    line: int = 0  # in the running cell, if known


class Error(Struct):
    kind: str
    text: str
    where: str = ""  # empty when it passed through none of the student's code
    builtin: str = "Exception"  # the nearest built-in class, which a test may want to catch
    line: int = 0  # in the running cell, if known


class Outcome(Message, kw_only=True):
    denials: list[Denial] = []  # since the last reply


class Done(Outcome):
    peak_memory: int = 0
    errors: list[Error] = []  # that a cell or a doctest printed
    called: str = ""  # something forbidden


class Check(Outcome):
    question: str


class Function(Outcome):
    """The name holds a function, which stays in the sandbox."""


class Missing(Outcome):
    """The name is not defined."""


class Raised(Outcome):
    error: Error


class Refused(Outcome):
    """The answer broke a rule: it called what is forbidden, or made a value that cannot cross."""

    forbidden: str = ""
    value: str = ""


class Fault(Outcome):
    """The sandbox's own code failed."""

    detail: str


Request = (
    Start
    | Run
    | Resume
    | UseLastDefinitions
    | Borrow
    | Get
    | CanCall
    | Call
    | Observe
    | Fingerprint
    | Doctest
    | InsideTest
)
Reply = Done | Check | Function | Missing | Raised | Refused | Fault
