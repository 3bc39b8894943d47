"""Each fast path gives what the plain path gives, on generated untidy notebooks."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
from clutter import FILES, HIDDEN, KINDS, assignment, untidy
from eigengrade.intake.work import find_work
from eigengrade.judge.judge import open_judge
from eigengrade.judge.scoring import score
from eigengrade.program.cells import Cell
from eigengrade.program.scripts import whole_script
from eigengrade.release.proofs import judge_of
from eigengrade.report.gradescope import results_json
from eigengrade.supervisor.libraries import EVERYTHING
from eigengrade.supervisor.limits import Budget
from eigengrade.supervisor.sandboxes import Sandboxes
from support import Notebook, built, grade, master, question, visible


@pytest.fixture(scope="module", params=KINDS)
def course(request, tmp_path_factory):
    release, archive = built(tmp_path_factory.mktemp(request.param), assignment(request.param), **FILES)
    with open_judge(archive) as judge:
        yield release, judge


def examined(judge, notebook, files=(), **how):
    upload = {"hw.ipynb": bytes(notebook), **{name: files[name].encode() for name in files}}
    work = find_work(upload, judge.autograder.wanted)
    return score(judge.autograder, work, judge.examine(work, **how))


def test_shortcuts_take_no_marks_and_one_run_equals_two(course, monkeypatch):
    release, judge = course
    for seed in range(1000, 1012):
        notebook, files = untidy(release, seed)
        plain, fast = examined(judge, notebook, files, shortcuts=False), examined(judge, notebook, files)
        assert all(a.score >= b.score for a, b in zip(fast.questions, plain.questions, strict=True)), seed
        with monkeypatch.context() as patch:
            patch.setattr(judge, "runs_together", False)
            assert examined(judge, notebook, files) == fast, seed


UNTUNED = """import os, eigengrade.sandbox.warm as warm
assert "GLIBC_TUNABLES" not in os.environ and warm.practise and warm.prepare_to_fork
warm.practise = warm.prepare_to_fork = lambda *module: None
warm.main()"""


def test_tiers_practice_and_allocator_tuning_change_no_result(course, monkeypatch):
    release, judge = course
    notebooks = [untidy(release, seed) for seed in range(2000, 2008)]
    tuned, popen = [examined(judge, *notebook) for notebook in notebooks], subprocess.Popen

    def untuned(command, env, **options):
        del env["GLIBC_TUNABLES"]
        return popen([sys.executable, "-P", "-c", UNTUNED, command[-1]], env=env, **options)

    monkeypatch.setattr("eigengrade.supervisor.sandboxes.tier_for", lambda *needs: EVERYTHING)
    monkeypatch.setattr(
        "eigengrade.supervisor.launch.subprocess", SimpleNamespace(**vars(subprocess) | {"Popen": untuned})
    )
    with judge_of(release, confined=True) as plain:
        assert [examined(plain, *notebook) for notebook in notebooks] == tuned


def test_a_right_notebook_runs_whole_only_once(course, monkeypatch):
    release, judge = course
    runs, start = [], Sandboxes.start
    monkeypatch.setattr(Sandboxes, "start", lambda self, setup: runs.append(setup.script.whole) or start(self, setup))
    assert not any(question.lost_marks for question in examined(judge, Notebook.solved(release)).questions)
    assert sum(runs) == 1


def test_what_a_hidden_case_passes_in_never_reaches_public_feedback(tmp_path):
    release, archive = built(
        tmp_path,
        master(
            question(
                "double",
                "def double(x):\n    return 2 * x # SOLUTION",
                "double(1)\n=> 2",
                f"{HIDDEN}double(8642)\n=> 17284",
            )
            + question("last", "last = 1 # SOLUTION", "last\n=> 1")
        ),
    )
    keeps = Notebook.solved(release).replace("return 2 * x", "seen.append(x)\n    return 2 * x")
    keeps = keeps.insert("seen = []", "def double")
    with open_judge(archive) as judge:
        for tells in (keeps.replace("last = 1", "last = seen"), keeps.insert("raise ValueError(seen)")):
            shown = visible(results_json(grade(judge, tells), judge.autograder.outline))
            assert "[1" in shown and "8642" not in shown


def test_every_check_runs_although_its_question_has_no_hidden_case(tmp_path):
    cells = question("bag", "bag = [] # SOLUTION", "bag.append(5); bag\n=> [5]")
    release, archive = built(tmp_path, master(cells + question("n", "n = sum(bag) # SOLUTION", f"{HIDDEN}n\n=> 5")))
    with open_judge(archive) as judge:
        for judge.runs_together in (True, False):
            assert not any(question.lost_marks for question in grade(judge, Notebook.solved(release)).questions)


@pytest.mark.parametrize(
    ("cell", "limits"),
    [
        ("", {}),
        ("import time\nend = time.process_time() + 1.5\nwhile time.process_time() < end: pass", {"total_seconds": 10}),
    ],
)
def test_what_a_cell_prepares_for_a_function_counts(small, small_zip, cell, limits):
    right = Notebook.solved(small).source("def largest_rise").replace("def largest_rise", "def rise")
    deep = "def down(n):\n    return n and down(n - 1)\ndef largest_rise(v, w):\n    return down(4000) + rise(v, w)"
    notebook = Notebook.solved(small).answer(largest_rise=f"{right}\n{deep}")
    notebook = notebook.insert(f"{cell}\n__import__('sys').setrecursionlimit(9000)", "def down")
    with open_judge(small_zip, limits=limits) as judge:
        assert not any(question.lost_marks for question in grade(judge, notebook).questions)


def test_a_step_that_ran_out_of_time_runs_again_where_it_has_more(small, small_zip):
    slow = Cell("cell 1", "import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end: pass")
    with open_judge(small_zip) as judge, judge.submission(judge.autograder.solution) as submission:
        for seconds, is_stopped in ((1, True), (1, True), (20, False)):
            (run := submission.start(whole_script([slow]), Budget(seconds))).finish()
            assert run.met_a_limit == is_stopped


@pytest.mark.parametrize(
    ("cell", "loaded"),
    [
        ("import math", 0),
        *((cell, 2) for cell in ("import pandas", "import matplotlib", "%matplotlib inline", "from pylab import *")),
        *((cell, 4) for cell in ("import scipy", "import pandas, given", "import pickle", "%run given.py")),
        *((cell, 4) for cell in ("run given.py", "%time import given", "exec(open('given.py').read())")),
    ],
)
@pytest.mark.parametrize("course", ["doctests"], indirect=True)
def test_a_whole_run_starts_with_every_library_that_it_may_want(course, cell, loaded):
    release, judge = course
    libraries = ["pandas", "matplotlib.pyplot", "scipy.stats", "sklearn"]
    backwards = [name[::-1] for name in libraries]  # or naming them here would load them
    asks = f"import sys\nraise ValueError(sum(name[::-1] in sys.modules for name in {backwards}))"
    notebook = Notebook.solved(release).insert(asks, "def triple").insert(cell)
    assert f"ValueError: {loaded}" in "".join(examined(judge, notebook).notes)


@pytest.mark.parametrize(
    "one",
    [
        "column.corr(column, method='kendall')",
        "len(column.plot.kde().lines)",
        "column.where(column != 1).interpolate(method='quadratic')[1]",
    ],
)
@pytest.mark.parametrize("course", ["doctests"], indirect=True)
def test_pandas_can_load_what_the_notebook_never_names(course, one):
    release, judge = course
    notebook = Notebook.solved(release).replace("float(rows.sum())", f"float(rows.sum()) * {one}")
    notebook = notebook.insert("import pandas as pd\ncolumn = pd.Series([0.0, 1, 2, 3])", "def triple")
    assert not any(question.lost_marks for question in examined(judge, notebook).questions)
