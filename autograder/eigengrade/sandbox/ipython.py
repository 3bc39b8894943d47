"""IPython's own shell, which is what a Jupyter kernel runs. Here it has no screen, and it reports to the judge."""

import ast
import functools
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext
from types import ModuleType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from eigengrade.boundary import messages as m
from eigengrade.sandbox.denials import Denials, only_installs, only_shows
from eigengrade.sandbox.shell import close_figures

PYLAB = "import numpy, matplotlib; from pylab import *; from numpy import *"


class _Compiler(CachingCompiler):
    """Names code by its cell, and numbers lines as the student sees them."""

    place, offset = "", 0

    def cache(self, *args: Any, **kwargs: Any) -> str:
        return self.place

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        try:
            return ast.increment_lineno(super().ast_parse(source, filename, symbol), self.offset)
        except SyntaxError as error:
            error.lineno = (error.lineno or 1) + self.offset
            raise


class _Unshown(DisplayHook):
    """Sets `_` and `Out`, and draws nothing."""

    def compute_format_data(self, result: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {}

    def write_output_prompt(self) -> None:
        pass


class GradingShell(InteractiveShell):
    compile: Any

    def attach(self, main: ModuleType, denials: Denials, processes: bool, after_statement: Callable[[], None]) -> None:
        self._denials, self._processes, self._after_statement = denials, processes, after_statement
        self._shown: list[BaseException] = []
        self._place = ""
        self.user_module, self.user_ns = main, vars(main)
        self.ns_table.update(user_global=self.user_ns, user_local=self.user_ns)
        self.init_user_ns()

    def run_step(self, step: m.Run) -> list[BaseException]:
        if step.place != self._place:
            close_figures()
        self._place = self.compile.place = step.place
        self.compile.offset = step.line - 1 + re.match(r"\s*", step.source)[0].count("\n")  # type: ignore[index]
        self.run_cell(step.source, store_history=step.is_cell)
        shown, self._shown = self._shown, []
        return shown

    async def run_code(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return await super().run_code(*args, **kwargs)
        finally:
            self._after_statement()

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        if error := (exc_tuple or sys.exc_info())[1]:
            self._shown.append(error)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def system(self, cmd: str) -> None:
        if not only_installs(cmd) and (self._processes or not only_shows(cmd)):
            print("\n".join(self.getoutput(cmd, depth=1)))

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        command = self.var_expand(cmd, depth=depth + 1)
        if not self._processes:
            self._denials.add("process", f"!{command}")
            return SList()
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        self.user_ns["_exit_code"] = done.returncode
        return SList(done.stdout.splitlines())

    def ask_exit(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    # IPython would keep all that is printed, and format each traceback, for a history that nobody reads.
    def _tee(self, channel: str) -> Any:
        return nullcontext()

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> Any:
        return {}


@functools.cache
def start_ipython() -> GradingShell:
    """Once, in the warm process. Magics that install, or that need a screen, do nothing."""
    config = Config(HistoryManager={"enabled": False})
    shell: Any = GradingShell.instance(config=config, compiler_class=_Compiler, displayhook_class=_Unshown)
    shell.display_formatter.active_types = ["text/plain"]
    shell.display_pub.publish = shell.display_pub.clear_output = lambda *args, **kwargs: None
    for magic in ("pip", "conda", "mamba", "uv", "matplotlib"):
        shell.register_magic_function(lambda line, cell=None: None, "line_cell", magic)
    shell.register_magic_function(lambda line: exec(PYLAB, shell.user_ns), "line", "pylab")
    timeit = shell.find_line_magic("timeit")

    def time_once(line: str, cell: str | None = None) -> Any:
        """It would repeat for seconds, which matters only if its result is kept."""
        return timeit(line if "-o" in line else "-n1 -r1 " + re.sub(r"^(\s*-[nr] *\d+)+", "", line), cell)

    shell.register_magic_function(time_once, "line_cell", "timeit")
    return shell
