"""The module `reference`, through which hidden tests reach the solution's answers."""

from eigengrade.program.cells import statements
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.program.scripts import seeding_for
from eigengrade.release.source import Source, imports, tests_import
from eigengrade.suite.manifest import Manifest

# Variables are worked out on first use. A later question may change one, so each test gets it as its question left it.
VARIABLES = """

@__import__("functools").cache
def _by_question():
    import contextlib, copy, io
    names, found = {{"__name__": "reference"}}, {{}}
    with contextlib.redirect_stdout(io.StringIO()):
        for question, sources, own in {steps!r}:
            for source in sources:
                with contextlib.suppress(Exception):  # as in Jupyter, the next cell runs
                    exec(source, names)
            found[question] = copy.deepcopy({{name: names[name] for name in own if name in names}})
    return found


def __getattr__(name):
    import copy, sys
    if name not in {known!r}:
        raise AttributeError(f"the solution has no answer named {{name}}")
    asking, value = sys._getframe(1).f_globals.get("name"), []
    for question, own in _by_question().items():
        value = [own[name]] if name in own else value
        if question == asking and value:
            break
    if not value:
        raise AttributeError(f"the solution's {{name}} cannot be worked out apart from its notebook")
    return copy.deepcopy(value[0])
"""


def reference_files(source: Source, manifest: Manifest) -> dict[str, bytes]:
    helpers = [content.decode(errors="replace") for name, content in source.private.items() if name.endswith(".py")]
    wanted = tests_import(source.master, "reference") or any(imports(helper, "reference") for helper in helpers)
    if not wanted or "reference.py" in {*source.public, *source.private}:
        return {}
    solution = [statement for statement in statements(manifest.solution) if "grader" not in statement.reads]
    functions = [name for spec in manifest.questions.values() if spec.functions for name in spec.own]
    text = source_of(needed_for(functions, solution))

    variables = {name: spec for name, spec in manifest.questions.items() if spec.own and not spec.functions}
    known = sorted({name for spec in variables.values() for name in spec.own})
    draws = [statement for statement in solution if statement.kind == "action" and "random" in statement.source]
    needed = {*needed_for([*known, *(name for statement in draws for name in statement.reads)], solution), *draws}
    seeding = seeding_for(source.otter_config.get("seed"), source.otter_config.get("seed_variable"))
    steps, start = [], 0
    for question, spec in variables.items():
        end = max(index + 1 for index, statement in enumerate(solution) if statement.place in spec.cells)
        sources = []
        for index in range(start, end):
            sources += [seeding] * bool(seeding and solution[index].place != solution[index - 1].place)
            sources += [solution[index].source] * (solution[index] in needed)
        steps.append((question, sources, spec.own))
        start = end
    return {"reference.py": (text + VARIABLES.format(steps=steps, known=known) * bool(known)).encode()}
