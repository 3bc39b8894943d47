"""The commands and their options. Each imports its work only when it runs, which keeps `--help` quick."""

import codecs
import locale
import os
import signal
import sys
from pathlib import Path
from typing import Any

import click

from eigengrade.errors import GraderFault, UserError
from eigengrade.threads import ONE_THREAD

NEW_PATH = click.Path(path_type=Path, file_okay=False)
FILE = click.Path(path_type=Path, exists=True, dir_okay=False)
FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)
unconfined = click.option(
    "--unconfined", is_flag=True, help="Run code without confinement. Only for code that you trust."
)


def unsupported(platform: str, python: tuple[int, ...]) -> str:
    """There the library that confines student code has no build, so pyproject.toml leaves it out."""
    if platform == "win32":
        return "eigengrade does not run on Windows itself: use WSL 2, or Docker as docs/machines.md shows."
    if python >= (3, 15):
        return "eigengrade needs Python 3.14: install it with that version, or use Docker (docs/machines.md)."
    return ""


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if advice := unsupported(sys.platform, sys.version_info[:2]):
            raise click.ClickException(advice)
        if not sys.flags.utf8_mode and codecs.lookup(locale.getencoding()).name != "utf-8":
            os.execve(
                sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"}
            )  # Otter opens files by the locale
        os.environ.update(ONE_THREAD, MPLBACKEND="agg")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except GraderFault as error:
            raise click.ClickException(f"The grader itself failed. {error}") from None
        except BrokenPipeError:  # click ends quietly
            raise
        except OSError as error:
            raise click.ClickException(f"{error}. Put that right and run the same command again.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eigengrade")
def main() -> None:
    """Build Otter assignments, and grade them fairly, safely and fast."""


@main.command()
@click.argument("names", nargs=-1)
@click.option("--out", type=NEW_PATH, help="Where to write.  [default: dist/ in the course]")
@click.option("--question", default="", metavar="NAME", help="Only check this question, and write nothing.")
@unconfined
def build(names: tuple[str, ...], out: Path | None, question: str, unconfined: bool) -> None:
    """Make handouts and autograder zips.

    NAMES are folders in solutions/, or paths of Otter master notebooks. The default is the whole course.
    """
    from eigengrade.cli import authoring

    authoring.build(names, out, question, not unconfined)


@main.command()
@click.argument("names", nargs=-1)
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="How many seeds to try.")
@click.option("--question", default="", metavar="NAME", help="Only this question.")
@unconfined
def audit(names: tuple[str, ...], seeds: int, question: str, unconfined: bool) -> None:
    """Test the tests, with right answers, known mistakes and mutants."""
    from eigengrade.cli import authoring

    authoring.audit(names, seeds, question, not unconfined)


@main.command()
@click.argument("names", nargs=-1)
@click.option("--out", type=NEW_PATH, required=True, help="The folder to publish.")
@click.option("--pyodide", type=FOLDER, help="A Pyodide distribution to serve with it.  [default: Pyodide's own]")
@unconfined
def site(names: tuple[str, ...], out: Path, pyodide: Path | None, unconfined: bool) -> None:
    """Write the handouts as a static site that needs only a browser."""
    from eigengrade.cli import authoring

    authoring.site(names, out, pyodide, not unconfined)


@main.command()
@click.argument("autograder", metavar="ZIP", type=FILE)
@click.argument("submissions", type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=NEW_PATH, required=True, help="The grading folder: new, or from an earlier run.")
@click.option("--jobs", type=click.IntRange(1), help="Submissions at a time.  [default: all cores]")
@click.option("--gradebook", type=FILE, help="An LMS's gradebook or grading worksheet to fill in.")
@click.option("--column", metavar="TITLE", help="The gradebook's column for this assignment.")
@click.option("--limits", type=FILE, help="A TOML file with [limits] to change.")
@unconfined
def grade(**options: Any) -> None:
    """Grade a notebook, a folder, or a download from an LMS or Gradescope."""
    if options["column"] and not options["gradebook"]:
        raise click.UsageError("--column needs --gradebook.")
    from eigengrade.cli import grading

    grading.grade(confined=not options.pop("unconfined"), **options)


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--port", type=click.IntRange(0, 65535), help="The port on this machine.  [default: 8765, or a free one]")
@click.option("--address", default="127.0.0.1", hidden=True, envvar="EIGENGRADE_ADDRESS")  # which the Dockerfile sets
def review(folder: Path, port: int | None, address: str) -> None:
    """Mark, adjust and return a class in the browser."""
    from eigengrade.review.server import serve

    serve(folder, port, address, lambda text: click.echo(text))


@main.command()
@click.option("--out", type=NEW_PATH, default="eigengrade-demo", show_default=True, help="Where to write.")
@unconfined
def demo(out: Path, unconfined: bool) -> None:
    """Build the PCA assignment and grade a generated class."""
    from eigengrade.cli import demonstration

    demonstration.demo(out, not unconfined)


@main.command()
@click.argument("folder", metavar="DIR", type=NEW_PATH)
def init(folder: Path) -> None:
    """Make a course folder, with the PCA course in it."""
    from eigengrade.release.scaffold import init_course

    init_course(folder)
    click.echo(f"Made a course in {folder.resolve()}. In there, run `eigengrade build pca` or `eigengrade new NAME`.")


@main.command()
@click.argument("name")
def new(name: str) -> None:
    """Add a small working assignment to the course."""
    from eigengrade.course import Course
    from eigengrade.release.scaffold import new_assignment

    master = os.path.relpath(new_assignment(Course.around(Path.cwd()), name))
    click.echo(f"Made {master}. Edit it, then run `eigengrade build {name}` and `eigengrade audit {name}`.")


@main.group()
def data() -> None:
    """The course's data sets."""


@data.command()
@click.option("--from", "source", type=FOLDER, help="Copy, and do not download.")
def fetch(source: Path | None) -> None:
    """Bring in the data that is not in git, and check its hashes."""
    from eigengrade.course import Course
    from eigengrade.release import datasets

    for title in datasets.fetch(Course.around(Path.cwd()), source):
        click.echo(f"Fetched: {title}. Builds will use it from now on.")
