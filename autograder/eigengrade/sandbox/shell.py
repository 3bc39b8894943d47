"""The notebook's surroundings, with nobody at the keyboard, and the plain Python that a short run needs."""

import __future__

import builtins
import linecache
import os
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.otter_adapter.stand_in import modules_in_grading_mode
from eigengrade.sandbox.denials import Denials
from eigengrade.sandbox.output import Output


class Shell:
    def __init__(self, start: m.Start, denials: Denials, check: Callable[[str], None]) -> None:
        self.after_statement: Callable[[], None] = lambda: None
        self._folder, self._flags = start.folder, 0
        self.output, self._errors = sys.stdout, sys.stderr = Output(start.output_mb), Output(start.output_mb)
        main = sys.modules["__main__"] = ModuleType("__main__")
        sys.modules.update(modules_in_grading_mode(check))
        self.names: dict[str, Any] = vars(main)
        self.names["grader"] = sys.modules["otter"].Notebook()  # the cell that makes it may be gone
        builtins.input = _no_input
        # As in Jupyter, after the standard library and before installed packages; and last, as Otter adds it.
        sys.path.insert(next(i for i, path in enumerate(sys.path) if path.endswith("-packages")), "")
        sys.path.append(os.getcwd())
        self._ipython = None
        if start.ipython:
            from eigengrade.sandbox.ipython import start_ipython

            self._ipython = start_ipython()
            self._ipython.attach(main, denials, "processes" in start.allow, lambda: self.after_statement())

    def run(self, step: m.Run) -> list[BaseException]:
        """Returns the errors that Jupyter would have printed."""
        _remember_source(step)
        if self._ipython:
            return self._ipython.run_step(step)
        try:
            code = compile("\n" * (step.line - 1) + step.source, step.place, "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self.names)
        except BaseException as error:
            return [error]
        finally:
            self.after_statement()
        return []

    def forget_output(self) -> None:
        self.output.take()
        self._errors.take()

    def is_students(self, frame: FrameType) -> bool:
        filename = frame.f_code.co_filename
        return filename.startswith(("cell ", "<timed", self._folder)) and "/checks/" not in filename


def close_figures() -> None:
    """As Jupyter does after each cell and at `plt.show()`, so that the next plot starts on new axes."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _remember_source(step: m.Run) -> None:
    """For tracebacks, and for tests that read an answer's source."""
    lines = linecache.getlines(step.place) if step.place in linecache.cache else []
    lines += ["\n"] * (step.line - 1 - len(lines))
    lines[step.line - 1 : step.line + step.source.count("\n")] = [f"{text}\n" for text in step.source.split("\n")]
    linecache.cache[step.place] = (0, None, lines, step.place)


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() gets no answer while the notebook is being graded")
