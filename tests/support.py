"""Making notebooks and running commands, for the tests."""

import copy
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from eigengrade.audit.generated_class import code_cell
from eigengrade.course import Course
from eigengrade.files import write_tree
from eigengrade.release.build import prepare
from eigengrade.release.variants import substitute

REPO = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
PLACEHOLDER = "_Type your answer here, replacing this text._"
VOTES_2019 = os.environ.get("VOTES_2019")

needs_2019 = pytest.mark.skipif(not VOTES_2019, reason="set VOTES_2019 to a folder with the two 2019 vote files")
needs_system = pytest.mark.skipif(not os.environ.get("SYSTEM_TESTS"), reason="set SYSTEM_TESTS=1; needs the network")


def run(*args, cwd=None, status=0, program=BIN / "eigengrade", **options):
    """A command's output. It must end with this status, and never with a traceback."""
    done = subprocess.run([program, *map(str, args)], cwd=cwd, capture_output=True, text=True, **options)
    output = done.stdout + done.stderr
    assert done.returncode == status, output
    assert "Traceback" not in output, output
    return output


class Notebook:
    """A student's notebook. Each change returns a new one."""

    def __init__(self, node):
        self.node = copy.deepcopy(dict(node))
        self.cells = self.node["cells"]

    @classmethod
    def solved(cls, release):
        return cls(release.source.views.solution)

    @classmethod
    def blank(cls, release):
        return cls(release.source.views.handout)

    def index(self, text):
        return next(index for index, cell in enumerate(self.cells) if text in cell["source"])

    def source(self, text):
        return self.cells[self.index(text)]["source"]

    def answer(self, **sources):
        changed = Notebook(self.node)
        for cell in changed.cells:
            for name, source in sources.items():
                cell["source"] = substitute(cell["source"], name, source)
        return changed

    def replace(self, old, new):
        changed = Notebook(self.node)
        changed.cells[self.index(old)]["source"] = self.source(old).replace(old, new)
        return changed

    def insert(self, source, before=None):
        changed = Notebook(self.node)
        changed.cells.insert(self.index(before) if before else len(self.cells), code_cell(source))
        return changed

    def edit(self, change):
        changed = Notebook(self.node)
        change(changed)
        return changed

    def __bytes__(self):
        return json.dumps(self.node).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, bytes(content))
    return buffer.getvalue()


def write(folder, files):
    write_tree(folder, {name: data.encode() if isinstance(data, str) else bytes(data) for name, data in files.items()})
    return folder


def small_course(folder):
    shutil.copytree(REPO / "tests/small", folder / "solutions/small")
    return folder


def read_csv(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def grades(out):
    return {row["id"]: row for row in read_csv(out / "grades.csv")}


def results(out, student):
    return json.loads((out / "students" / student / "results.json").read_bytes())


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if "score" in test and "max_score" in test}


def visible(results):
    """All that a student can read before grades are published."""
    shown = [test["name"] + test["output"] for test in results["tests"] if test["visibility"] == "visible"]
    return "\n".join([results["output"], *shown])


def otter_run(archive, notebook, out):
    out.mkdir(parents=True)
    done = subprocess.run([BIN / "otter", "run", "-a", archive, "-o", out, notebook], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads((out / "results.json").read_bytes())


def master(text):
    """A master notebook from text. A line `--- KIND` starts a cell, and `=> OUTPUT` lines are its saved output."""
    cells = []
    for part in f"\n{text}".split("\n--- ")[1:]:
        kind, _, body = part.partition("\n")
        source, *outputs = body.strip("\n").split("\n=> ")
        if kind == "code":
            saved = [nbformat.v4.new_output("stream", text="\n".join(outputs))] if outputs else []
            cells.append(nbformat.v4.new_code_cell(source, outputs=saved))
        elif kind == "md":
            cells.append(nbformat.v4.new_markdown_cell(source))
        else:
            cells.append(nbformat.v4.new_raw_cell(f"# {kind}\n{source}".strip()))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def question(name, solution, *tests, settings=""):
    """One question's cells, for `master`."""
    cases = "".join(f"--- code\n{test}\n" for test in tests)
    return (
        f"--- BEGIN QUESTION\nname: {name}\n{settings}\n--- BEGIN SOLUTION\n--- code\n{solution}\n--- END SOLUTION\n"
        f"--- BEGIN TESTS\n{cases}--- END TESTS\n--- END QUESTION\n"
    )


def case(name, body, hidden=False):
    return f"{'# HIDDEN' * hidden}\ndef test_it({name}):\n    {body}".strip()


def built(folder, text, **files):
    write(folder, {"hw.ipynb": text, **files})
    release = prepare(Course(folder), folder / "hw.ipynb", "hw")
    (folder / "hw.zip").write_bytes(release.autograder_zip())
    return release, folder / "hw.zip"


def grade(judge, notebook):
    [(_, result)] = judge.grade_all([(0, {"hw.ipynb": bytes(notebook)})], 1)
    return result


def answered(small, text="Less noise."):
    """The small assignment's handout with right code, and this as its written answer."""
    solved = Notebook.solved(small)
    answers = {name: solved.source(f"def {name}") for name in ("moving_average", "largest_rise")}
    return Notebook.blank(small).answer(**answers).replace(PLACEHOLDER, text)


def conda_python(prefix, version):
    command = ["micromamba", "create", "--yes", "--quiet", "--always-copy", "--channel", "conda-forge"]
    subprocess.run([*command, "--prefix", prefix, f"python={version}", "pip"], check=True)
    return prefix / f"bin/python{version}"
