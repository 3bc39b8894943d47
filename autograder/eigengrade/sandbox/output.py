"""What student code prints."""

import io

KEPT = 2**20  # characters


class TooMuchOutput(BaseException):
    pass


class Output(io.TextIOBase):
    """Stands in for stdout and stderr. Keeps the start of what is printed and counts the rest."""

    encoding = "utf-8"

    def __init__(self, limit_mb: int) -> None:
        self._limit_mb = limit_mb
        self._kept: list[str] = []
        self._size = 0

    def write(self, text: str) -> int:
        if self._size < KEPT:
            self._kept.append(text[:KEPT])
        self._size += len(text)
        if self._size > self._limit_mb << 20:
            raise TooMuchOutput(f"it printed more than the limit of {self._limit_mb} MB")
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # which leads nowhere

    def take(self) -> str:
        text, self._kept, self._size = "".join(self._kept), [], 0
        return text
