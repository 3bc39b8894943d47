"""Running a notebook's statements as Jupyter would, with nobody at the keyboard."""

import __future__

import ast
import builtins
import functools
import inspect
import io
import linecache
import os
import sys
from types import FrameType, ModuleType
from typing import Any

KEPT_OUTPUT = 2**20
PYLAB = "import numpy, matplotlib; from pylab import *; from numpy import *"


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
        if self._size < KEPT_OUTPUT:
            self._kept.append(text[:KEPT_OUTPUT])
        self._size += len(text)
        if self._size > self._limit_mb << 20:
            raise TooMuchOutput(f"it printed more than the limit of {self._limit_mb} MB")
        return len(text)

    def take(self) -> str:
        text, self._kept, self._size = "".join(self._kept), [], 0
        return text


class Shell:
    def __init__(self, folder: str, output_mb: int) -> None:
        self._folder = folder
        self._place = ""
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.output = sys.stdout = Output(output_mb)
        sys.stderr = Output(output_mb)
        main = sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(main)
        self.names.update(get_ipython=self._ipython, display=lambda *values, **options: None)
        builtins.input = _no_input
        sys.modules.update(_otter_in_grading_mode())
        # As in Jupyter: after the standard library and before installed packages.
        sys.path.insert(next(i for i, path in enumerate(sys.path) if path.endswith("-packages")), os.getcwd())

    def run(self, place: str, line: int, source: str, tree: ast.Module | None = None) -> None:
        """`tree`, if given, is run in place of the source that errors quote."""
        if place != self._place:
            self._place = place
            close_figures()
        lines = linecache.getlines(place) if place in linecache.cache else []
        lines += ["\n"] * (line - 1 - len(lines))
        lines[line - 1 : line + source.count("\n")] = [f"{text}\n" for text in source.split("\n")]
        linecache.cache[place] = (0, None, lines, place)
        placed = ast.increment_lineno(ast.fix_missing_locations(tree), line - 1) if tree else "\n" * (line - 1) + source
        code = compile(placed, place, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        if inspect.iscoroutine(pending := eval(code, self.names)):
            import asyncio

            asyncio.run(pending)

    def is_students(self, frame: FrameType) -> bool:
        filename = frame.f_code.co_filename
        return filename.startswith(("cell ", self._folder)) and "/checks/" not in filename

    def _ipython(self) -> Any:
        shell = start_ipython()
        shell.user_module, shell.user_ns = sys.modules["__main__"], self.names
        return shell


def close_figures() -> None:
    """As Jupyter does after each cell and at `plt.show()`, so that the next plot starts on new axes."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@functools.cache
def start_ipython() -> Any:
    """The real shell, for magics. Those that install, or that need a screen or a process, do nothing."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.system = shell.getoutput = lambda command, **options: []
    for magic in ("pip", "conda", "mamba", "uv", "matplotlib"):
        shell.register_magic_function(lambda line, cell=None: None, "line_cell", magic)
    timeit = shell.find_line_magic("timeit")  # it repeats for seconds, so it runs only if its result is kept
    shell.register_magic_function(
        lambda line, cell=None: timeit(line, cell) if "-o" in line else None, "line_cell", "timeit"
    )
    shell.register_magic_function(lambda line: exec(PYLAB, shell.user_ns), "line", "pylab")
    return shell


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() gets no answer while the notebook is being graded")


def _otter_in_grading_mode() -> dict[str, ModuleType]:
    """The judge runs the checks, so `grader` does nothing here, and Otter's slow import is saved."""

    class Notebook:
        _grading_mode = True

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            pass

        check = check_all = export = to_pdf = run_plugin = add_plugin_files = __init__

    otter, test_files = ModuleType("otter"), ModuleType("otter.test_files")
    vars(test_files).update(test_case=lambda *args, **kwargs: lambda function: function)
    vars(otter).update(Notebook=Notebook, test_files=test_files, __path__=[], __version__="7.0.0")
    return {"otter": otter, "otter.test_files": test_files}
