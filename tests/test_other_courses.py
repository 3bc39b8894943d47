"""Each kind of thing that real Otter courses do, in a small input of our own."""

import json
import os
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from eigengrade.errors import UserError
from eigengrade.judge.judge import open_judge
from eigengrade.release.gradescope import container_files
from eigengrade.supervisor.libraries import library_data
from support import Notebook, built, grade, grades, master, question, read_csv, run, write, zipped

ANSWER = question("q1", "answer = 6 * 7 # SOLUTION", "answer\n=> 42")


def ok_test(code, name="q1", first_line="OK_FORMAT = True\n"):
    spec = {"name": name, "points": 1, "suites": [{"cases": [{"code": code, "hidden": False}]}]}
    return f"{first_line}test = {spec}".encode()


def notebook(*sources):
    found = Notebook({"cells": []})
    for source in sources:
        found = found.insert(source)
    return found


@pytest.mark.parametrize(
    ("config", "body", "files", "warns"),
    [
        ("requirements: [absent-package]", ANSWER, {}, ""),
        ("requirements: ../requirements.txt", ANSWER, {"../requirements.txt": "numpy # needed\n"}, ""),
        ("colab: true", ANSWER, {}, "colab is not one of Otter's settings"),
        ("generate: {token: abc, course_id: 1, assignment_id: 2, pdf: true}", ANSWER, {}, "uploading is skipped"),
        ("save_environment: true", ANSWER, {}, "no effect here: save_environment"),
        ("name: a", ANSWER.replace("name: q1", "name: q1\ncheck: false"), {}, "check is not one of"),
        (
            "name: a",
            ANSWER + "--- code\nfrom extras.art import draw",
            {"extras/art.py": ""},
            "extras, which students will lack",
        ),
        (
            "name: a",
            ANSWER.replace(
                "answer\n=>", '""" # BEGIN TEST CONFIG\npoints: 0\n""" # END TEST CONFIG\n1\n=> 2\n--- code\nanswer\n=>'
            ),
            {},
            "solution fails",
        ),
        ("name: a", ANSWER + "--- BEGIN QUESTION\nname: w\nmanual: true\n--- END QUESTION\n" * 2, {}, "also named w"),
        (
            "name: a",
            question(
                "q1",
                "first = [1, 2, 3, 4, 5] # SOLUTION\nanswer = sum(first) + 27 # SOLUTION",
                "first = [1, 2, 3, 4, 5]\nanswer = sum(first) + 27\nanswer\n=> 42",
            ),
            {},
            "also stands in",
        ),
    ],
)
def test_what_otter_builds_we_build(tmp_path, config, body, files, warns):
    release, archive = built(tmp_path / "unit", master(f"--- ASSIGNMENT CONFIG\n{config}\n{body}"), **files)
    assert warns in "".join(release.warnings)
    with open_judge(archive) as judge:
        assert grade(judge, Notebook.solved(release)).total == 1


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (question("q1", "answer = 1 # SOLUTION", "answer"), "cell 6: the solution fails this test.*no saved output"),
        (question("q1", "x = 1 # SOLUTION", "r = x\nr\n=> 1", "r\n=> 1"), "cell 7.*each case starts afresh"),
        (ANSWER.replace("--- BEGIN QUESTION\n", "--- md\n# BEGIN QUESTION\n"), "cell 1: .*Make this a raw cell"),
        (
            question(
                "q1",
                "x = 1 # SOLUTION",
                '""" # BEGIN TEST CONFIG\npoints: 3\n""" # END TEST CONFIG\nx\n=> 1',
                settings="points: 2",
            ),
            "question q1, cell 1: .*more than the question's",
        ),
    ],
)
def test_an_authors_slip_gets_its_true_cause(tmp_path, text, says):
    with pytest.raises(UserError, match=f"(?s){says}"):
        built(tmp_path, master(text))


def test_nbgraders_notebook_is_refused_by_name(tmp_path):
    cell = nbformat.v4.new_code_cell("from nose.tools import ok_", metadata={"nbgrader": {"grade": True}})
    with pytest.raises(UserError, match="nbgrader"):
        built(tmp_path, nbformat.writes(nbformat.v4.new_notebook(cells=[cell])))


def test_a_master_that_is_not_ascii_builds_in_an_ascii_locale(tmp_path):
    write(tmp_path, {"hw.ipynb": master(question("q1", "word = 'señal' # SOLUTION", "word\n=> 'señal'"))})
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "passes" in run("build", "hw.ipynb", "--question", "q1", cwd=tmp_path, env=ascii_only)


def test_a_local_build_of_a_package_is_pinned_so_that_it_installs(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "2.1.0+cpu")
    assert b"\ntorch==2.1.0\n" in container_files(["torch"])["requirements.txt"]


def test_a_library_reads_its_own_data_but_not_our_course():
    assert str(Path(sys.prefix, "share/jupyter")) in library_data()
    assert not [path for path in library_data() if Path(sys.prefix, "share/eigengrade").is_relative_to(path)]


def test_old_zips_and_either_numpy(tmp_path):
    data = next(Path(sys.prefix).glob("share/jupyter/kernels/*/kernel.json"))
    tests = {
        "q1": ">>> mean\n2.0\n>>> mean > 1, [mean]\n(True, [2.0])",
        "q2": ">>> float(mean)\nnp.float64(2.0)",
        "q3": ">>> mean + 1\n2.0",
        "q4": f">>> bool(open({str(data)!r}).read()), __import__('os').path.isdir('tests')\n(True, True)",
    }
    files = {f"tests/{name}.py": ok_test(code, name, first_line="") for name, code in tests.items()}
    files["otter_config.json"] = b'{"token": "x", "course_id": 5, "public_multiplier": 0, "seed": null, "zips": true}'
    files["requirements.txt"] = b"numpy<1.20\nabsent-package\nPyPDF2\notter-grader==3.1.4\n"
    write(tmp_path, {"a.zip": zipped(files), "a.ipynb": notebook("import numpy\nmean = numpy.mean([1, 3])")})
    output = run("grade", "a.zip", "a.ipynb", "--out", "out", cwd=tmp_path)
    assert all(text in output for text in ("uploading is skipped", "numpy<1.20, not", "absent-package"))
    assert "PyPDF2" not in output
    assert [grades(tmp_path / "out")["a"][name] for name in tests] == ["1", "1", "0", "1"]


def test_the_zips_own_notebook_runs_a_students_script(tmp_path):
    runner = notebook("from work import *", "result = halve(10)")
    write(tmp_path, {"a.zip": zipped({"tests/q1.py": ok_test(">>> result\n5.0"), "files/hw.ipynb": runner})})
    with open_judge(tmp_path / "a.zip") as judge:
        uploads = [(n, {"work.py": f"def halve(x): return x / {n}".encode()}) for n in (2, 3)]
        assert {n: result.total for n, result in judge.grade_all(uploads, 1)} == {2: 1, 3: 0}


def test_one_error_across_the_class_is_said_first_and_held(tmp_path):
    tests = {"tests/q1.py": ok_test(">>> rows\n3"), "tests/q2.py": ok_test(">>> other\n1", "q2")}
    reading = notebook("text = open('lost.csv').read()", "rows = len(text)", "other = 2")
    write(tmp_path, {"a.zip": zipped(tests), "in/typed.ipynb": notebook("rows = 4", "other = 1")})
    write(tmp_path / "in", {f"{number}.ipynb": reading for number in range(3)})
    output = run("grade", "a.zip", "in", "--out", "out", cwd=tmp_path)
    assert (
        "Warning: The set-up may be broken: 3 of 4 submissions fail q1 with one error"
        in output[output.index("Warning") :][:200]
    )
    assert [row["status"] for row in grades(tmp_path / "out").values()] == ["held"] * 3 + ["graded"]
    assert "lost.csv" in (tmp_path / "out/index.html").read_text()


def test_written_questions_can_be_marked_when_the_master_asks_for_pdfs(tmp_path):
    written = "--- BEGIN QUESTION\nname: why\nmanual: true\n--- md\nWhy?\n"
    written += "--- BEGIN SOLUTION\n--- md\nSo.\n--- END SOLUTION\n--- END QUESTION\n"
    config = "--- ASSIGNMENT CONFIG\ntemplate_pdf: true\ngenerate: {pdf: true, filtering: true}\n"
    release, archive = built(tmp_path, master(config + ANSWER + written))
    assert "pdf" not in json.loads(zipfile.ZipFile(archive).read("otter_config.json"))
    write(tmp_path, {"a.ipynb": Notebook.solved(release)})
    run("grade", archive, "a.ipynb", "--out", "out", cwd=tmp_path)
    assert [row["question"] for row in read_csv(tmp_path / "out/marks.csv")] == ["why"]
    write(tmp_path, {"out/marks.csv": "question,id,mark,comment\nwhy,a,2,\n"})
    run("grade", archive, "a.ipynb", "--out", "out", cwd=tmp_path)
    assert grades(tmp_path / "out")["a"]["total"] == "3"
