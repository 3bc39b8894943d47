"""What an earlier release stored opens whole. Each zip in stored/ was made by the release of that format.

It holds a course from `eigengrade new small` after a build, generated submissions, and their marked grading folder.
"""

import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from browser import reviewing
from support import grades, read_csv, results, run, scores, write

ZIP = "course/dist/small-autograder.zip"


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    zipfile.ZipFile(request.param).extractall(tmp_path)
    return tmp_path


def reports(folder):
    marks = [
        [row[column] for column in ("question", "id", "mark", "comment")] for row in read_csv(folder / "marks.csv")
    ]
    return grades(folder), marks, {id: scores(results(folder, id)) for id in grades(folder)}


def test_a_stored_zip_gives_the_same_grades_and_marks(stored):
    before = reports(stored / "grades")
    assert [row["total"] for row in grades(stored / "grades").values()] == ["4.5", "7", "5", "5", ""]
    assert "Changed scores" not in run("grade", ZIP, "submissions", "--out", "grades", cwd=stored)
    assert reports(stored / "grades") == before


@pytest.mark.parametrize("stored", [Path(__file__).with_name("stored") / "format-1.zip"], indirect=True)
def test_a_stored_zip_still_accepts_what_eig_returns(stored):
    for name, extra in (("real", "0"), ("complex", "1j")):
        notebook = nbformat.read(stored / "course/dist/small-solution.ipynb", 4)
        cell = next(cell for cell in notebook.cells if "def moving_average" in cell.source)
        cell.source = cell.source.replace("def moving_average", "def means") + (
            "\ndef moving_average(values, width):\n"
            f"    return np.linalg.eig(np.eye(1))[0] * means(values, width) + {extra}"
        )
        write(stored, {f"in/{name}.ipynb": nbformat.writes(notebook)})
    run("grade", ZIP, "in", "--out", "out", cwd=stored)
    assert float(grades(stored / "out")["complex"]["total"]) < float(grades(stored / "out")["real"]["total"]) == 5


def test_a_late_submission_leaves_everyone_elses_record_whole(stored):
    before = grades(stored / "grades")
    shutil.rmtree(stored / "grades/students")
    write(stored, {"late.ipynb": (stored / "course/dist/small-solution.ipynb").read_bytes()})
    run("grade", ZIP, "late.ipynb", "--out", "grades", cwd=stored)
    after = grades(stored / "grades")
    assert after.pop("late")["total"] == "5" and after == before
    page = (stored / "grades/students/generated-0001/feedback.html").read_text()
    assert all(text in page for text in ("Hint:", "def largest_rise", "Say what is lost, too."))


def test_a_stored_course_builds_a_zip_that_grades_alike(stored):
    before = grades(stored / "grades")
    run("build", "small", cwd=stored / "course")
    run("grade", ZIP, "submissions", "--out", "grades", cwd=stored)
    assert grades(stored / "grades") == before


def test_a_stored_folder_opens_in_review_with_every_mark(stored):
    before = reports(stored / "grades")
    (stored / "grades/grades.csv").write_bytes(b"")
    with reviewing(stored / "grades"):
        pass
    assert reports(stored / "grades") == before
    assert "Say what is lost, too." in (stored / "grades/students/generated-0001/feedback.html").read_text()
