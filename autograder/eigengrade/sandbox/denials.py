"""Noticing what confinement refused, so that marks lost to it are held. Nothing here is what refuses it."""

import errno
import importlib.util
import os
import re
import socket
import subprocess
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from eigengrade.boundary import messages as m

MAX_DENIALS = 20
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_INSTALLS = re.compile(
    r"\s*((\S*python[\d.]*|\{sys.executable\}) -m |uv |sudo )?(pip3?|conda|mamba|apt(-get)?) [^;&]*$"
)
_SHOWS = re.compile(
    r"\s*(ls|ll|dir|pwd|cat|head|tail|wc|echo|which|du|df|date|tree|grep|nvidia-smi|\S+ --version)\b[^>;&]*$"
)


def only_installs(command: str) -> bool:
    """A package that this would have brought is missed when it is imported."""
    return bool(_INSTALLS.match(command))


def only_shows(command: str) -> bool:
    return bool(_SHOWS.match(command))


class Denials:
    def __init__(self) -> None:
        self._found: list[m.Denial] = []

    def add(self, kind: Any, what: str, line: int | None = None) -> None:
        denial = m.Denial(kind, what[:200].encode(errors="replace").decode(), _line_now() if line is None else line)
        if len(self._found) < MAX_DENIALS and denial not in self._found:
            self._found.append(denial)

    def take(self) -> list[m.Denial]:
        found, self._found = self._found, []
        return found

    def explain(self, error: BaseException, line: int) -> None:
        """Libraries try optional things all the time, so most refusals count only when an exception comes of them."""
        for cause in _causes(error):
            if hasattr(cause, "denied"):
                return self.add(cause.denied[0], cause.denied[1], line)
            if isinstance(cause, ModuleNotFoundError) and _is_absent(package := (cause.name or "").partition(".")[0]):
                return self.add("package", package, line)
            if isinstance(cause, PermissionError) and cause.errno:
                name = cause.filename if cause.errno == errno.EACCES else None
                return self.add("file" if name else "system call", str(name or cause), line)
            if type(cause).__module__ == "sqlite3" and "readonly" in str(cause):
                return self.add("file", "a database that is too large to copy", line)

    def watch(self, allow: list[m.Allowance]) -> None:
        """These count even if the notebook catches the error and goes on without what it wanted."""
        if "network" not in allow:
            for name in ("getaddrinfo", "gethostbyname"):
                setattr(socket, name, self._refusal("network", lambda host, *args, **kwargs: host))
        if "processes" not in allow:
            vars(os).update(system=self._refusal("process", str), fork=self._refusal("process", lambda: "os.fork()"))
            vars(subprocess).update(_fork_exec=self._refusal("process", lambda command, *args: command[0]))

    def _refusal(self, kind: str, describe: Callable[..., object]) -> Callable[..., Any]:
        def refuse(*args: Any, **kwargs: Any) -> Any:
            error: Any = PermissionError(errno.EPERM, f"{_CLOSED[kind]} while the notebook is being graded")
            error.denied = kind, str(describe(*args, **kwargs))
            if kind == "network" or not _called_by_a_package():
                self.add(*error.denied)
            raise error

        return refuse


_CLOSED = {"network": "The network is closed", "process": "No process may be started"}


def _causes(error: BaseException | None) -> Iterator[Any]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _is_absent(package: str) -> bool:
    return bool(package) and package not in sys.modules and not importlib.util.find_spec(package)


def _frames() -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_stack(sys._getframe())]


def _line_now() -> int:
    return next((f.f_lineno for f in _frames() if f.f_code.co_name == "<module>" and _is_cell(f)), 0)


def _is_cell(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith("cell ")


def _called_by_a_package() -> bool:
    files = (frame.f_code.co_filename for frame in _frames() if frame.f_code.co_filename != __file__)
    caller = next((file for file in files if "-packages" in file or not file.startswith((STANDARD_LIBRARY, "<"))), "")
    return "-packages" in caller
