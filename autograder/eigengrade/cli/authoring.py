"""What `build`, `audit` and `site` print."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import click

from eigengrade.audit.audit import audit as run_audit
from eigengrade.course import Course
from eigengrade.errors import UserError
from eigengrade.release.build import prepare, refresh_assignment, write_release
from eigengrade.release.release import Release
from eigengrade.release.site import check_target, write_site


def build(names: tuple[str, ...], out: Path | None, question: str, confined: bool) -> None:
    for course, release in _releases(names, question, confined):
        if question:
            click.secho(f"{release.source.name}, {question}: the solution passes. Nothing was written.", bold=True)
            _warn(release.warnings)
            continue
        write_and_list(release, out or (course.root if course else Path.cwd()) / "dist", confined)
        if course:
            refresh_assignment(release, course)


def write_and_list(release: Release, out: Path, confined: bool) -> None:
    (paths, warnings), source = write_release(release, out, confined), release.source
    data = f", with {' and '.join(source.data_titles)}" if source.data_titles else ""
    click.secho(f"Built {source.name}{data}.", bold=True)
    for path in paths:
        click.echo(f"  {os.path.relpath(path) if path.resolve().is_relative_to(Path.cwd()) else path}")
    _warn([*release.warnings, *warnings])


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        click.secho(f"Warning: {warning}", fg="yellow", err=True)


def audit(names: tuple[str, ...], seeds: int, question: str, confined: bool) -> None:
    gaps = 0
    for _, release in _releases(names, question, confined):
        found = run_audit(release, seeds, confined)
        for gap in found.gaps:
            click.echo(f"{gap}\n")
        click.secho(
            f"{release.source.name}{f', {question}' * bool(question)}: "
            f"{_count(len(found.gaps), 'gap') if found.gaps else 'clean'}. "
            f"Tried {_count(found.alternatives, 'right answer')} and {_count(found.mistakes, 'mistake')} "
            f"with {_count(seeds, 'seed')}, and {_count(found.mutants, 'mutant')} "
            f"({found.equivalent} marked as equivalent).",
            bold=True,
        )
        gaps += len(found.gaps)
    if gaps:
        raise SystemExit(1)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def site(names: tuple[str, ...], out: Path, pyodide: Path | None, confined: bool) -> None:
    check_target(out)
    write_site(releases := [release for _, release in _releases(names, "", confined)], out, pyodide)
    click.secho(f"Wrote {out}. Publish it on any static host, and give students these paths below it:", bold=True)
    for source in (release.source for release in releases):
        click.echo(f"  lab/index.html?path={quote(f'{source.name}/{source.master.path.name}')}")


def _releases(names: tuple[str, ...], question: str, confined: bool) -> Iterator[tuple[Course | None, Release]]:
    if not (names := names or tuple(Course.around(Path.cwd()).names())):
        raise UserError("This course has no assignments yet. Add one with `eigengrade new NAME`.")
    for name in names:
        path = Path(name).resolve()
        if path.suffix.lower() in (".rmd", ".qmd"):
            raise UserError(f"{name} is an R assignment, and eigengrade does not support R.")
        if path.suffix != ".ipynb":
            course = Course.around(Path.cwd())
            master = course.master(path.name)
        elif not path.is_file():
            raise UserError(f"There is no notebook at {name}.")
        elif path.parent.parent.name == "solutions":
            course, master = Course(path.parents[2]), path
        else:  # an Otter master on its own
            yield None, prepare(Course(path.parent), path, path.stem, confined, question)
            continue
        yield course, prepare(course, master, master.parent.name, confined, question)
