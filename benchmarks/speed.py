"""eigengrade against plain `otter run`, on the same zip, generated submissions and cores.

python benchmarks/speed.py [--size 300] [--sample 16] [--seed 1] [--variety 1]
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from eigengrade.audit.generated_class import code_cell, generate_class
from eigengrade.files import write_tree
from eigengrade.judge.pool import all_cores
from measuring import BIN, build, grade, read_grades, report, run, write_class

HIDDEN_PACKAGES = str(Path(__file__).parents[1] / "tests/hidden_packages")

# Run in the handout's folder: the six functions alone on the graded inputs, then each `grader.check`.
FLOOR_AND_CHECKS = """
import json, time, timeit, numpy as np, reference as r, solved
from checks.notebook import Grader
def six():
    for c in (solved.votes(), solved.images()):
        r.center(c.X), r.covariance(c.Xc), r.eigendecompose(c.S), r.project(c.Xc, c.V, c.k)
        r.reconstruct(c.Z, c.V, c.mean), r.sample(c.Z, c.V, c.mean, 1000, np.random.default_rng(0))
floor, grader = min(timeit.repeat(six, number=1, repeat=9)), Grader("pca.ipynb")
names = ("center", "covariance", "eigendecompose", "project", "reconstruct", "sample")
checks = [timeit.timeit(lambda: grader.check(name, vars(r)), number=1) for name in names]
json.dump([floor, max(checks)], open("times.json", "w"))
"""


def otter(archive: Path, notebooks: list[Path], out: Path) -> float:
    """Otter's best fair set-up: every core, one BLAS thread each, no Docker and no PDF. Seconds per notebook."""

    def one(notebook: Path) -> None:
        (out / notebook.stem).mkdir(parents=True)
        run(BIN / "otter", "run", "-a", archive, "-o", out / notebook.stem, notebook, PYTHONPATH=HIDDEN_PACKAGES)

    started = time.perf_counter()
    with ThreadPoolExecutor(all_cores()) as pool:
        list(pool.map(one, notebooks))
    return (time.perf_counter() - started) / len(notebooks)


def compare_scores(ours: Path, theirs: Path) -> str:
    """A question may differ only where eigengrade carried an earlier mistake forward."""
    same = carried = 0
    for folder in theirs.iterdir():
        ours_by_name, theirs_by_name = (
            {
                test["name"]: test
                for test in json.loads((path / "results.json").read_bytes())["tests"]
                if "score" in test
            }
            for path in (ours / "students" / folder.name, folder)
        )
        for name, test in ours_by_name.items():
            if test["score"] == theirs_by_name[name]["score"]:
                same += 1
            elif "graded again" in test["output"]:
                carried += 1
            else:
                sys.exit(f"{folder.name}, {name}: {test['score']} here and {theirs_by_name[name]['score']} in Otter")
    return f"{same} question scores equal, {carried} higher by carrying forward"


def throughput(title: str, archive: Path, submissions: Path, sample: int) -> float:
    """Our three runs stand before, between and after the halves of Otter's, in case the machine's speed drifts."""
    notebooks, out, their_out = sorted(submissions.iterdir()), *map(submissions.with_suffix, (".ours", ".otter"))
    runs, halves = [grade(archive, submissions, out).seconds], []
    for half in range(2):
        halves.append(otter(archive, notebooks[half:sample:2], their_out) * len(notebooks))
        runs.append(grade(archive, submissions, submissions.with_suffix(f".{half}")).seconds)
    ours, theirs = statistics.median(runs), statistics.mean(halves)
    report(title, f"{ours:.1f} s ({min(runs):.1f} to {max(runs):.1f}) against {theirs:,.0f} s: {theirs / ours:.1f}×")
    report("  scores on Otter's sample", compare_scores(out, their_out))
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"size": 300, "sample": 16, "seed": 1, "variety": 1}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        release, archive = build("pca", work)
        students = list(generate_class(release, options.size, options.seed, options.variety))
        full = write_class(work / "full", students)
        first = throughput(f"{options.size} submissions on {all_cores()} cores", archive, full, options.sample)
        grades = read_grades(work / "full.ours")
        for student in students:
            row = grades[student.id]
            assert (row["total"] != row["possible"]) == bool(student.wrong), f"{student.id} got {row['total']}"
        again = grade(archive, full, work / "full.ours").seconds
        report("Grading again with nothing changed", f"{again:.1f} s, {again / first:.1%} of the first run")

        source = release.source
        write_tree(work / "handout", release.handout_files() | source.data | source.private | release.for_tests)
        run(sys.executable, "-c", FLOOR_AND_CHECKS, cwd=work / "handout")
        floor, check = json.loads((work / "handout" / "times.json").read_bytes())
        each = first * all_cores() / options.size
        report(
            "  per submission and core, against the floor", f"{each:.3f} s against {floor:.3f} s: {each / floor:.1f}×"
        )

        singles = sorted(full.iterdir())[:7]
        ours = [grade(archive, notebook, work / f"one-{i}").seconds for i, notebook in enumerate(singles)]
        theirs = [otter(archive, [notebook], work / "one.otter") for notebook in singles[:3]]
        middle, ratio = statistics.median(ours), statistics.median(theirs) / statistics.median(ours)
        report("One submission from a cold start, median", f"{middle:.2f} s (slowest {max(ours):.1f} s): {ratio:.1f}×")
        idle = [grade(archive, notebook, work / f"one-{i}").seconds for i, notebook in enumerate(singles)]
        report("  starting and reporting, with nothing to grade", f"{statistics.median(idle):.2f} s")
        peaks = [grade(archive, one, work / f"peak-{i}", watch_memory=True).peak_mb for i, one in enumerate(singles)]
        report("  peak memory of all processes", f"{statistics.median(peaks):.0f} MB (most {max(peaks):.0f} MB)")
        untidy = next(student for student in students if student.wrong == ["covariance"])
        untidy.notebook["cells"].append(code_cell("exec('pass')"))  # which could change any answer
        whole = grade(archive, write_class(work / "whole", [untidy]), work / "whole.out", watch_memory=True)
        report("  with whole runs of the notebook", f"{whole.seconds:.1f} s, {whole.peak_mb:.0f} MB")
        helps = [run(BIN / "eigengrade", "--help").seconds for _ in range(5)]
        report("eigengrade --help; the slowest grader.check", f"{statistics.median(helps):.2f} s; {check:.2f} s")


if __name__ == "__main__":
    main()
