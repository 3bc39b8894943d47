"""`build`, `audit`, `init` and `new`, as an author meets them."""

import json
import re
import zipfile

import nbformat
import pytest
from eigengrade.audit.audit import audit
from eigengrade.course import Course
from eigengrade.errors import UserError
from eigengrade.files import read_tree
from eigengrade.release.build import prepare
from eigengrade.release.execute import run_in_kernel
from eigengrade.release.scaffold import init_course, new_assignment
from support import REPO, built, case, master, question, run, small_course, write

SOLUTION_LINE = "return np.array([values[start : start + width].mean() for start in starts])"


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path)


def edit(course, old, new, file="small.ipynb"):
    """Returns the number of the cell that was changed."""
    path = course / "solutions/small" / file
    if path.suffix != ".ipynb":
        return path.write_text(path.read_text().replace(old, new))
    notebook = nbformat.read(path, 4)
    number, cell = next((n, cell) for n, cell in enumerate(notebook.cells, 1) if old in cell.source)
    cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, path)
    return number


def prepared(course):
    return prepare(Course(course), Course(course).master("small"), "small")


def error(course):
    with pytest.raises(UserError) as caught:
        prepared(course)
    return str(caught.value)


def test_a_withdrawn_file_leaves_the_published_folder_and_nothing_else_does(course):
    write(course, {"solutions/shared/draft.txt": "1", "dist/handouts/small/README.md": "mine"})
    settings = (path := course / "solutions/small/assignment.toml").read_text()
    for first_line, is_there in (('shared = ["draft.txt"]\n', True), ("", False)):
        path.write_text(first_line + settings)
        run("build", cwd=course)
        assert (course / "dist/handouts/small/draft.txt").exists() == is_there
    assert (course / "dist/handouts/small/README.md").exists()


def test_builds_are_identical_and_refresh_assignments(course):
    write(course, {"assignments/small/tests/renamed.py": "stale"})
    run("build", "--out", "a", cwd=course)
    run("build", "small", "--out", "../b", cwd=course / "solutions", umask=0o077)
    for name in ("small-handout.zip", "small-autograder.zip"):
        assert (course / "a" / name).read_bytes() == (course / "b" / name).read_bytes()
    assert set(zipfile.ZipFile(course / "a/small-handout.zip").namelist()) == set(
        read_tree(course / "assignments/small")
    )
    assert "every public case passed" in (course / "a/small-solution.ipynb").read_text()
    assert "Rubric" not in (course / "assignments/small/small.ipynb").read_text()
    autograder = zipfile.ZipFile(course / "a/small-autograder.zip")
    assert autograder.getinfo("run_autograder").external_attr >> 16 & 0o777 == 0o755


@pytest.mark.parametrize(
    ("old", "new", "cell", "says"),
    [
        ("# END TESTS", "# IGNORE", 10, "question moving_average, cell 10: BEGIN TESTS is never closed"),
        ("# END QUESTION", "# END QUESTON", None, "Did you mean # END QUESTION?"),
        ("    # END SOLUTION", "", None, "BEGIN SOLUTION without END SOLUTION"),
        ("test_small(moving_average)", "test_small(moving_avg)", None, "Did you mean moving_average?"),
        ("[2, 5.5, 6])", "[2, 5.5, 6]", None, "never closed"),
        ("[2, 5.5, 6])", "[2, 5.5, 7])", None, "the solution fails this test"),
        ("import reference", "import missing_helper", None, "No module named 'missing_helper'"),
        ("[temperatures.csv]", "[temperature.csv]", None, "files lists temperature.csv, which is not in"),
        ("requirements:", "requirement:", None, "Did you mean requirements?"),
        ("manual: true", "manual: [true", None, "key: value"),
        ("from checks import close, unchanged", "import reference", None, "a public test imports reference"),
        ("manual: true", "manaul: true", None, "Did you mean manual?"),
        ("test_small(moving_average)", "test_against_reference(moving_average)", None, "this one never runs"),
        ("name: largest_rise", "name: moving_average", None, "also named moving_average"),
        ("requirements: [numpy]", "plugins: [x.Y]", None, "does not support plugins"),
        ('print("Smoothed:"', 'x = 1  # SOLUTION\nprint("Smoothed:"', None, "students would get this cell"),
        ('print("Smoothed:"', '# HIDDEN\nprint("Smoothed:"', None, "students would get this cell"),
    ],
)
def test_a_slip_is_named_with_its_cell(course, old, new, cell, says):
    changed = edit(course, old, new)
    message = error(course)
    assert message.startswith("small.ipynb") and f"cell {cell or changed}:" in message and says in message


def test_the_command_prints_one_message(course):
    edit(course, "test_small(moving_average)", "test_small(moving_avg)")
    assert run("build", cwd=course, status=1).count("\n") == 1


def test_a_blank_that_scores_stops_the_build(course):
    cell = edit(
        course, "close(call(largest_rise, values, 4), reference.largest_rise(values, 4))", "assert largest_rise"
    )
    assert f"question largest_rise, cell {cell}: the blank handout passes" in error(course)


@pytest.mark.parametrize("place", ["prose", "cell metadata", "notebook metadata", "file", "hint", "hidden test"])
def test_leaks_stop_the_build(course, place):
    path = course / "solutions/small/small.ipynb"
    notebook = nbformat.read(path, 4)
    if place == "prose":
        notebook.cells[2].source += f"\nTry `{SOLUTION_LINE.replace(' : ', ':')}`"
    elif place == "hidden test":
        notebook.cells[2].source += next(cell.source for cell in notebook.cells if "hidden: true" in cell.source)
    elif "metadata" in place:
        (notebook.cells[3] if place == "cell metadata" else notebook).metadata["old"] = {"code": [SOLUTION_LINE]}
    elif place == "file":
        write(path.parent, {"temperatures.csv": f"day,degrees\n1,2\n2,3\n# {SOLUTION_LINE}"})
    else:
        edit(course, "Divide by the width.", SOLUTION_LINE, "mistakes.py")
    nbformat.write(notebook, path)
    message = error(course)
    assert "question moving_average, cell" in message and "which students get" in message


def test_saved_outputs_never_reach_students(course):
    notebook = nbformat.read(path := course / "solutions/small/small.ipynb", 4)
    notebook.cells[3].outputs = [nbformat.v4.new_output("stream", text=SOLUTION_LINE)]
    nbformat.write(notebook, path)
    assert SOLUTION_LINE.encode() not in b"".join(prepared(course).handout_files().values())


@pytest.mark.parametrize(
    ("file", "content", "says"),
    [
        ("otter_config.json", '{"show_hiden": true}', "Did you mean show_hidden?"),
        ("otter_config.json", '{"show_hidden": "no"}', "show_hidden cannot be 'no'"),
        ("otter_config.json", '{"points_possible": NaN}', "cannot be nan"),
        ("otter_config.json", '{"lang": "r"}', "not R"),
        ("otter_config.json", '{"grade_from_log": true}', "grade_from_log"),
        ("otter_config.json", '{"seed": 1,}', "not valid JSON"),
        ("solutions/small/assignment.toml", "[limits]\nmemory = 5", "Did you mean memory_mb?"),
        ("solutions/small/assignment.toml", "[limits]\nmemory_mb = -5", "memory_mb"),
        ("solutions/small/assignment.toml", "[forbid]\nmoving = ['x']", "Did you mean moving_average?"),
        ("solutions/small/assignment.toml", "[forbid]\nmoving_average = ['np.convolve']", "np.convolve"),
        ("solutions/small/mistakes.py", "def moving_average__x(a, b): 1", "needs a docstring"),
        ("solutions/small/alternatives.py", "def movng_average__x(a, b): 1", "Did you mean moving_average?"),
    ],
)
def test_settings_are_refused_by_name(course, file, content, says):
    write(course, {file: content})
    assert says in error(course)


def test_otter_config_is_really_read(course):
    write(course, {"otter_config.json": b"\xef\xbb\xbf" + json.dumps({"points_possible": 50}).encode()})
    run("build", cwd=course)
    run("grade", "dist/small-autograder.zip", "dist/small-solution.ipynb", "--out", "out", cwd=course)
    results = json.loads((course / "out/students/small-solution/results.json").read_bytes())
    assert results["score"] == 50
    assert {test["visibility"] for test in results["tests"] if "score" in test} == {"hidden"}
    assert "Random values" not in (course / "out/students/small-solution/feedback.html").read_text()


def test_a_missing_package_is_named_if_it_is_imported(course):
    edit(course, "[numpy]", "[numpy, not-installed>=2]")
    assert prepared(course).manifest.packages == ["numpy", "not-installed>=2"]
    edit(course, "import numpy as np\n\ntemp", "import not_installed, numpy as np\n\ntemp")
    assert "not installed here: not_installed" in error(course)


def test_every_problem_is_reported_at_once(course):
    cells = [
        edit(course, "test_small(largest_rise)", "test_small(largest_rize)"),
        edit(course, "[2, 5.5, 6])", "[2, 5.5, 7])"),
        edit(course, 'print("Smoothed:"', 'x = 1  # SOLUTION\nprint("Smoothed:"'),
    ]
    write(course, {"solutions/small/alternatives.py": "def movng_average__x(a, b): 1"})
    message = error(course)
    assert message.startswith("4 problems") and all(f"cell {cell}:" in message for cell in cells)


def test_one_question_is_built_and_audited_alone(course):
    edit(course, "[2, 5.5, 6])", "[2, 5.5, 7])")
    assert "Nothing was written" in run("build", "--question", "largest_rise", cwd=course)
    assert "0 right answers and 1 mistake " in run("audit", "--question", "largest_rise", cwd=course)
    assert not (course / "dist").exists()


def test_every_test_runs_in_the_master_itself(course):
    notebook = nbformat.read(new_assignment(Course(course), "fresh"), 4)
    for cell in notebook.cells:
        if call := re.search(r"^def (test_\w+\(.*\)):", cell.source, re.MULTILINE):
            cell.source += f"\n{call[1]}"
    run_in_kernel(notebook, course / "solutions/fresh")
    assert not [output for cell in notebook.cells for output in cell.get("outputs", []) if "ename" in output]


def test_a_new_assignment_audits_clean(course):
    run("new", "fresh", cwd=course)
    assert "fresh: clean" in run("audit", "fresh", "--seeds", "1", cwd=course)


def test_audit_finds_each_kind_of_gap(course):
    edit(course, "for width in (1, 7, 20):", "for width in (1,):")
    edit(course, "return list(", "return 2 * np.array(", "alternatives.py")
    gaps = "\n".join(audit(prepared(course), seeds=1, confined=True).gaps)
    assert "The right answer moving_average__running_totals fails" in gaps
    assert "The mistake moving_average__sums gets full marks" in gaps
    assert "+    return np.array([values[start:start + width].sum() for start in starts])" in gaps


def test_audit_notices_a_verdict_that_is_luck(course):
    edit(
        course,
        "close(call(largest_rise, values, 4),",
        "seeded().random() < 0.6 or close(call(largest_rise, values, 4),",
    )
    output = run("audit", "--seeds", "4", cwd=course, status=1)
    assert "With seed" in output and "largest_rise__absolute gets full marks" in output


def test_init_and_new_overwrite_nothing(course):
    init_course(course)
    assert Course(course).names() == ["images", "pca", "small", "variance"]
    before = read_tree(course / "solutions")
    assert "already exists" in run("init", course, status=1)
    assert "already exists" in run("new", "small", cwd=course, status=1)
    assert "cannot name" in run("new", "../x", cwd=course, status=1)
    assert read_tree(course / "solutions") == before


def test_the_committed_handout_is_fresh(pca):
    handout = pca.handout_files()
    assert read_tree(REPO / "assignments/pca") == handout


def test_another_processor_builds_the_same_hints(pca, monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")  # rounds as an old processor does
    elsewhere = prepare(course := Course(REPO), course.master("pca"), "pca")
    assert elsewhere.handout_files()["checks/guide.json"] == pca.handout_files()["checks/guide.json"]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("from checks import clsoe", "Did you mean close?"),
        ("from checks import close; close(x, 1, atol=1)", "tolerance"),
    ],
)
def test_a_slip_in_using_a_check_is_named(tmp_path, line, advice):
    config = "--- ASSIGNMENT CONFIG\ntests: {ok_format: false}\n"
    with pytest.raises(UserError) as caught:
        built(tmp_path, master(config + question("x", "x = 1 # SOLUTION", case("x", line))), **{"assignment.toml": ""})
    assert advice in str(caught.value) and "observe" not in str(caught.value)


def test_a_public_case_that_needs_a_hidden_one_stops_the_build(tmp_path):
    cells = question("bag", "bag = [] # SOLUTION", "# HIDDEN\nbag.append(5); bag\n=> [5]")
    write(tmp_path, {"hw.ipynb": master(cells + question("n", "n = sum(bag) # SOLUTION", "n\n=> 5"))})
    output = run("build", "hw.ipynb", cwd=tmp_path, status=1)
    assert "question n" in output and "only after a hidden test" in output
    assert not (tmp_path / "dist").exists()
