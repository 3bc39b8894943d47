"""No question scores below what a real kernel gives it at its check cell. CLUTTERED=300 tries that many notebooks."""

import json
import os

import nbformat
import pytest
from clutter import FILES, KINDS, assignment, untidy
from eigengrade.course import Course
from eigengrade.judge.judge import open_judge
from eigengrade.release.build import prepare
from eigengrade.release.execute import run_in_kernel
from support import Notebook, built, case, grade, master, question, run, write

COUNT = int(os.environ.get("CLUTTERED", 12))

# Otter's own test files, hidden cases included, run on the kernel's names.
ORACLE = """
def grader_for(folder):
    import json, pathlib, sys, types
    from eigengrade.otter_adapter.grading import load_test_file
    import checks
    scores, dump, keep = {}, json.dumps, open
    def check(question):
        test = load_test_file(pathlib.Path(f"{folder}/tests/{question}.py"))
        test.run(sys._getframe(1).f_globals)
        scores[question] = test.score
        with keep(f"{folder}/scores.json", "w") as file:
            file.write(dump(scores))
    return types.SimpleNamespace(check=check)
grader = grader_for(__import__("os").getcwd())
"""


@pytest.fixture(scope="module", params=[pytest.param(kind, marks=pytest.mark.xdist_group(kind)) for kind in KINDS])
def course(request, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp(request.param), {**FILES, "hw.ipynb": assignment(request.param)})
    release = prepare(Course(folder), folder / "hw.ipynb", "hw")
    assert {spec.in_judge for spec in release.manifest.questions.values()} == {request.param == "judge"}
    (folder / "hw.zip").write_bytes(release.autograder_zip())
    with open_judge(folder / "hw.zip") as judge:
        yield KINDS.index(request.param), release, judge


def kernel_scores(release, notebook, files, folder):
    tests = {f"tests/{name}": text for name, text in release.source.views.tests.items()}
    write(folder, {"checks.py": "", **release.handout_files(), **tests, **files})
    oracle = Notebook(notebook.node)
    for cell in oracle.cells:
        cell["source"] = cell["source"].replace("from checks import grader\n", "")
    next(cell for cell in oracle.cells if "import grader" in cell["source"] or "grader = " in cell["source"]).update(
        source=ORACLE
    )
    oracle.cells.pop(oracle.index("grader.export("))
    run_in_kernel(nbformat.from_dict(oracle.node), folder)
    return json.loads((folder / "scores.json").read_text())


@pytest.mark.filterwarnings("ignore:Non-unique cell id")
@pytest.mark.parametrize("number", range(COUNT // len(KINDS)))
def test_no_question_scores_below_the_kernel(course, number, tmp_path):
    offset, release, judge = course
    notebook, files = untidy(release, seed=number * len(KINDS) + offset)
    upload = {"hw.ipynb": bytes(notebook), **{name: text.encode() for name, text in files.items()}}
    [(_, result)] = judge.grade_all([(0, upload)], 1)
    ours, theirs = {q.name: q.score for q in result.questions}, kernel_scores(release, notebook, files, tmp_path)
    code = "\n---\n".join(cell["source"] for cell in notebook.cells if cell["cell_type"] == "code")
    print("kernel:", theirs, "ours:", ours)
    assert theirs and all(ours.get(name, -1) >= score for name, score in theirs.items()), f"{result}\n{code}"


def test_tables_and_arrays_print_as_in_a_kernel(tmp_path):
    opening = "import numpy as np, pandas as pd\npd.reset_option('display.max_columns')\n"
    opening += "import faulthandler, sys\nfaulthandler.enable()\nthird = sys.stdout.writable() / 3 # SOLUTION"
    values = [f"pd.DataFrame(np.full({shape}, third))" for shape in ((1, 9), (2, 30), (70, 1))]
    values += ["pd.Series([str(third) * 9])", "np.full((40, 40), third)"]
    notebook = nbformat.reads(master(question("q", opening, *(f"str({value})" for value in values))), 4)
    run_in_kernel(notebook, tmp_path)
    release, archive = built(tmp_path, nbformat.writes(notebook))
    with open_judge(archive) as judge:
        assert [case.passed for case in grade(judge, Notebook.solved(release)).questions[0].cases] == [True] * 5


def test_the_reference_prints_a_table_as_an_answer_does(tmp_path):
    answer = "import pandas as pd\ndef show(n):\n    return str(pd.DataFrame([[1 / 3] * n])) # SOLUTION"
    test = case("show", "import reference; assert show(9) == reference.show(9)", hidden=True)
    write(
        tmp_path,
        {"hw.ipynb": master("--- ASSIGNMENT CONFIG\ntests: {ok_format: false}\n" + question("q", answer, test))},
    )
    assert "Warning" not in run("build", "hw.ipynb", cwd=tmp_path)
