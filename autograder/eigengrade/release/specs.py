"""Working out from the solution how each question can be graded."""

import re
import tempfile
from pathlib import Path
from typing import Any

from eigengrade.checks.cases import parameters
from eigengrade.errors import did_you_mean
from eigengrade.files import write_tree
from eigengrade.program.cells import Step, steps
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.program.statements import ANY_NAME
from eigengrade.release.contents import Contents
from eigengrade.suite.manifest import Spec
from eigengrade.suite.test_files import load_test

# A test that may execute what the student returns, as Python, SQL or a pickle, must not run in the judge.
RUNS_TEXT = re.compile(
    r"\b(eval|exec|execute\w*|read_sql\w*|sql|query|sympify|parse_expr|import_module|__import__|system|popen)\("
    r"|\b(pickle|dill|joblib|subprocess)\b"
)


def first_specs(contents: Contents) -> dict[str, Spec]:
    """Outside the sandbox wherever that may work. Grading the solution then shows where it does not."""
    solution = list(steps(contents.manifest.solution))
    specs = {}
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch), contents.views.tests)
        for question in contents.master.questions:
            if f"{question}.py" in contents.views.tests:
                _check_names_differ(contents, question)
                cases = load_test(Path(scratch, f"{question}.py")).test_cases
                specs[question] = _spec(contents, question, cases, solution)
    return specs


def reference_module(contents: Contents) -> bytes:
    """The solution's functions with what they need, for tests to import."""
    specs = contents.manifest.questions.values()
    functions = [name for spec in specs if spec.mode == "function" for name in spec.answers]
    return source_of(needed_for(functions, list(steps(contents.manifest.solution)))).encode()


def _check_names_differ(contents: Contents, question: str) -> None:
    for cell in contents.master.block(question, "tests"):
        if cell not in contents.master.cases(question):
            problem = "a later test function has the same name, so this one never runs. Rename it."
            contents.object_to(contents.master.error(problem, question, cell.number))


def _spec(contents: Contents, question: str, cases: list[Any], solution: list[Step]) -> Spec:
    spec = Spec(forbidden=contents.settings.forbid.get(question, []))
    if isinstance(cases[0].body, str):
        return spec
    bound = {name for step in solution for name in step.statement.binds}
    own_modules = {name.partition("/")[0].removesuffix(".py") for name in (*contents.public, *contents.own)}
    binders: dict[str, list[Step]] = {}
    for case, cell in zip(cases, contents.master.cases(question), strict=True):
        for name in parameters(case):
            if name not in {*bound, "env"} and ANY_NAME not in bound:
                problem = f"the test asks for {name}, which the solution never defines.{did_you_mean(name, bound)}"
                raise contents.master.error(f"{problem} Rename the parameter, or define it.", question, cell.number)
            binders[name] = [step for step in solution if name in step.statement.binds]
    for name, found in binders.items():
        if found and all(s.statement.kind == "import" and not s.statement.modules & own_modules for s in found):
            spec.imports.append(found[-1].statement.source)
        elif name != "env":
            spec.answers.append(name)
    own_cells = {f"cell {cell.number}" for cell in contents.master.block(question, "solution")}
    spec.answers.sort(key=lambda name: not any(step.place in own_cells for step in binders[name]))
    runs_text = RUNS_TEXT.search(contents.views.tests[f"{question}.py"].decode())
    if "env" not in binders and spec.answers and not runs_text:
        defined_once = all([s.statement.kind for s in binders[name]] == ["definition"] for name in spec.answers)
        spec.mode = "function" if defined_once else "value"
    return spec
