"""The module `reference`, through which hidden tests reach the solution's answers."""

from eigengrade.program.cells import statements
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.release.source import Source, imports, tests_import
from eigengrade.suite.manifest import Manifest


def reference_files(source: Source, manifest: Manifest) -> dict[str, bytes]:
    helpers = [content.decode(errors="replace") for name, content in source.private.items() if name.endswith(".py")]
    wanted = tests_import(source.master, "reference") or any(imports(helper, "reference") for helper in helpers)
    if not wanted or "reference.py" in {*source.public, *source.private}:
        return {}
    functions = [name for spec in manifest.questions.values() if spec.functions for name in spec.own]
    return {"reference.py": source_of(needed_for(functions, statements(manifest.solution))).encode()}
