"""Reading from the tests and the solution how each question is graded."""

import ast
import builtins
import pkgutil
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from eigengrade.checks.cases import parameters
from eigengrade.checks.watching import can_watch
from eigengrade.errors import UserError, did_you_mean
from eigengrade.files import write_tree
from eigengrade.program.cells import shapes, statements
from eigengrade.program.effects import ANY_NAME
from eigengrade.program.program import Program
from eigengrade.program.statements import parse_cell
from eigengrade.release.leaks import is_hidden
from eigengrade.release.master import MasterCell
from eigengrade.release.problems import Level, Problem
from eigengrade.release.source import Source, imports
from eigengrade.suite.manifest import Manifest, Spec
from eigengrade.suite.test_files import Test, load_test

# A test that may execute what the student returns, as Python, SQL or a pickle, must not run in the judge.
RUNS_TEXT = re.compile(
    r"(?<!\.)\b(eval|exec|__import__)\(|\.eval\([^)]|\b(execute\w*|read_sql\w*|sql|query|sympify|parse_expr)\("
    r"|\b(import_module|system|popen)\(|\b(pickle|dill|joblib|subprocess)\b"
)


def first_manifest(source: Source) -> tuple[Manifest, list[Problem]]:
    """All that can be known without running anything."""
    tests, problems = _load_tests(source)
    modules = {name.partition("/")[0].removesuffix(".py") for name in (*source.public, *source.own)}
    solution = Program(source.solution, modules, shapes(source.handout))
    used = {name for test in tests for name in test.names} | {n for s in statements(source.handout) for n in s.reads}
    specs = {}
    for test in tests:
        in_judge, misplaced = _place(source, test)
        specs[test.check_name] = _spec(source, test, solution, used, in_judge)
        problems += [*misplaced, *_check_cells(source, test.check_name), *_check_parameters(source, test, solution)]
    manifest = Manifest(
        name=source.name,
        questions=specs,
        written=source.written,
        limits=source.settings.limits,
        carry_forward=source.settings.carry_forward,
        handout=source.handout,
        solution=source.solution,
        solution_files=source.own,
        packages=source.packages,
    )
    return manifest, [*problems, *_check_forbidden(source, specs)]


def _load_tests(source: Source) -> tuple[list[Test], list[Problem]]:
    tests, problems = [], []
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch), source.views.tests)
        for question in source.master.questions:
            try:
                if f"{question}.py" in source.views.tests:
                    tests.append(load_test(Path(scratch, f"{question}.py"), Spec()))
            except UserError as error:
                problems.append(source.master.problem(str(error), question, source.master.starts[question]))
    return tests, problems


def _place(source: Source, test: Test) -> tuple[bool, list[Problem]]:
    """In the judge if it imports `checks` or `reference`, itself or through a helper, unless it is listed as inside."""
    question = test.check_name
    modules, files = list(test.modules), source.public | source.private
    for module in modules:
        helper = parse_cell(files.get(f"{module}.py", b"").decode(errors="replace"))
        modules += {name for statement in helper for name in statement.modules} - set(modules)
    ours = {"reference", "checks"} if source.with_checks else {"reference"}
    ours -= {name.removesuffix(".py") for name in source.public if name == "reference.py"}
    if ours.isdisjoint(modules) or question in source.settings.inside or isinstance(test.cases[0].body, str):
        return False, []
    if any("env" in parameters(case) for case in test.cases):
        reason = "asks for env"
    elif found := RUNS_TEXT.search(_in_the_judge(test)):
        reason = f"may run a student's text ({found[0]})"
    else:
        return True, []
    advice = f'so it cannot run in the judge. Use `observe`, or add inside = ["{question}"] to assignment.toml.'
    level = Level.WARNING if source.settings.format == 1 else Level.ERROR
    return False, [source.master.problem(f"a test {reason}, {advice}", question, level=level)]


def _spec(source: Source, test: Test, solution: Program, used: set[str], in_judge: bool) -> Spec:
    def is_library(name: str) -> bool:
        binders = solution.binders(name)
        return bool(binders) and all(s.kind == "import" and not s.modules & set(solution.modules) for s in binders)

    places = [f"cell {cell.number}" for cell in source.master.block(test.check_name, "solution")]
    in_cells = [statement for statement in solution.statements if statement.place in places]
    made = {name for s in in_cells if s.kind != "import" for name in s.binds | s.alters if solution.binders(name)}
    made -= {ANY_NAME, *filter(is_library, made)}
    is_doctest = isinstance(test.cases[0].body, str)
    in_order = (
        test.names if is_doctest else dict.fromkeys([*(n for c in test.cases for n in parameters(c)), *test.names])
    )
    known = [name for name in in_order if name != "env" and (solution.binders(name) or not is_doctest)]
    answers = sorted((name for name in known if not is_library(name)), key=lambda name: name not in made)
    own = [name for name in answers if name in made]
    functions = bool(answers) and all(
        [statement.kind for statement in solution.binders(name)] == ["definition"] for name in own or answers
    )
    return Spec(
        in_judge=in_judge,
        functions=functions,
        answers=answers,
        own=own if functions else own + sorted(made & used - set(own)),
        cells=list(dict.fromkeys(statement.place for statement in in_cells)),
        imports=[solution.binders(name)[-1].source for name in known if is_library(name) and not is_doctest],
        parameters={name: found for name in answers if (found := _parameters(solution, name))},
        forbidden=source.settings.forbid.get(test.check_name, []),
    )


def _parameters(solution: Program, name: str) -> list[str]:
    nodes = [ast.parse(s.source).body[0] for s in solution.binders(name)[-1:] if s.kind == "definition"]
    return [
        a.arg for node in nodes if isinstance(node, ast.FunctionDef) for a in (*node.args.posonlyargs, *node.args.args)
    ]


def _in_the_judge(test: Test) -> str:
    """The code of its cases, without the functions inside them if those are observed."""
    tree = ast.parse(test.file.source)
    cases = [node for node in tree.body if isinstance(node, ast.FunctionDef) and "observe" in ast.unparse(node)]
    for inner in [node for case in cases for statement in case.body for node in ast.walk(statement)]:
        if isinstance(inner, ast.FunctionDef):
            inner.body = [ast.Pass()]
        elif isinstance(inner, ast.Lambda):
            inner.body = ast.Constant(None)
    return ast.unparse(tree)


def _check_cells(source: Source, question: str) -> Iterator[Problem]:
    master = source.master
    private = [name.removesuffix(".py") for name in source.private.keys() - source.public.keys()]
    for cell in master.block(question, "tests"):
        if cell not in source.cases(question):
            text = "a later test function has the same name, so this one never runs. Rename it."
            yield master.problem(text, question, cell.number, Level.STRICT)
        elif not source.has_doctests and _returns_a_verdict(cell):
            text = "this test returns its verdict, which Otter ignores, so every answer passes. Use `assert`."
            yield master.problem(text, question, cell.number, Level.STRICT)
        # It would pass here, and fail in every student's notebook.
        for module in [*private, *["reference"] * ("reference.py" not in source.public)] * (not is_hidden(cell)):
            if imports(cell.node.source, module):
                text = f"a public test imports {module}, which students do not get. Use literal values, or hide it."
                yield master.problem(text, question, cell.number, Level.STRICT)


def _returns_a_verdict(cell: MasterCell) -> bool:
    """Only the test's own `return` counts, and not that of a function inside it."""
    nodes = [
        part for node in ast.parse(cell.node.source).body if isinstance(node, ast.FunctionDef) for part in node.body
    ]
    for node in nodes:
        if isinstance(node, ast.Return) and node.value and not isinstance(node.value, ast.Call):
            return ast.unparse(node.value) not in ("None", "True")
        if isinstance(node, ast.Return) and re.search(
            r"(all|any|close|equals?)$", ast.unparse(getattr(node.value, "func", node))
        ):
            return not imports(cell.node.source, "checks")  # ours raise
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            nodes += [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt | ast.excepthandler)]  # type: ignore[misc]
    return False


def _check_parameters(source: Source, test: Test, solution: Program) -> Iterator[Problem]:
    if source.has_doctests or solution.binders(ANY_NAME):
        return
    bound = {name for statement in solution.statements for name in statement.binds}
    for case, cell in zip(test.cases, source.cases(test.check_name), strict=False):
        for name in sorted(set(parameters(case)) - {*bound, "env"}):
            text = f"the test asks for {name}, which the solution never defines.{did_you_mean(name, bound)}"
            advice = "Rename the parameter, or define it."
            yield source.master.problem(f"{text} {advice}", test.check_name, cell.number, Level.STRICT)


def _check_forbidden(source: Source, specs: dict[str, Spec]) -> Iterator[Problem]:
    """A rule that could never apply would be worse than none."""
    for setting, questions in (("[forbid]", source.settings.forbid), ("inside", source.settings.inside)):
        for question in (question for question in questions if question not in specs):
            text = f"{setting} names {question}, which is not a question with tests.{did_you_mean(question, specs)}"
            yield Problem(f"assignment.toml: {text}")
    for question, names in source.settings.forbid.items():
        for name in names:
            try:
                target = pkgutil.resolve_name(f"builtins.{name}" if hasattr(builtins, name) else name)
            except ImportError, AttributeError, ValueError:
                yield source.master.problem(
                    f"[forbid] lists {name}, which does not exist. Give its full name.", question
                )
            else:
                if not can_watch(target):
                    yield source.master.problem(
                        f"[forbid] lists {name}, whose calls cannot be seen. Remove it.", question
                    )
