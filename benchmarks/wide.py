"""Every other command and input, small and large.

python benchmarks/wide.py
"""

import shutil
import sys
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

import nbformat
from eigengrade.audit.generated_class import generate_class
from measuring import BIN, build, grade, report, run, write_class
from nbclient import NotebookClient
from speed import otter

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from otter_courses import COURSES
from support import Notebook, write


def commands(work: Path) -> None:
    def timed(*command: str, cwd: Path = work / "course") -> None:
        report(f"eigengrade {' '.join(command)}", f"{run(BIN / 'eigengrade', *command, cwd=cwd).seconds:.1f} s")

    timed("demo", cwd=work)
    timed("init", "course", cwd=work)
    timed("new", "small")
    for command in ("build", "audit"):
        for name in ("small", "pca", "variance", "images"):
            timed(command, name)
        timed(command, "small", "--question", "largest_rise")
    timed("site", "small", "--out", "small-site")
    timed("site", "--out", "site")
    for name in ("small", "pca", "variance", "images"):
        export(name, work / "course/dist")


def export(name: str, dist: Path) -> None:
    """The last cell of the solved notebook, in a real kernel."""
    solved, folder = nbformat.read(dist / f"{name}-solution.ipynb", 4), dist / f"{name}-solved"
    shutil.copytree(dist / "handouts" / name, folder)
    nbformat.write(solved, folder / f"{name}.ipynb")
    NotebookClient(solved, skip_cells_with_tag="none").execute(cwd=folder)
    last = next(cell for cell in solved.cells if cell.cell_type == "code" and "grader.export(" in cell.source)
    start, end = (datetime.fromisoformat(last.metadata.execution[f"iopub.status.{at}"]) for at in ("busy", "idle"))
    assert (folder / f"{name}-submission.zip").exists()
    report(f"grader.export() in {name}", f"{(end - start).total_seconds():.1f} s")


def against_otter(name: str, archive: Path, submissions: Path, notebooks: list[Path]) -> None:
    ours = grade(archive, submissions, submissions.with_suffix(".ours")).seconds
    theirs = otter(archive, notebooks[:4], submissions.with_suffix(".otter")) * len(notebooks)
    one = grade(archive, notebooks[0], submissions.with_suffix(".one"), watch_memory=True)
    report(f"{name}: {len(notebooks)} submissions", f"{ours:.1f} s, {theirs / ours:.0f}× Otter")
    report("  one from a cold start", f"{one.seconds:.1f} s, {one.peak_mb:.0f} MB")


def other_assignments(work: Path) -> None:
    for name in ("variance", "images"):
        release, archive = build(name, work)
        folder = write_class(work / name, generate_class(release, 200, seed=3))
        against_otter(name, archive, folder, sorted(folder.iterdir()))
    write(work / "otter", COURSES["doctests"][0])
    run(BIN / "otter", "assign", "--no-run-tests", "--no-pdfs", "doctests.ipynb", "dist", cwd=work / "otter")
    solved = Notebook(nbformat.read(work / "otter/dist/autograder/doctests.ipynb", 4))
    folder = write(work / "plain", {f"{n}.ipynb": solved.insert(f"mine = {n}") for n in range(200)})
    against_otter("a plain Otter zip", next(work.glob("otter/dist/autograder/*.zip")), folder, sorted(folder.iterdir()))


def large_inputs(work: Path) -> None:
    """A Canvas download with a gradebook, where the second run is only intake, reports and the gradebook."""
    small, solved = work / "course/dist/small-autograder.zip", work / "course/dist/small-solution.ipynb"
    for size in (30, 3000):
        with zipfile.ZipFile(download := work / f"canvas-{size}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(size):
                archive.write(solved, f"generated_{1000 + number}_{900_000 + number}_small.ipynb")
        rows = "".join(f"Generated,{1000 + number},g{number},A,\n" for number in range(size))
        write(work, {"book.csv": f"Student,ID,SIS Login ID,Section,small (1)\nPoints Possible,,,,10\n{rows}"})
        first, again = (
            grade(small, download, work / f"out-{size}", "--gradebook", work / "book.csv") for _ in range(2)
        )
        report(f"A Canvas download of {size}, with gradebook; again", f"{first.seconds:.1f} s; {again.seconds:.1f} s")

    (heavy := work / "heavy").mkdir()
    for number in range(20):  # the whole solved handout, with its data and saved figures
        with zipfile.ZipFile(
            shutil.copy(work / "course/dist/pca-handout.zip", heavy / f"{number}.zip"), "a"
        ) as archive:
            archive.write(work / "course/dist/pca-solution.ipynb", "mine.ipynb")
    seconds = grade(work / "course/dist/pca-autograder.zip", heavy, work / "heavy.out").seconds
    report(f"20 zips of {(heavy / '0.zip').stat().st_size >> 20} MB, each a whole handout folder", f"{seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (commands, other_assignments, large_inputs):
            part(Path(scratch))
