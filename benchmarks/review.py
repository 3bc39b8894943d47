"""Marking a large class in a real browser: the time from a key press until the next answer is drawn.

python benchmarks/review.py [--size 3000]
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from eigengrade.audit.generated_class import generate_class
from eigengrade.course import Course
from eigengrade.release.build import prepare
from measuring import grade, report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import browser, reviewing
from support import Notebook, small_course, write

PRESSES = 200
SENTENCES = [
    "A wider window has **less** noise.",
    r"It falls as $\sigma/\sqrt{w}$.",
    "Peaks are flattened.\n\n- late\n- low",
]
UNTIL_DRAWN = """key => new Promise(done => {
    const started = performance.now(), watcher = new MutationObserver(() => {
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
    });
    watcher.observe(document.querySelector(key == "n" ? "body" : "#mark"), {childList: true});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def graded_class(work: Path, size: int) -> Path:
    course, rng = Course(small_course(work)), random.Random(0)
    release = prepare(course, course.master("small"), "small")
    write(work, {"small.zip": release.autograder_zip()})
    for student in generate_class(release, size):
        notebook = Notebook(student.notebook)
        notebook.cells[notebook.index("A wider window averages")]["source"] = " ".join(rng.choices(SENTENCES, k=8))
        write(work / "class", {f"{student.id}.ipynb": notebook})
    grade(work / "small.zip", work / "class", work / "out")
    return work / "out"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=3000)
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as scratch, browser() as new_page:
        folder, page, started = graded_class(Path(scratch), size), new_page(), time.perf_counter()
        with reviewing(folder) as server:
            page.goto(server.address)
            report(f"{size} students: starting, and the overview", f"{time.perf_counter() - started:.1f} s")
            page.get_by_role("link", name="choosing_width").click()
            page.wait_for_selector("#answer")
            times = [[page.evaluate(UNTIL_DRAWN, key) for key in "1n"] for _ in range(min(PRESSES, size - 1))]
            assert page.text_content("#left") == f"{size - len(times)} unmarked"
        for title, column in zip(("saving a mark", "the next answer"), zip(*times, strict=True), strict=True):
            middle, most = statistics.median(column), statistics.quantiles(column, n=20)[-1]
            report(f"  {title}", f"median {middle:.0f} ms, 95% within {most:.0f} ms, slowest {max(column):.0f} ms")


if __name__ == "__main__":
    main()
