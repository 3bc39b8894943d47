"""Building one assignment, step by step."""

import builtins
import json
import pkgutil
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from eigengrade import files
from eigengrade.checks.diagnosis import GUIDE
from eigengrade.checks.watching import can_watch
from eigengrade.course import Course
from eigengrade.release.contents import Contents, gather, imports, notebook_bytes, tests_import
from eigengrade.release.execute import execute_solution
from eigengrade.release.gradescope import container_files
from eigengrade.release.leaks import check_files, check_handout, is_hidden
from eigengrade.release.specs import first_specs, reference_module
from eigengrade.release.variants import ALTERNATIVES, MISTAKES, Variant, read_variants
from eigengrade.release.verify import grading_files, verify
from eigengrade.release.zips import make_zip
from eigengrade.suite.autograder import inside_warning


@dataclass
class Release:
    contents: Contents
    mistakes: list[Variant]
    alternatives: list[Variant]

    def autograder_zip(self) -> bytes:
        container = container_files(self.contents.manifest.packages, self.contents.python)
        return make_zip({**grading_files(self.contents), **container})


def prepare(course: Course, master: Path, name: str, confined: bool = True) -> Release:
    """Everything but running the demonstrations, in memory."""
    contents = gather(course, master, name)
    manifest = contents.manifest
    manifest.questions = first_specs(contents)
    _add_reference(contents)
    _check_public_imports(contents)
    functions = [name for spec in manifest.questions.values() if spec.mode == "function" for name in spec.answers]
    mistakes, alternatives = (read_variants(master.with_name(file), functions) for file in (MISTAKES, ALTERNATIVES))
    _check_handout(contents)  # first, since a leak would otherwise show up as a blank that scores
    verify(contents, mistakes, confined)
    _check_forbidden_names(contents)
    _add_guide(contents)
    contents.warnings += inside_warning([name for name, spec in manifest.questions.items() if spec.mode == "inside"])
    return Release(contents, mistakes, alternatives)


def write_release(release: Release, out: Path) -> list[Path]:
    contents = release.contents
    handout = {**contents.handout_files(), **contents.data}
    solution_files = {**handout, **contents.own, **contents.private}
    executed, errors = execute_solution(contents.master, contents.views.solution, solution_files)
    for error in errors:
        contents.object_to(error)
    written = {
        out / f"{contents.name}-handout.zip": make_zip(handout),
        out / f"{contents.name}-autograder.zip": release.autograder_zip(),
        out / f"{contents.name}-solution.ipynb": notebook_bytes(executed),
    }
    for path, content in written.items():
        files.write(path, content)
    return list(written)


def refresh_assignment(release: Release, course: Course) -> None:
    folder, handout = course.root / "assignments" / release.contents.name, release.contents.handout_files()
    for path in (*folder.glob("tests/*.py"), *folder.glob("checks/*.*")):
        if path.relative_to(folder).as_posix() not in handout:
            path.unlink()
    files.write_tree(folder, handout)


def _add_reference(contents: Contents) -> None:
    helpers = [content.decode(errors="replace") for name, content in contents.private.items() if name.endswith(".py")]
    wanted = tests_import(contents.master, "reference") or any(imports(helper, "reference") for helper in helpers)
    if wanted and "reference.py" not in {*contents.public, *contents.private}:
        contents.private["reference.py"] = reference_module(contents)
        contents.manifest.reference_files = ["reference.py"]


def _check_public_imports(contents: Contents) -> None:
    """A public case that needs a private file would pass here, and fail in every student's notebook."""
    private = [name.removesuffix(".py") for name in contents.private.keys() - contents.public.keys()]
    for cell in contents.master.cells:
        if cell.block == "tests" and not is_hidden(cell):
            for module in (module for module in private if imports(cell.node.source, re.escape(module))):
                problem = f"a public test imports {module}, which students do not get. Use literal values, or hide it."
                contents.object_to(contents.master.error(problem, cell.question, cell.number))


def _check_forbidden_names(contents: Contents) -> None:
    """A rule that could never apply would be worse than none."""
    specs = contents.manifest.questions
    for question, names in contents.settings.forbid.items():
        if question not in specs or specs[question].mode == "inside":
            raise contents.master.error("[forbid] works only with exception-based tests on plain values.", question)
        for name in names:
            try:
                target = pkgutil.resolve_name(f"builtins.{name}" if hasattr(builtins, name) else name)
            except (ImportError, AttributeError, ValueError):
                raise contents.master.error(
                    f"[forbid] lists {name}, which does not exist. Give its full name.", question
                ) from None
            if not can_watch(target):
                raise contents.master.error(f"[forbid] lists {name}, whose calls cannot be seen. Remove it.", question)


def _add_guide(contents: Contents) -> None:
    if contents.with_checks:
        limits = contents.manifest.limits
        guide = {
            name: {**msgspec.to_builtins(spec), "seconds": limits.question_seconds, "megabytes": limits.memory_mb}
            for name, spec in contents.manifest.questions.items()
            if spec.mode == "function"
        }
        lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in guide.items())
        given = {f"checks/{GUIDE}": ("{\n" + ",\n".join(lines) + "\n}\n").encode()}
        contents.warnings += check_files(contents.master, given, contents.native)  # a hint may quote the solution
        contents.public |= given


def _check_handout(contents: Contents) -> None:
    given = {
        name: content
        for name, content in contents.handout_files().items()
        if name != contents.master.path.name and not (contents.with_checks and name.startswith("checks/"))
    }
    contents.warnings += check_handout(contents.master, contents.views.handout, given, contents.native)
