"""The student's `grader`: Otter's, with clearer feedback and a guard against unsaved work."""

import json
import os
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from types import FrameType
from typing import Any

import otter

from .calls import Estimate, speed_estimates
from .cases import parameters, title
from .diagnosis import GUIDE, diagnose
from .failures import Failure, as_failure
from .packages import packages_the_grader_lacks
from .saving import export_warnings, running_definition
from .stubs import is_blank
from .watching import forbidden_call, forbidden_failure, watch

HOME = Path(__file__).resolve().parents[1]  # the handout's folder


@dataclass
class Feedback:
    passed_all: bool
    headline: str
    lines: list[str]

    def __repr__(self) -> str:
        return "\n".join([self.headline, *self.lines])

    def _repr_html_(self) -> str:
        mark = "✅" if self.passed_all else "❌"
        body = escape("\n".join(self.lines))
        return f'<p>{mark} <strong>{escape(self.headline)}</strong></p><pre style="white-space: pre-wrap">{body}</pre>'


class Grader(otter.Notebook):
    def __init__(self, notebook: str) -> None:
        super().__init__(tests_dir=str(HOME / "tests"))
        self._handout_name = notebook

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> Any:
        """Run a question's public cases."""
        names = sys._getframe(1).f_globals if global_env is None else global_env
        if self._grading_mode or "OK_FORMAT = False" not in _test_source(question):
            return super().check(question, names)
        return _check(question, names)

    def check_all(self) -> None:
        for question in () if self._grading_mode else _guide():
            print(self.check(question, sys._getframe(1).f_globals))

    def export(self, nb_path: str | None = None, **options: Any) -> None:
        """Zip the notebook as it was last saved, after warning of any answer that has changed since."""
        names = sys._getframe(1).f_globals
        if self._grading_mode:
            return
        if "google.colab" in sys.modules:
            print("On Colab, choose File > Download > Download .ipynb, and hand in that file.")
            return
        path = nb_path or self._own_path(names)
        answers = [name for question in _guide().values() for name in question["answers"]]
        for warning in export_warnings(Path(path), names, answers):
            print(f"WARNING: {warning}", file=sys.stderr)
        super().export(path, **{"pdf": False, "ignore_log": True, **options})

    def _own_path(self, names: dict[str, Any]) -> str:
        """VS Code and JupyterLab say which file is open, which matters when a student works in a copy."""
        known = (names.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME"))
        for name in (Path(name).name for name in (*known, self._handout_name) if name):
            if name.endswith(".ipynb") and Path(name).is_file():
                return name
        raise FileNotFoundError('Cannot tell which notebook this is. Run grader.export("its name.ipynb").')


def _guide() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name(GUIDE).read_bytes())


def _test_source(question: str) -> str:
    path = HOME / "tests" / f"{question}.py"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def _check(question: str, names: dict[str, Any]) -> Feedback:
    guide = _guide()
    for name in guide[question]["answers"]:
        if problem := _unanswered(name, names, guide[question]["functions"] and name in guide[question]["own"]):
            return Feedback(False, problem, [])
    estimates: list[Estimate] = []
    token = speed_estimates.set(estimates)
    try:
        outcomes, called = _run_cases(question, names)
    finally:
        speed_estimates.reset(token)
    failures = [failure for _, failure in outcomes if failure]
    if not failures:
        warnings = [warning for estimate in estimates for warning in _limit_warnings(estimate, guide[question])]
        for package in packages_the_grader_lacks([names[name] for name in guide[question]["answers"]]):
            warnings.append(f"Warning: the grader does not have {package}, so this would fail there. Do without it.")
        return Feedback(True, f"{question}: every public case passed.", warnings)

    lines = []
    for earlier in list(guide)[: list(guide).index(question)]:
        used = [name for name in guide[earlier]["answers"] if getattr(names.get(name), "__code__", 0) in called]
        if used and any(failure for _, failure in _run_cases(earlier, names)[0]):
            lines.append(f'{question} calls {used[0]}, which fails grader.check("{earlier}"). Fix that first.')
    symptoms = [failure.symptom if failure else None for _, failure in outcomes]
    if not lines and (mistake := diagnose(symptoms, guide[question]["mistakes"])):
        lines.append(f"Hint: {mistake['hint']}")
    for case_title, failure in outcomes:
        lines.append(f"{'FAILED' if failure else 'Passed'}: {case_title}")
        if failure:  # one failure in full is enough to read
            text = str(failure) if failure is failures[0] else str(failure).partition("\nExpected:")[0]
            lines.append(textwrap.indent(text, "    "))
    return Feedback(False, f"{question}: {len(failures)} of {len(outcomes)} public cases failed.", lines)


def _run_cases(question: str, names: dict[str, Any]) -> tuple[list[tuple[str, Failure | None]], set[Any]]:
    """Each case's title and failure, and the code that ran in the failed ones."""
    from otter.test_files import ExceptionTestFile

    def is_students(frame: FrameType) -> bool:
        homes = [names, *(getattr(names.get(name), "__globals__", None) for name in guide["answers"])]
        return any(frame.f_globals is home for home in homes)

    guide, outcomes, called = _guide()[question], [], set()
    for case in ExceptionTestFile.from_string(_test_source(question)).test_cases:
        own = dict(names)
        for statement in guide["imports"]:  # so that rebinding `np` in the notebook breaks no test
            exec(statement, own)
        failure = None
        with watch() as entries:
            try:
                case.body.test_func(*(own if name == "env" else own.get(name) for name in parameters(case)))
            except Exception as error:
                failure = as_failure(error, is_students)
        if name := forbidden_call(entries, guide["forbidden"]):
            failure = forbidden_failure(name)
        called |= {entry.code for entry in entries if failure}
        outcomes.append((title(case), failure))
    return outcomes, called


def _limit_warnings(estimate: Estimate, guide: dict[str, Any]) -> Iterator[str]:
    try:
        seconds, megabytes = estimate()
    except MemoryError:
        seconds, megabytes = 0, float("inf")
    if seconds > guide["seconds"] / 2:
        yield (
            f"Warning: this may be too slow. It would take about {seconds:,.0f} s on the largest graded input, and the "
            f"limit for the whole question is {guide['seconds']:g} s. Replace inner loops with array operations."
        )
    if megabytes > guide["megabytes"]:
        yield f"Warning: on the largest graded input this may need more than the limit of {guide['megabytes']} MB."


def _unanswered(name: str, names: dict[str, Any], is_function: bool) -> str:
    if name not in names:
        return f"{name} is not defined yet: run the cell that defines it, then check again."
    if is_function and not callable(names[name]):
        return f"{name} is no longer a function: some cell gave its name to a value. Run its cell again."
    if (definition := running_definition(names[name])) and is_blank(definition):
        return f"{name} is still blank: replace the ... with your code, run that cell, then check again."
    return ""
