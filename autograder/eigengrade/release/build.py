"""Building one assignment, step by step."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from eigengrade import files
from eigengrade.course import Course
from eigengrade.release import leaks, proofs, specs
from eigengrade.release.execute import execute_solution
from eigengrade.release.guide import guide_files
from eigengrade.release.mistakes import listed_mistakes
from eigengrade.release.problems import stops, warnings_from
from eigengrade.release.reference import reference_files
from eigengrade.release.release import Release, notebook_bytes
from eigengrade.release.source import read_source
from eigengrade.release.variants import ALTERNATIVES, MISTAKES, read_variants
from eigengrade.release.zips import make_zip
from eigengrade.suite.autograder import inside_warning


def prepare(course: Course, master: Path, name: str, confined: bool = True, question: str = "") -> Release:
    """Everything but running the whole solution, in memory. With a `question`, only that one is graded."""
    source, in_source = read_source(course, master, name)
    manifest, in_tests = specs.first_manifest(source)
    answers = [name for spec in manifest.questions.values() for name in spec.own]
    mistakes, in_mistakes = read_variants(master.with_name(MISTAKES), answers)
    alternatives, in_alternatives = read_variants(master.with_name(ALTERNATIVES), answers)
    release = Release(source, manifest, {}, reference_files(source, manifest), mistakes, alternatives)
    release = release.with_only(question) if question else release
    leaked = leaks.in_handout(release)

    release, moved = proofs.place_format_1_tests(release, confined)
    with proofs.judge_of(release, confined) as judge:
        found = [*in_source, *in_tests, *in_mistakes, *in_alternatives, *leaked, *moved]
        found += proofs.solution_passes(release, judge)
        if not stops(found, source.strict):  # these would only show the same faults again
            found += proofs.blank_fails(release, judge)
            release = release.with_specs("not_carried", proofs.cases_passed_by_earlier_answers(judge))
            release = release.with_specs("mistakes", listed_mistakes(release, judge))

    release = replace(release, for_students=guide_files(release))
    warnings = warnings_from([*found, *leaks.in_hints(release)], source.strict)
    warnings += inside_warning([name for name, spec in release.manifest.questions.items() if not spec.in_judge])
    return replace(release, warnings=warnings)


def write_release(release: Release, out: Path, confined: bool = True) -> tuple[list[Path], list[str]]:
    """Returns the files, and further warnings."""
    source = release.source
    handout = {**release.handout_files(), **source.data}
    executed, raised = execute_solution(source.master, source.views.solution, handout | source.own | source.private)
    with proofs.judge_of(release, confined) as judge:
        warnings = warnings_from([*raised, *proofs.whole_solution_fits(release, judge)], source.strict)
    written = {
        out / f"{source.name}-handout.zip": make_zip(handout),
        out / f"{source.name}-autograder.zip": release.autograder_zip(),
        out / f"{source.name}-solution.ipynb": notebook_bytes(executed),
    }
    folder = out / "handouts" / source.name
    with suppress(OSError, BadZipFile), ZipFile(out / f"{source.name}-handout.zip") as earlier:
        withdrawn = {folder / name for name in earlier.namelist() if name not in handout}
        for path in withdrawn.intersection(folder.rglob("*")):
            path.unlink()
    for path, content in written.items():
        files.write(path, content)
    _refresh(folder, handout)
    return [*written, folder], warnings


def refresh_assignment(release: Release, course: Course) -> None:
    _refresh(course.root / "assignments" / release.source.name, release.handout_files())


def _refresh(folder: Path, handout: dict[str, bytes]) -> None:
    for path in (*folder.glob("tests/*.py"), *folder.glob("checks/*.*")):
        if path.relative_to(folder).as_posix() not in handout:
            path.unlink()
    files.write_tree(folder, handout)
