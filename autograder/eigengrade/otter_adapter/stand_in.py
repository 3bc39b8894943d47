"""What `import otter` gives a notebook in the sandbox. The judge runs the checks, and the real import takes seconds."""

from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from eigengrade.otter_adapter import VERSION


def modules_in_grading_mode(at_check: Callable[[str], None]) -> dict[str, ModuleType]:
    class Notebook:
        _grading_mode = True

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            pass

        def check(self, question: str, global_env: Any = None) -> Any:
            at_check(str(question)[:200].encode(errors="replace").decode())
            return SimpleNamespace(passed_all=True, grade=1)  # the notebook never learns a verdict

        check_all = export = to_pdf = run_plugin = add_plugin_files = __init__

    otter, test_files = ModuleType("otter"), ModuleType("otter.test_files")
    vars(test_files).update(test_case=lambda *args, **kwargs: lambda function: function)
    vars(otter).update(Notebook=Notebook, test_files=test_files, __path__=[], __version__=VERSION)
    return {"otter": otter, "otter.test_files": test_files}
