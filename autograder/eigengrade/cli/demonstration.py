"""`eigengrade demo`: the whole loop on a made-up class."""

from pathlib import Path

import click

from eigengrade import files
from eigengrade.audit.generated_class import generate_class
from eigengrade.cli.authoring import write_and_list
from eigengrade.cli.grading import grade
from eigengrade.course import Course, installed_course
from eigengrade.errors import UserError
from eigengrade.release.build import prepare
from eigengrade.release.release import notebook_bytes

CLASS_SIZE = 60
MARKER = ".eigengrade-demo"


def demo(out: Path, confined: bool) -> None:
    if out.exists() and any(out.iterdir()) and not (out / MARKER).exists():
        raise UserError(f"{out} already exists and is not an earlier demo. Choose a new folder for --out.")
    files.write(out / MARKER, "")
    out.chmod(0o700)
    course = Course(installed_course())
    click.echo("Building pca and running its solution, which takes about half a minute.")
    release = prepare(course, course.master("pca"), "pca", confined)
    write_and_list(release, out, confined)

    uploads = {f"{student.id}.ipynb": student.to_bytes() for student in generate_class(release, CLASS_SIZE)}
    uploads["generated-blank.ipynb"] = notebook_bytes(release.source.views.handout)
    uploads["generated-cut-off.ipynb"] = uploads["generated-blank.ipynb"][:5000]
    files.write_tree(out / "submissions", uploads)
    click.echo(f"\nGrading {len(uploads)} generated submissions, in {out / 'submissions'}.")
    grade(autograder=out / "pca-autograder.zip", submissions=out / "submissions", out=out / "grades", confined=confined)
