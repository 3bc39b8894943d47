"""Replacing a traceback by a sentence, where the cause is a blank answer or a cell that has not been run."""

import sys
from typing import Any

from .feedback import check
from .handout import digest, guide, handout
from .stubs import is_still_blank


def explain_dead_ends() -> None:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if not shell or shell.custom_exceptions:
        return
    explained = []

    def show(_: Any, kind: Any, error: Exception, traceback: Any, tb_offset: Any = None) -> None:
        if advice := _advice(error, shell.history_manager.input_hist_raw[-1], shell.user_ns):
            print(advice)
            explained.append(error)
        else:
            shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)

    def let_run_all_go_on(result: Any) -> None:
        if result and explained and result.error_in_exec is explained.pop():
            result.error_in_exec = None

    shell.set_custom_exc((Exception,), show)
    shell.events.register("post_run_cell", let_run_all_go_on)


def _advice(error: Exception, cell: str, names: dict[str, Any]) -> str:
    missing = error.name if isinstance(error, NameError) and error.name in handout()["names"] else None
    used = handout()["cells"].get(digest(cell.encode()), [])  # the questions behind it, if it came with the handout
    for question in used:
        if blank := [name for name in guide()[question]["own"] if is_still_blank(names.get(name))]:
            return (
                f"This cell needs {blank[0]}, which is still blank. Complete it, then run the cells down to here again."
            )
    if missing:
        return f"{missing} is not defined yet. Run the cells above this one first (Run > Run All Above Selected Cell)."
    for question in used:
        if not check(question, names).passed_all:
            return f'This cell needs {question}, which does not pass grader.check("{question}") yet. Fix that first.'
    return ""
