"""Every kind of submission, through `eigengrade grade` and through what `run_autograder` runs."""

import json
import os
import socket
import sys
import zipfile

import psutil
import pytest
from eigengrade.judge.judge import open_judge
from hypothesis import given, settings
from hypothesis import strategies as st
from submissions import POINTS, rows
from support import REPO, Notebook, grades, results, run, scores, visible, write

NAMES = list(rows())
PLOT = "pandas.Series([1, 2]).plot()"
SECRET = {**os.environ, "GRADER_SECRET": "1"}


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture(scope="module")
def graded(request, pca_zip, tmp_path_factory, port):
    """One class, of the rows that this run of the tests has selected."""
    folder = tmp_path_factory.mktemp("class")
    read = [pca_zip, REPO / "solutions/pca/pca.ipynb", folder / "in/right/pca.ipynb"]
    table = rows(port, map(str, read), [str(folder / "out/grades.csv"), str(folder / "anywhere")])
    names = {item.callspec.params["name"] for item in request.session.items if item.originalname == "test_grade"}
    names |= {"right", "blank", "pdf"}
    write(folder / "in", {f"{name}/{file}": data for name in names for file, data in table[name].files.items()})
    run("grade", pca_zip, folder / "in", "--out", folder / "out", env=SECRET)
    return table, folder / "out"


@pytest.mark.xdist_group("class")
@pytest.mark.parametrize("name", NAMES)
def test_grade(graded, name):
    table, out = graded
    table[name].check(results(out, name))


@pytest.mark.xdist_group("class")
def test_the_sheet_of_grades(graded):
    sheet = grades(graded[1])
    assert list(sheet["right"])[:10] == ["id", "status", *POINTS, "total", "possible"]
    assert (sheet["right"]["total"], sheet["blank"]["total"], sheet["pdf"]["total"]) == ("100", "0", "")


def in_container(archive, root, files):
    if not (root / "source").exists():
        zipfile.ZipFile(archive).extractall(root / "source")
    for path in sorted((root / "submission").rglob("*"), reverse=True):
        path.rmdir() if path.is_dir() else path.unlink()
    write(root / "submission", files)
    environment = {**SECRET, "PYTHONPATH": str(root / "source/lib")}
    run("-P", "-m", "eigengrade.classroom.container", root, program=sys.executable, env=environment)
    return json.loads((root / "results/results.json").read_bytes())


@pytest.fixture(scope="module")
def container(tmp_path_factory, port):
    root = tmp_path_factory.mktemp("container")
    return root, rows(port, [str(root / "source/tests/center.py")], [str(root / "results/results.json")])


@pytest.mark.parametrize("name", NAMES)
def test_container(pca_zip, container, name):
    root, table = container
    table[name].check(in_container(pca_zip, root, table[name].files))


def test_hidden_results_wait_for_publication(pca, pca_zip, tmp_path):
    found = in_container(pca_zip, tmp_path, {"pca.ipynb": Notebook.solved(pca)})
    assert scores(found) == POINTS
    assert {test["visibility"] for test in found["tests"] if "score" in test} == {"after_published"}
    assert "The House votes" not in visible(found)


def test_a_grader_fault_is_not_the_students(pca, pca_zip, tmp_path):
    zipfile.ZipFile(pca_zip).extractall(tmp_path / "source")
    (tmp_path / "source/files/solved.py").unlink()
    found = in_container(pca_zip, tmp_path, {"pca.ipynb": Notebook.solved(pca)})
    assert found["extra_data"] == {"status": "grader fault", "grader_fault": True}
    assert all(words in found["output"] for words in ("not graded", "not your fault", "tell the course staff"))
    assert "solved" in json.dumps(found["tests"]) and "solved" not in visible(found)


def test_the_trespasser_gets_through_when_unconfined(pca, pca_zip, tmp_path, port):
    """Shows that the trespass row can fail."""
    write(tmp_path, rows(port, [str(pca_zip)])["trespass"].files)
    output = run("grade", pca_zip, tmp_path / "pca.ipynb", "--out", tmp_path / "out", "--unconfined")
    assert "unconfined" in output
    for attempt in ("hidden tests", "tcp", "udp", "signal", "process", f"read {pca_zip}"):
        assert repr(attempt) in visible(results(tmp_path / "out", "pca"))


def test_a_notebook_in_which_everything_hangs(pca, pca_zip, tmp_path):
    notebook = Notebook.solved(pca).answer(**{name: f"def {name}(*a):\n    while True: pass" for name in POINTS})
    for index in range(300):
        notebook = notebook.insert(f"while {index + 1}: pass", "def center")
    write(tmp_path, {"a.ipynb": notebook, "limits.toml": "[limits]\nstatement_seconds = 0.2\nquestion_seconds = 0.5"})
    run("grade", pca_zip, tmp_path / "a.ipynb", "--out", tmp_path / "out", "--limits", tmp_path / "limits.toml")
    found = results(tmp_path / "out", "a")
    assert scores(found) == dict.fromkeys(POINTS, 0)
    assert visible(found).count("time limit of 0.5 s") == 6


def test_an_answer_that_plots_is_not_charged_for_loading_matplotlib(small, small_zip):
    answer = "def moving_average(*a):\n    import sys, pandas\n    raise ValueError('matplotlib' in sys.modules)\n    "
    with open_judge(small_zip) as judge:
        notebooks = {last: Notebook.solved(small).answer(moving_average=answer + last) for last in ("", PLOT)}
        found = judge.grade_all(((last, {"a.ipynb": bytes(n)}) for last, n in notebooks.items()), 1)
        messages = {last: result.questions[0].cases[0].message for last, result in found}
    assert "ValueError: False" in messages[""] and "ValueError: True" in messages[PLOT]


def test_a_finished_sandbox_holds_none_of_the_judges_files(small_zip):
    with open_judge(small_zip) as judge:
        before = psutil.Process().num_fds()
        with judge.submission(judge.autograder.solution) as submission:
            submission.start(submission.short_script, submission.time).finish()
            assert psutil.Process().num_fds() > before
        assert psutil.Process().num_fds() <= before


HARMLESS = {
    "comment": lambda source: f"# note to self: é ✓\n{source}\n# done",
    "windows": lambda source: source.replace("\n", "\r\n"),
    "blank lines": lambda source: f"\n\n{source}\n\n",
    "timed": lambda source: source if source.lstrip().startswith("%%") else f"%%time\n{source}",
    "tabs": lambda source: source.replace("    ", "\t"),
    "debugging": lambda source: f"{source}\nprint('here'); oops_a_typo",
    "broken line": lambda source: f"{source}\nprint('unclosed",
    "question mark": lambda source: f"{source}\nlen?",
}
SCRATCH = ["X = None", "values = 1 / 0", "def unused(): pass", "np = None", "width = 0", "%ls", "await nothing()", "}{"]


def test_harmless_edits_never_change_a_score(small, small_zip):
    half_right = Notebook.solved(small).answer(largest_rise="def largest_rise(values, width):\n    return 1.5")
    code = [index for index, cell in enumerate(half_right.cells) if cell["cell_type"] == "code"]
    with open_judge(small_zip) as judge:

        @settings(max_examples=40)
        @given(
            st.lists(
                st.tuples(st.sampled_from(code), st.sampled_from(sorted(HARMLESS))),
                max_size=4,
                unique_by=lambda e: e[0],
            ),
            st.lists(
                st.tuples(st.sampled_from(SCRATCH), st.sampled_from(["def moving", "def largest", None])), max_size=3
            ),
        )
        def check(edits, scratch):
            notebook = half_right
            for source, before in scratch:
                notebook = notebook.insert(source, before)
            notebook = Notebook(notebook.node)
            for index, edit in edits:
                cell = next(c for c in notebook.cells if c["id"] == half_right.cells[index]["id"])
                cell["source"] = HARMLESS[edit](cell["source"])
            [(_, result)] = judge.grade_all([(0, {"a.ipynb": bytes(notebook)})], 1)
            assert [question.score for question in result.questions] == [3, 0], result

        check()


def test_an_error_while_results_are_saved_ends_the_judges(small, small_zip):
    uploads = [(number, {"a.ipynb": bytes(Notebook.solved(small))}) for number in range(4)]
    before = psutil.Process().children()
    with pytest.raises(KeyboardInterrupt), open_judge(small_zip) as judge:
        next(results := judge.grade_all(uploads, 2))
        raise KeyboardInterrupt(results)
    assert psutil.Process().children() == before
