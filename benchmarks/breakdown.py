"""Where a submission's time goes, on one core: the mean wall time of each kind of step.

python benchmarks/breakdown.py {pca,variance,images,plain,light,heavy} [--size 60]
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import measuring  # first, as it sets the number of threads

# isort: split
import doctest_courses
from eigengrade.audit.generated_class import generate_class
from eigengrade.boundary import messages as m
from eigengrade.intake.work import find_work
from eigengrade.judge.judge import open_judge
from eigengrade.supervisor.process import SandboxProcess
from eigengrade.supervisor.sandboxes import Sandboxes

seconds, counts = Counter[str](), Counter[str]()
REQUESTS = {
    m.Run: "running the notebook's code",
    m.Resume: "running the notebook's code",
    m.Call: "calling answers, and passing their values",
    m.Doctest: "running doctests",
    m.Borrow: "running the solution, to carry forward",
}


def time_calls(owner: type, name: str, kind: Callable[..., str]) -> None:
    method = getattr(owner, name)

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        try:
            return method(*arguments)
        finally:
            seconds[kind(*arguments)] += time.perf_counter() - started
            counts[kind(*arguments)] += 1

    setattr(owner, name, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", choices=["pca", "variance", "images", *doctest_courses.COURSES])
    parser.add_argument("--size", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.course not in doctest_courses.COURSES:
            release, archive = measuring.build(options.course, Path(scratch))
            students = generate_class(release, options.size + 1, seed=1)
        else:
            archive, solved = doctest_courses.assign(options.course, Path(scratch))
            students = doctest_courses.generate_class(options.course, solved, options.size + 1, seed=1)
        first, *uploads = ({"hw.ipynb": student.to_bytes()} for student in students)
        with open_judge(archive) as judge:
            list(judge.grade_all([(0, first)], 1))  # loads the libraries, and fills the tests' caches
            time_calls(
                Sandboxes, "start", lambda _, setup: f"starting {'whole' if setup.script.whole else 'short'} runs"
            )
            time_calls(SandboxProcess, "ask", lambda _, request, *rest: REQUESTS.get(type(request), "other requests"))
            time_calls(SandboxProcess, "close", lambda _: "ending runs")
            started = time.perf_counter()
            for upload in uploads:
                judge.grade(find_work(upload, judge.autograder.wanted))
            seconds["the judge's own work: reading, checks and scoring"] = (
                time.perf_counter() - started - seconds.total()
            )
    for kind, spent in seconds.most_common():
        times = f", in {counts[kind] / len(uploads):.1f} steps" * bool(counts[kind])
        measuring.report(kind, f"{1000 * spent / len(uploads):.1f} ms{times}")


if __name__ == "__main__":
    main()
