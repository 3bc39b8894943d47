"""One submission's code, read beside the handout that it started from."""

import functools
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from importlib.machinery import PathFinder

from msgspec.structs import replace

from eigengrade.program.cells import Cell, statements
from eigengrade.program.dependencies import needed_for
from eigengrade.program.effects import ANY_NAME
from eigengrade.program.statements import Statement


class Program:
    def __init__(
        self,
        cells: list[Cell],
        modules: Collection[str] = (),
        given: Collection[str] = (),
        stubs: Collection[str] = (),
        prose: Collection[str] = (),
    ) -> None:
        """`modules` lie beside the notebook. `given` and `stubs` are shapes: the handout's, and those to be changed.

        `prose` holds the handout's Markdown cells.
        """
        self._prose = prose
        self.cells, self.modules, self._given = cells, modules, given
        self.statements = [replace(s, blank=True) if s.shape in stubs else s for s in statements(cells)]
        self._binders = defaultdict(list)
        for statement in self.statements:
            for name in statement.binds:
                self._binders[name].append(statement)

    def binders(self, name: str) -> list[Statement]:
        return self._binders.get(name, [])

    def is_own(self, statement: Statement) -> bool:
        return statement.shape not in self._given

    def is_library(self, module: str) -> bool:
        return module in sys.stdlib_module_names or module not in self.modules and is_installed(module)

    def defines_functions(self, names: Iterable[str]) -> bool:
        """Whether those of the names that the notebook itself makes are all functions or classes."""
        kinds = [{statement.kind for statement in self.binders(name)} - {"import"} for name in names]
        return any(kinds) and all("definition" in found for found in kinds if found)

    def may_use(self, names: Iterable[str], others: Iterable[str]) -> list[str]:
        """Those of `others` that may go into these names."""
        used = needed_for(names, self.statements, every_use=False)
        if any(ANY_NAME in s.binds or not all(map(self.is_library, s.modules)) for s in used):
            return list(others)  # code in a file that we have not read
        return [name for name in others if any(name in s.reads for s in used)]

    def is_blank(self, name: str) -> bool:
        """Whether a stub is all that the notebook has for this name."""
        unread = (s for s in self.binders(ANY_NAME) if s.kind != "import" or not all(map(self.is_library, s.modules)))
        return bool(found := self.binders(name)) and all(statement.blank for statement in found) and not any(unread)

    def why_unanswered(self, name: str) -> str:
        """Why the notebook gives no real answer for this name, as far as reading can tell."""
        if any(not statement.blank and not statement.error for statement in self.binders(name)):
            return ""
        for statement in self.binders(name):
            if statement.error:
                return f"{name} has a syntax error in {statement.place}, {statement.error}"
        for cell in self.cells:
            if (
                not cell.is_code
                and cell.source not in self._prose
                and re.search(
                    rf"^((def|class) {re.escape(name)}\b|{re.escape(name)} *=[^=])", cell.source, re.MULTILINE
                )
            ):
                return (
                    f"{name} is in {cell.place}, which is a Markdown or raw cell and never runs. Make it a code cell."
                )
        return f"{name} is still blank." if self.is_blank(name) else ""


@functools.lru_cache(maxsize=1024)
def is_installed(module: str) -> bool:
    packages = [path for path in sys.path if path.endswith("-packages")]
    return module in sys.stdlib_module_names or bool(module and PathFinder.find_spec(module, packages))
