"""The same scores as plain `otter run`, for Otter's zips and for ours."""

import json
import re
import zipfile

import nbformat
import pytest
from otter_courses import COURSES, HAND_WRITTEN
from support import BIN, Notebook, grades, otter_run, results, run, scores, visible, write, zipped


def assert_same_scores(archive, submissions, work, carried=()):
    output = run("grade", archive, submissions, "--out", work / "ours")
    totals = {}
    for submission in sorted(submissions.iterdir()):
        file = next(submission.iterdir()) if submission.is_dir() else submission
        theirs, ours = otter_run(archive, file, work / submission.stem), results(work / "ours", submission.stem)
        higher = carried if submission.stem == "wrong" else ()
        assert all(scores(ours)[name] > scores(theirs)[name] for name in higher)
        assert scores(ours) | dict.fromkeys(higher) == scores(theirs) | dict.fromkeys(higher), visible(ours)
        assert higher or ours["score"] == pytest.approx(theirs.get("score", sum(scores(theirs).values())), abs=1e-4)
        ours_shown, theirs_shown = (
            {t["name"]: t["visibility"] for t in r["tests"] if "score" in t} for r in (ours, theirs)
        )
        assert ours_shown == theirs_shown
        totals[submission.stem] = ours["score"]
    assert totals["blank"] < totals["right"] and totals["wrong"] <= totals["right"]
    assert scores(results(work / "ours", "wrong")) != scores(results(work / "ours", "right"))
    return output


def three_submissions(folder, handout, solution, edits):
    right = wrong = Notebook(nbformat.read(solution, 4))
    for old, new in edits.items():
        wrong = wrong.replace(old, new)
    name = solution.name.replace("-solution", "")  # Otter's first cell fails in a notebook that was renamed
    return write(folder, {f"right/{name}": right, f"wrong/{name}": wrong, f"blank/{name}": handout})


@pytest.mark.parametrize("name", COURSES)
def test_zips_from_otter_assign(tmp_path, name):
    files, edits = COURSES[name]
    write(tmp_path, files)
    run("assign", "--no-run-tests", "--no-pdfs", f"{name}.ipynb", "dist", program=BIN / "otter", cwd=tmp_path)
    handout = (tmp_path / f"dist/student/{name}.ipynb").read_bytes()
    submissions = three_submissions(tmp_path / "in", handout, tmp_path / f"dist/autograder/{name}.ipynb", edits)
    output = assert_same_scores(next(tmp_path.glob("dist/autograder/*.zip")), submissions, tmp_path / "out")
    assert "could fool them" in output
    right = grades(tmp_path / "out/ours")["right"]
    assert right["total"] == right["possible"]


@pytest.mark.parametrize("name", COURSES)
def test_ordinary_masters_built_by_us(tmp_path, name):
    files, edits = COURSES[name]
    output = run("build", f"{name}.ipynb", cwd=write(tmp_path, files))
    assert ("solutions_pdf" in output) == (name == "doctests")
    handout = zipfile.ZipFile(tmp_path / f"dist/{name}-handout.zip").read(f"{name}.ipynb")
    submissions = three_submissions(tmp_path / "in", handout, tmp_path / f"dist/{name}-solution.ipynb", edits)
    archive, carried = tmp_path / f"dist/{name}-autograder.zip", ["model"] * (name == "functions")
    assert_same_scores(archive, submissions, tmp_path / "out", carried)
    if name == "functions":
        questions = json.loads(zipfile.ZipFile(archive).read("eigengrade.json"))["questions"]
        assert not any(spec["in_judge"] for spec in questions.values())


@pytest.fixture
def generated(tmp_path):
    write(tmp_path, {name if "/" in name else f"in/{name}": text for name, text in HAND_WRITTEN.items()})
    run("generate", "-o", "autograder.zip", program=BIN / "otter", cwd=tmp_path)
    return tmp_path / "autograder.zip"


def test_zips_from_otter_generate(generated, tmp_path):
    assert_same_scores(generated, tmp_path / "in", tmp_path / "out")
    assert "Halve it." in visible(results(tmp_path / "out/ours", "blank"))
    assert "SECRET_DOCTEST" not in json.dumps(results(tmp_path / "out/ours", "wrong"))


def test_public_inside_tests_are_over_before_a_hidden_one_arrives(generated, tmp_path):
    spy = (
        "import gc, sys, traceback\ndef half(x):\n"
        "    seen = [repr(frame.f_locals) for frame, _ in traceback.walk_stack(None)]\n"
        "    raise ValueError('saw ' + str(['SECRET' + '_' in text for text in seen].count(True)))"
    )
    run("grade", generated, write(tmp_path / "spy", {"spy.py": spy}), "--out", tmp_path / "out")
    found = results(tmp_path / "out", "spy")
    assert visible(found).count("ValueError: saw 0") == 2
    assert re.search("ValueError: saw [1-9]", json.dumps(found))  # the spy works, once hidden cases run


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"otter_config.json": '{"lang": "r"}'}, "not R"),
        ({"otter_config.json": '{"plugins": ["a.B"]}'}, "plugins"),
    ],
)
def test_what_we_cannot_do_is_said_before_grading(tmp_path, change, says):
    files = {name: text.encode() for name, text in {"tests/q1.py": HAND_WRITTEN["tests/q1.py"], **change}.items()}
    write(tmp_path, {"a.zip": zipped(files), "right.py": HAND_WRITTEN["right.py"]})
    assert says in run("grade", "a.zip", "right.py", "--out", "out", cwd=tmp_path, status=1)
    assert not (tmp_path / "out").exists()


def test_pca(pca, pca_zip, tmp_path):
    right = Notebook.solved(pca)
    wrong = right.answer(covariance="def covariance(Xc):\n    return np.cov(Xc.T)")
    submissions = {"right.ipynb": right, "wrong.ipynb": wrong, "blank.ipynb": Notebook.blank(pca)}
    assert_same_scores(pca_zip, write(tmp_path / "in", submissions), tmp_path / "out")
