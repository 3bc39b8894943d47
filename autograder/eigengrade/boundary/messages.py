"""What the judge asks and what the sandbox answers. Each message travels with one value."""

from msgspec import Struct

OUT_OF_MEMORY = 117  # the exit status of a sandbox with no room for a message


class Message(Struct, tag=True):
    pass


class Start(Message):
    """Confine yourself to this folder, within these limits."""

    folder: str
    home: str  # the notebook's own folder, below that one
    memory_mb: int
    disk_mb: int
    output_mb: int
    functions: list[str] = []  # names whose last function is kept, whatever is bound to them later
    borrowed: list[str] = []  # names whose calls the judge answers


class Run(Message):
    """Run one statement of the notebook."""

    place: str
    line: int
    source: str
    blank: bool = False  # an untouched stub, which never replaces an answer


class Get(Message):
    """Send the value of a name."""

    name: str


class Call(Message):
    """Call a function on the value (args, kwargs). The reply's value is (result, changed arguments).

    The sandbox sends this too, to call a borrowed function.
    """

    name: str
    report_changes: bool = True
    measure: bool = False
    forbidden: list[str] = []


class Doctest(Message):
    """Run doctest examples. The reply's value holds (output, exception or None) for each."""

    sources: list[str]


class InsideTest(Message):
    """Run the exception-based case that this source binds to `name`."""

    source: str
    name: str


class Done(Message):
    peak_memory: int = 0


class Function(Message):
    """The name holds a function, which stays in the sandbox."""


class Missing(Message):
    """The name is not defined."""


class Raised(Message):
    kind: str
    text: str
    where: str = ""
    builtin: str = "Exception"  # the nearest built-in class, which a test may want to catch


class Refused(Message):
    """The answer broke a rule: it called what is forbidden, or made a value that cannot cross."""

    forbidden: str = ""
    value: str = ""


Request = Start | Run | Get | Call | Doctest | InsideTest
Reply = Done | Function | Missing | Raised | Refused
