"""Every kind of submission, through `eigengrade grade` and through what `run_autograder` runs."""

import json
import os
import socket
import sys
import zipfile

import psutil
import pytest
from eigengrade.judge.grader import open_grader
from hypothesis import given, settings
from hypothesis import strategies as st
from submissions import POINTS, rows
from support import REPO, Notebook, grades, results, run, scores, visible, write

PLOT = "pandas.Series([1, 2]).plot()"
SECRET = {**os.environ, "GRADER_SECRET": "1"}


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def check_all(table, results_of):
    failures = {}
    for name, row in table.items():
        try:
            row.check(results_of(name))
        except AssertionError as error:
            failures[name] = f"{error!r:.1500}\n{visible(results_of(name)):.1500}"
    assert not failures, "\n\n".join(f"{name}: {text}" for name, text in failures.items())


def test_grade(pca, pca_zip, tmp_path, port):
    read = [pca_zip, REPO / "solutions/pca/pca.ipynb", tmp_path / "in/right/pca.ipynb"]
    table = rows(pca, port, map(str, read), [str(tmp_path / "out/grades.csv"), str(tmp_path / "anywhere")])
    write(tmp_path / "in", {f"{name}/{file}": data for name, row in table.items() for file, data in row.files.items()})
    run("grade", pca_zip, tmp_path / "in", "--out", tmp_path / "out", env=SECRET)

    check_all(table, lambda name: results(tmp_path / "out", name))
    sheet = grades(tmp_path / "out")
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


@pytest.mark.parametrize("half", [0, 1])
def test_container(pca, pca_zip, tmp_path, port, half):
    table = rows(pca, port, [str(tmp_path / "source/tests/center.py")], [str(tmp_path / "results/results.json")])
    table = dict(list(table.items())[half::2])
    found = {name: in_container(pca_zip, tmp_path, row.files) for name, row in table.items()}
    check_all(table, found.get)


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
    write(tmp_path, rows(pca, port, [str(pca_zip)])["trespass"].files)
    output = run("grade", pca_zip, tmp_path / "pca.ipynb", "--out", tmp_path / "out", "--unconfined")
    assert "unconfined" in output
    for attempt in ("hidden tests", "tcp", "udp", "signal", "process", f"read {pca_zip}"):
        assert repr(attempt) in visible(results(tmp_path / "out", "pca"))


def test_a_notebook_in_which_everything_hangs(pca, pca_zip, tmp_path):
    notebook = Notebook.solved(pca).answer(**{name: f"def {name}(*a):\n    while True: pass" for name in POINTS})
    for index in range(300):
        notebook = notebook.insert(f"while {index + 1}: pass", "def center")
    write(tmp_path, {"a.ipynb": notebook, "limits.toml": "[limits]\nscratch_seconds = 0.2\nquestion_seconds = 0.5"})
    run("grade", pca_zip, tmp_path / "a.ipynb", "--out", tmp_path / "out", "--limits", tmp_path / "limits.toml")
    found = results(tmp_path / "out", "a")
    assert scores(found) == dict.fromkeys(POINTS, 0)
    assert visible(found).count("time limit of 0.5 s") == 6
    assert 3 <= visible(found).count("time limit of 0.2 s") <= 5  # the scratch cells share one second


def test_a_leftover_plot_is_not_charged_for_loading_matplotlib(small, small_zip):
    loaded = "import sys, pandas\nassert 'matplotlib.pyplot' in sys.modules\n"
    with open_grader(small_zip) as grader:
        uploads = {last: {"a.ipynb": bytes(Notebook.solved(small).insert(loaded + last))} for last in ("", PLOT)}
        notes = {last: result.notes for last, result in grader.grade_all(uploads.items(), 1)}
    assert notes[""] and not notes[PLOT]


def test_a_finished_sandbox_holds_none_of_the_judges_files(small_zip):
    with open_grader(small_zip) as grader:
        before = psutil.Process().num_fds()
        with grader.examination(grader.autograder.solution) as examination:
            examination.run_public()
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
    with open_grader(small_zip) as grader:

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
            [(_, result)] = grader.grade_all([(0, {"a.ipynb": bytes(notebook)})], 1)
            assert [question.score for question in result.questions] == [3, 0], result

        check()
