"""Running a saved notebook from the top, as the grader will. `python -m checks.trial NOTEBOOK REPORT`."""

import _thread
import ast
import io
import json
import linecache
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from . import notebook
from .feedback import check, figures_closed
from .handout import guide, handout
from .open_notebook import cells_of
from .packages import is_missing
from .stubs import is_still_blank

DENIED = {
    "socket.getaddrinfo": "network",
    "socket.connect": "network",
    "subprocess.Popen": "processes",
    "os.system": "processes",
}
_NOT_RUN = re.compile(r"^(\s*)(!|%(pip|conda|matplotlib|timeit)\b).*", re.MULTILINE)


class Trial:
    def __init__(self, path: Path, names: dict[str, Any], as_python: Callable[[str], str]) -> None:
        self.results: dict[str, list[Any]] = {}  # by question: whether it passes, and the feedback
        self.errors: list[str] = []
        self._path, self._names, self._as_python = path, names, as_python
        self._functions: dict[str, Any] = {}

    def run(self) -> None:
        with ExitStack() as stack:
            stack.enter_context(patch.object(notebook, "instead_of_checking", self._check))
            stack.enter_context(patch("builtins.input", side_effect=EOFError("input() gets no answer in the grader")))
            for redirect in (redirect_stdout, redirect_stderr):
                stack.enter_context(redirect(io.StringIO()))
            if "matplotlib.pyplot" in sys.modules:
                stack.enter_context(patch("matplotlib.pyplot.show"))
            for number, (kind, source) in enumerate(cells_of(self._path), 1):
                if kind == "code":
                    with figures_closed():
                        self._run_cell(number, source)
            self._names.update(self._functions)
            for question, entry in guide().items():
                if question not in self.results or entry["functions"]:
                    self._check(question)

    def _check(self, question: str) -> None:
        if question in guide() and not (guide()[question]["functions"] and self.results.get(question, [0])[0]):
            try:
                with _time_limit(2 * guide()[question]["seconds"]):
                    found = check(question, self._names)
                self.results[question] = [found.passed_all, repr(found)]
            except KeyboardInterrupt:
                self.results[question] = [False, f"{question} ran past its time limit."]

    def _run_cell(self, number: int, source: str) -> None:
        """A statement at a time, since the grader goes on after an error."""
        allowed = "processes" in handout()["allow"]
        source = _NOT_RUN.sub(
            lambda m: m[0] if allowed and m[2] == "!" and "pip" not in m[0] else f"{m[1]}pass", source
        )
        source = self._as_python(source)
        linecache.cache[f"cell {number}"] = (0, None, source.splitlines(keepends=True), "")  # for messages
        for statement in _statements(source):
            try:
                with _time_limit(handout()["cell seconds"]):
                    exec(compile(statement, f"cell {number}", "exec"), self._names)
            except BaseException as error:
                text = (
                    "it ran past the time limit"
                    if isinstance(error, KeyboardInterrupt)
                    else f"{type(error).__name__}: {error}"
                )
                self.errors.append(f"cell {number}: {text[:300]}")
            for name in (name for entry in guide().values() if entry["functions"] for name in entry["own"]):
                if callable(value := self._names.get(name)) and not is_still_blank(value):
                    self._functions[name] = value


def _statements(source: str) -> Iterator[Any]:
    try:
        yield from (ast.Module([node], []) for node in ast.parse(source).body)
    except SyntaxError:
        yield from re.split(r"\n(?=(?:def|class|import|from) )", source)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, _thread.interrupt_main)
    with suppress(RuntimeError):  # a browser has no threads
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def without_magics(source: str) -> str:
    return re.sub(r"^(\s*)%.*", r"\1pass", source, flags=re.MULTILINE)


def imports_the_grader_lacks(code: str) -> list[str]:
    lines = re.findall(r"^\s*(?:from +(\w+)[\w.]* +import|import +([\w., ]+))", code, re.MULTILINE)
    named = {part.split()[0].partition(".")[0] for line in lines for part in "".join(line).split(",") if part.strip()}
    return sorted(name for name in named - {"__main__"} if is_missing(name))


def _in_a_new_process(path: Path, report: Path) -> None:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    opened: set[str] = set()

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            opened.add(os.path.abspath(arguments[0]))
        elif event in DENIED and DENIED[event] not in allowed:
            raise PermissionError(f"the grader has no {DENIED[event]}")

    shell, allowed = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False})), handout()["allow"]
    code = [source for kind, source in cells_of(path) if kind == "code"]
    code += [script.read_text("utf-8", "replace") for script in Path().glob("*.py")]
    sys.modules.update(dict.fromkeys(imports_the_grader_lacks("\n".join(code))))  # type: ignore[arg-type]
    sys.addaudithook(watch)
    trial = Trial(path, shell.user_ns, shell.transform_cell)
    with shell.builtin_trap:
        trial.run()
    report.write_text(json.dumps({"results": trial.results, "errors": trial.errors, "opened": sorted(opened)}))


if __name__ == "__main__":
    _in_a_new_process(*(Path(argument).absolute() for argument in sys.argv[1:]))
    os._exit(0)  # whatever threads the notebook has left
