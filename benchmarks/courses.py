"""The doctest courses, beside plain Otter and beside the floor.

python benchmarks/courses.py [--plain 300] [--light 300] [--heavy 60] [--sample 8] [--seed 1]
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from doctest_courses import COURSES, assign, generate_class
from eigengrade.judge.pool import all_cores
from measuring import read_grades, report, write_class
from speed import throughput


def floor(folder: Path, notebooks: list[Path]) -> list[float]:
    """On every core at once, as grading is."""

    def one(share: int) -> list[float]:
        command = [sys.executable, Path(__file__).with_name("floor.py"), folder, *notebooks[share :: all_cores()]]
        return list(map(float, subprocess.check_output(command).split()))

    with ThreadPoolExecutor(all_cores()) as pool:
        return [sum(means) / all_cores() for means in zip(*pool.map(one, range(all_cores())), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"plain": 300, "light": 300, "heavy": 60, "sample": 8, "seed": 1}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    options = vars(parser.parse_args())
    for name in filter(options.get, COURSES):
        with tempfile.TemporaryDirectory() as scratch:
            archive, solved = assign(name, work := Path(scratch))
            students = list(generate_class(name, solved, options[name], options["seed"]))
            folder = write_class(work / "class", students)
            seconds = throughput(f"{len(students)} submissions, {name}", archive, folder, options["sample"])
            grades = read_grades(work / "class.ours")
            assert all((grades[s.id]["total"] != grades[s.id]["possible"]) == bool(s.wrong) for s in students)
            each, floors = seconds * all_cores() / len(students), floor(work, sorted(folder.iterdir())[:16])
            for title, least in zip(("the floor", "the floor with no figure drawn"), floors, strict=True):
                report(f"  against {title}", f"{each:.3f} s against {least:.3f} s: {each / least:.2f}×")


if __name__ == "__main__":
    main()
