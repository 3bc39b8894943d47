"""The errors that people read as one message, with no traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """Something that the person running the command can put right. The message says how."""


class GraderFault(BaseException):
    """A failure of ours, or of a test. Not an Exception, so that no test takes it for a wrong answer."""


class NotGradable(Exception):
    """One upload cannot be graded. The rest of the class goes on."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(word, list(known), 1))
