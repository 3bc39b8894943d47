"""The student's `grader`. It needs only NumPy, and hands over to Otter when Otter is the one grading."""

import sys
from collections.abc import Callable
from typing import Any

from .dead_ends import explain_dead_ends
from .feedback import Feedback, check
from .handout import guide

instead_of_checking: Callable[[str], None] | None = None  # while `export` tries out the saved notebook


class Grader:
    def __init__(self, notebook: str = "") -> None:
        if not _being_graded():
            explain_dead_ends()

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> Any:
        """Run a question's public cases."""
        names = sys._getframe(1).f_globals if global_env is None else global_env
        if instead_of_checking:
            return instead_of_checking(question)
        return sys.modules["otter"].Notebook().check(question, names) if _being_graded() else check(question, names)

    def check_all(self) -> Feedback | None:
        if _being_graded():
            return None
        names = sys._getframe(1).f_globals
        results = [check(question, names) for question in guide()]
        passed = sum(result.passed_all for result in results)
        return Feedback(passed == len(results), f"{passed} of {len(results)} questions pass.", [*map(repr, results)])

    def export(self, nb_path: str | None = None, files: list[str] | None = None, **options: Any) -> Feedback | None:
        """Zip the notebook, and say what the grader will find in the zip."""
        if _being_graded():
            return None
        from .hand_in import export

        return export(nb_path, sys._getframe(1).f_globals, files or [], options.get("export_path"))


def _being_graded() -> bool:
    return bool(instead_of_checking or getattr(getattr(sys.modules.get("otter"), "Notebook", None), "_grading_mode", 0))
