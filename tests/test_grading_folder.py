"""Marks, regrades and interruptions: nothing in a grading folder is ever lost."""

import csv
import errno
import json
import os
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from eigengrade.classroom.batch import Job, grade_class
from eigengrade.classroom.folder import open_existing
from eigengrade.files import read_tree
from eigengrade.review.desk import Desk
from support import (
    BIN,
    PLACEHOLDER,
    Notebook,
    answered,
    built,
    grades,
    master,
    read_csv,
    results,
    run,
    visible,
    write,
    zipped,
)

CANVAS = "Student,ID,SIS Login ID,Section,small (1)\n    Points Possible,,,,14\nA,1,007,,\nB,2,=b,,\n"


def changed_zip(archive, path, name, old, new):
    with zipfile.ZipFile(archive) as opened:
        files = {member: opened.read(member) for member in opened.namelist()}
    assert old in files[name]
    path.write_bytes(zipped({**files, name: files[name].replace(old, new)}))
    return path


def test_marks_flow_into_everything_and_survive(small, small_zip, tmp_path):
    write(
        tmp_path, {"in/007.ipynb": answered(small), "in/=b.ipynb": answered(small, "=HYPERLINK(1)"), "book.csv": CANVAS}
    )
    out, command = tmp_path / "out", ["grade", small_zip, "in", "--out", "out", "--gradebook", "book.csv"]
    assert "Missing marks (2)" in run(*command, cwd=tmp_path)
    assert (grades(out)["007"]["missing marks"], grades(out)["'=b"]["total"]) == ("choosing_width", "5")
    assert (out / "gradebook.csv").read_text() == CANVAS.partition("A,1")[0]  # with no row until one is final
    assert "not final" in (out / "students/007/feedback.html").read_text()
    [row] = [test for test in results(out, "007")["tests"] if "Written" in test["name"]]
    assert row["output"] == "Less noise." and "score" not in row

    def save_as_a_spreadsheet_would(mark, encoding="utf-8-sig"):
        rows[0].update(id="7", mark=mark, comment="Good; but é?")
        with (out / "marks.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, [*reversed(rows[0]), "my notes"], delimiter=";")
            writer.writeheader()
            writer.writerows(reversed(rows))

    rows = read_csv(out / "marks.csv")
    save_as_a_spreadsheet_would("3")
    assert "row 3: the mark '3' should be a number from 0 to 2" in run(*command, cwd=tmp_path, status=1)
    save_as_a_spreadsheet_would("1", "cp1252")
    assert "Save as 'CSV UTF-8'" in run(*command, cwd=tmp_path, status=1)
    save_as_a_spreadsheet_would("1,5")
    write(tmp_path, {"in/late.ipynb": answered(small)})
    run(*command, cwd=tmp_path)
    assert (grades(out)["007"]["total"], grades(out)["007"]["missing marks"]) == ("6.5", "")
    assert (out / "gradebook.csv").read_text().endswith(",14\nA,1,007,,13.00\n")
    assert "Good; but é?" in (out / "students/007/feedback.html").read_text()
    assert len(read_csv(out / "marks.csv", delimiter=";")) == 3

    write(tmp_path, {"in/007.ipynb": answered(small, "Something else.")})
    assert "Answer changed since it was marked (1)" in run(*command, cwd=tmp_path)
    assert grades(out)["007"]["total"] == "6.5"


def test_written_answers_are_found_however_they_are_typed(small, small_zip, tmp_path):
    blank, prompt = Notebook.blank(small), "by making the window wider?"

    def without_placeholder(notebook):
        del notebook.cells[notebook.index(PLACEHOLDER)]

    notebooks = {
        "replaced": blank.replace(PLACEHOLDER, "ANSWER"),
        "below": blank.replace(PLACEHOLDER, f"{PLACEHOLDER}\n\nANSWER"),
        "in the prompt": blank.replace(prompt, f"{prompt}\n\nANSWER").edit(without_placeholder),
        "pasted twice": blank.replace(PLACEHOLDER, f"{PLACEHOLDER}{PLACEHOLDER}ANSWER"),
        "code cell": blank.insert("ANSWER", "## Hand in"),
        "no markers": blank.replace(PLACEHOLDER, "ANSWER")
        .replace("<!-- BEGIN QUESTION -->", "")
        .replace("<!-- END QUESTION -->", ""),
    }
    write(tmp_path / "in", {f"{name}.ipynb": notebook for name, notebook in {**notebooks, "blank": blank}.items()})
    run("grade", small_zip, tmp_path / "in", "--out", tmp_path / "out")
    found = {name: results(tmp_path / "out", name)["tests"][-1]["output"] for name in [*notebooks, "blank"]}
    assert found == dict.fromkeys(notebooks, "ANSWER") | {"blank": "No answer was found."}


def test_an_assignment_of_written_answers_with_a_figure(tmp_path):
    cells = "--- BEGIN QUESTION\nname: plot\nmanual: true\npoints: 3\n--- md\nDraw the data.\n--- BEGIN SOLUTION\n"
    write(tmp_path, {"essay.ipynb": master(f"{cells}--- code\nx = 1 # SOLUTION\n--- END SOLUTION\n--- END QUESTION")})
    run("build", "essay.ipynb", cwd=tmp_path)
    blank = Notebook(
        nbformat.reads(zipfile.ZipFile(tmp_path / "dist/essay-handout.zip").read("essay.ipynb").decode(), 4)
    )
    drawn = blank.replace("x = ...", "draw()")
    drawn.cells[drawn.index("draw()")]["outputs"] = [{"data": {"image/png": ["iVBO\n", 'Rw=="><b>']}}]
    write(tmp_path, {"in/a.ipynb": drawn})
    run("grade", "dist/essay-autograder.zip", "in", "--out", "out", cwd=tmp_path)
    assert grades(tmp_path / "out")["a"]["missing marks"] == "plot"
    page = (tmp_path / "out/staff/a.html").read_text()
    assert "draw()" in page and 'base64,iVBORw==b">' in page


def test_a_regrade_lists_changes_with_decreases_first(small, small_zip, tmp_path):
    half = answered(small).answer(largest_rise="def largest_rise(values, width):\n    return 0")
    write(tmp_path, {"in/a.ipynb": half, "in/b.ipynb": answered(small)})
    run("grade", small_zip, "in", "--out", "out", cwd=tmp_path)
    assert "(0 run now)" in run("grade", small_zip, "in", "--out", "out", cwd=tmp_path)
    corrected = changed_zip(small_zip, tmp_path / "1.zip", "tests/largest_rise.py", b"points=2", b"points=1")
    corrected = changed_zip(corrected, tmp_path / "2.zip", "tests/moving_average.py", b"points=3", b"points=4")
    output = run("grade", corrected, "in", "--out", "out", cwd=tmp_path)
    assert "b, largest_rise: 2 -> 1\n  a, moving_average: 3 -> 4\n  b, moving_average: 3 -> 4" in output
    assert [row["change"] for row in read_csv(tmp_path / "out/changes.csv")] == ["-1", "1", "1"]
    assert "Graded with an earlier zip (1)" in run("grade", small_zip, "in/a.ipynb", "--out", "out", cwd=tmp_path)


def test_only_our_own_folders_are_written(small, small_zip, pca_zip, tmp_path):
    write(tmp_path, {"a.ipynb": answered(small), "mine/grades.csv": "precious"})
    assert "did not make it" in run("grade", small_zip, "a.ipynb", "--out", "mine", cwd=tmp_path, status=1)
    assert read_tree(tmp_path / "mine") == {"grades.csv": b"precious"}
    run("grade", small_zip, "a.ipynb", "--out", "out", cwd=tmp_path)
    assert "holds the grades of small" in run("grade", pca_zip, "a.ipynb", "--out", "out", cwd=tmp_path, status=1)
    write(tmp_path, {"out/.eigengrade/folder.json": json.dumps({"format": 99, "assignment": "small"})})
    assert "newer eigengrade" in run("grade", small_zip, "a.ipynb", "--out", "out", cwd=tmp_path, status=1)


def test_a_test_with_a_memory_passes_nothing_between_students(small, small_zip, tmp_path):
    archive = changed_zip(
        small_zip,
        tmp_path / "a.zip",
        "tests/largest_rise.py",
        b"@test_case(points=2, hidden=True)",
        b"calls = []\n@test_case(points=2, hidden=True)\ndef test_memory(largest_rise):\n"
        b"    calls.append(1)\n    assert len(calls) <= 2\n",
    )
    write(tmp_path / "in", {f"{number}.ipynb": answered(small) for number in range(4)})
    run("grade", archive, "in", "--out", "out", "--jobs", 1, cwd=tmp_path)
    assert {row["total"] for row in grades(tmp_path / "out").values()} == {"5"}


def test_a_fault_is_never_a_zero(small, small_zip, tmp_path):
    old, new = b"values = seeded()", b"largest_rise(seeded().random(3), 1) == 7 and open('gone'); values = seeded()"
    archive = changed_zip(small_zip, tmp_path / "a.zip", "tests/largest_rise.py", old, new)
    unlucky = answered(small).answer(largest_rise="def largest_rise(values, width):\n    return 7")
    write(tmp_path, {"in/a.ipynb": unlucky, "in/b.ipynb": answered(small)})
    assert "Grader faults (1)" in run("grade", archive, "in", "--out", "out", cwd=tmp_path, status=1)
    assert [(row["status"], row["total"]) for row in grades(tmp_path / "out").values()] == [
        ("grader fault", ""),
        ("graded", "5"),
    ]
    assert "not your fault" in visible(results(tmp_path / "out", "a"))


@pytest.fixture
def slow_class(small, small_zip, tmp_path):
    """A class that takes a few seconds, and its reports from a run that nothing disturbed."""
    slow = answered(small).replace("    starts =", "    import time; time.sleep(0.04)\n    starts =")
    write(tmp_path / "in", {f"{n}.ipynb": slow.replace(".max()", ".min()" if n % 2 else ".max()") for n in range(12)})
    grade_class(Job(small_zip, tmp_path / "in", tmp_path / "clean", 4))
    return read_tree(tmp_path / "clean")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_and_resumes(small_zip, slow_class, tmp_path, how):
    (temporary := tmp_path / "tmp").mkdir()
    command = ["grade", small_zip, "in", "--out", "out", "--jobs", "2"]
    environment = {**os.environ, "TMPDIR": str(temporary)}
    process = subprocess.Popen([BIN / "eigengrade", *command], cwd=tmp_path, env=environment, start_new_session=True)
    while len(list(tmp_path.glob("out/.eigengrade/records/*.json"))) < 3:
        assert process.poll() is None
        time.sleep(0.02)
    time.sleep(0.2)
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)  # a terminal signals the whole group
    assert process.wait() != 0 and len(children) >= 4
    _, alive = psutil.wait_procs(children, timeout=20)
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    assert not list(temporary.iterdir())

    assert " run now)" in run(*command, cwd=tmp_path)
    assert read_tree(tmp_path / "out") == slow_class


@pytest.mark.parametrize("room", [5, 30])
def test_a_full_disk_loses_nothing(small_zip, slow_class, tmp_path, monkeypatch, room):
    write_bytes, written = Path.write_bytes, []

    def fill_up(path, data):
        written.append(path)
        write_bytes(path, data if len(written) < room else data[:9])
        if len(written) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Path, "write_bytes", fill_up)
        grade_class(Job(small_zip, tmp_path / "in", tmp_path / "out", 4))
    run("grade", small_zip, "in", "--out", "out", "--jobs", 4, cwd=tmp_path)
    assert read_tree(tmp_path / "out") == slow_class


def test_an_older_download_never_replaces_newer_work(small, small_zip, tmp_path):
    write(tmp_path, {"old/ann_41_9001_s.ipynb": Notebook.blank(small), "new/ann_41_9002_s.ipynb": answered(small)})
    run("grade", small_zip, "new", "--out", "out", cwd=tmp_path)
    assert "the later work stays" in run("grade", small_zip, "old", "--out", "out", cwd=tmp_path)
    assert grades(tmp_path / "out")["41"]["total"] == "5"


def test_another_person_under_one_id_stays_listed(small, small_zip, tmp_path):
    write(tmp_path, {"a/ann_41_9001_s.ipynb": answered(small), "b/bo_41_9002_s.ipynb": answered(small)})
    outputs = [run("grade", small_zip, download, "--out", "out", cwd=tmp_path) for download in "abb"]
    assert ["Another person" in output for output in outputs] == [False, True, True]


def test_the_review_desk_lifts_a_hold_when_the_class_no_longer_shares_the_error(small, small_zip, tmp_path):
    broken = answered(small).answer(largest_rise="def largest_rise(v, w):\n    return np.gone(v)")
    write(tmp_path, {f"in/{id}.ipynb": broken for id in "abc"})
    run("grade", small_zip, "in", "--out", "out", cwd=tmp_path)
    desk = Desk(open_existing(tmp_path / "out"))
    assert [standing.status for standing in desk.standings.values()] == ["held"] * 3
    write(tmp_path, {f"in/{id}.ipynb": answered(small) for id in "def"})
    run("grade", small_zip, "in", "--out", "out", cwd=tmp_path)
    desk.refresh()
    assert not any(standing.held for standing in desk.standings.values())


def test_a_renamed_submission_is_listed_and_damaged_state_loses_no_mark(small, small_zip, tmp_path):
    write(tmp_path, {"in/a.ipynb": answered(small)})
    run("grade", small_zip, "in", "--out", "out", cwd=tmp_path)
    write(tmp_path / "out", {"marks.csv": "question,id,mark,comment\nchoosing_width,a,2,\n"})
    write(tmp_path / "out/.eigengrade", {"history.json": "", "folder.json": ""})
    (tmp_path / "in/a.ipynb").rename(tmp_path / "in/b.ipynb")
    output = run("grade", small_zip, "in", "--out", "out", cwd=tmp_path)
    assert "a: the same files as b" in output and output.count("was damaged") == 2
    assert grades(tmp_path / "out")["a"]["total"] == "7"


def test_two_questions_with_one_prompt_keep_their_own_answers(tmp_path):
    written = "--- BEGIN QUESTION\nname: {}\nmanual: true\n--- md\nWhy?\n--- BEGIN SOLUTION\n--- md\nSo.\n"
    text = "".join(f"{written.format(name)}--- END SOLUTION\n--- END QUESTION\n" for name in "ab")
    release, archive = built(tmp_path, master(text))
    write(tmp_path, {"s.ipynb": Notebook.blank(release).replace(PLACEHOLDER, "One").replace(PLACEHOLDER, "Two")})
    run("grade", archive, "s.ipynb", "--out", "out", cwd=tmp_path)
    assert [test["output"] for test in results(tmp_path / "out", "s")["tests"][-2:]] == ["One", "Two"]
