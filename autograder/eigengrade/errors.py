"""The errors that people read as one message, with no traceback."""


class UserError(Exception):
    """Something that the person running the command can put right. The message says how."""


class NotGradable(Exception):
    """One upload cannot be graded. The rest of the class goes on."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status
