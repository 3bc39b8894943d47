"""The notebooks' own code, run once each in a warm process. Prints the mean seconds, with figures drawn and without.

python benchmarks/floor.py FOLDER NOTEBOOK...
"""

import io
import json
import os
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path

import matplotlib.pyplot as plt


def draw() -> None:
    plt.gcf().savefig(io.BytesIO(), format="png", bbox_inches="tight")  # as Jupyter does
    plt.close("all")


def seconds(path: Path) -> float:
    cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    started, names = time.perf_counter(), {}
    for source in cells:
        with suppress(Exception), redirect_stdout(io.StringIO()):
            exec("" if "grader" in source else source, names)
    return time.perf_counter() - started


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    notebooks, means = list(map(Path, sys.argv[2:])), []
    for show in (draw, lambda: plt.close("all")):
        plt.show = show
        seconds(notebooks[0])
        means.append(sum(map(seconds, notebooks)) / len(notebooks))
    print(*means)
