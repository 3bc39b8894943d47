"""A wrong answer, something that the grader denied, and a fault of the grader are told apart."""

import http.server
import threading
from functools import partial

import nbformat
import psutil
import pytest
from eigengrade.judge.judge import open_judge
from eigengrade.supervisor.limits import Limits
from otter_courses import HAND_WRITTEN
from support import (
    Notebook,
    built,
    case,
    grade,
    grades,
    master,
    question,
    read_csv,
    results,
    run,
    small_course,
    visible,
    write,
    zipped,
)

WORD = master(
    "--- ASSIGNMENT CONFIG\nfiles: [word.txt]\n"
    + question("word", "word = open('word.txt').read() # SOLUTION", "word\n=> 'pear'")
    + question("other", "other = 2 # SOLUTION", "other\n=> 2")
)
WAYS = {
    "shell": ("processes", "!cp word.txt copy.txt\nword = open('copy.txt').read()"),
    "captured": ("processes", "lines = !cat word.txt\nword = lines[0]"),
    "subprocess": ("processes", "import subprocess\nword = subprocess.check_output(['cat', 'word.txt'], text=True)"),
    "pool": (
        "processes",
        "import multiprocessing as mp\nwith mp.Pool(2) as pool:\n    word = ''.join(pool.map(str.lower, 'PEAR'))",
    ),
    "pool with the notebook's own function": (
        "processes",
        "import concurrent.futures as c, multiprocessing as mp\nmp.set_start_method('fork')\n"
        "def low(s): return s.lower()\nword = ''.join(c.ProcessPoolExecutor(2).map(low, 'PEAR'))",
    ),
    "download": ("network", "from urllib.request import urlopen\nword = urlopen('{url}').read().decode()"),
    "saved download": (
        "network",
        "import urllib.request as r\nr.urlretrieve('{url}', 'w.txt')\nword = open('w.txt').read()",
    ),
}


@pytest.fixture(scope="module")
def word(tmp_path_factory):
    folder = tmp_path_factory.mktemp("word")
    release, archive = built(folder, WORD, **{"word.txt": "pear"})
    with http.server.HTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/word.txt"
        right = Notebook.solved(release)
        yield archive, lambda source: right.replace(right.source("word = "), source.replace("{url}", url))
        server.shutdown()


@pytest.mark.xdist_group("word")
@pytest.mark.parametrize("allow", [[], ["processes"], ["network"]], ids=str)
def test_what_is_denied_is_held_and_what_is_allowed_works(word, allow):
    archive, answering = word
    with open_judge(archive, limits={"allow": allow}) as judge:
        for way, (needs, source) in WAYS.items():
            result = grade(judge, answering(source))
            assert (result.status, result.total) == (("graded", 2) if needs in allow else ("held", 1)), (way, result)
            assert (f'allow = ["{needs}"]' in result.summary) == (needs not in allow)


@pytest.mark.xdist_group("word")
def test_an_ordinary_mistake_beside_a_denial_is_not_held(word):
    archive, answering = word
    with open_judge(archive) as judge:
        for clutter in ("from google.colab import drive", "!pip install pears", "!ls", "!mkdir out"):
            result = grade(judge, answering("word = 'apple'").insert(clutter, "word = "))
            assert (result.status, result.total) == ("graded", 1), clutter


@pytest.mark.xdist_group("word")
def test_allowed_processes_are_confined_limited_and_ended(word, tmp_path):
    archive, answering = word
    secret = write(tmp_path, {"secret.txt": "pear"}) / "secret.txt"
    with open_judge(archive, limits={"allow": ["processes"], "statement_seconds": 1}, secrets=[secret]) as judge:
        assert grade(judge, answering(f"lines = !cat {secret}\nword = lines[0]")).total == 1
        spinning = grade(judge, answering("!while true; do :; done\nword = 'pear'"))
        assert "time limit" in spinning.notes[0] and spinning.total == 2
        left = "import subprocess as s\nword = s.Popen('sleep 600 & echo $!', shell=True, stdout=-1).stdout.readline()"
        pid = int(grade(judge, answering(left)).questions[0].cases[0].message.split("b'")[1].split("\\")[0])
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.xdist_group("word")
def test_a_held_score_stays_out_of_the_gradebook_until_staff_settle_it(word, tmp_path):
    archive, answering = word
    book = "Student,ID,SIS Login ID,hw (1)\nPoints Possible,,,2\nA,7,ann,\n"
    write(tmp_path, {"in/ann.ipynb": answering(WAYS["shell"][1]), "book.csv": book})
    command = "grade", archive, "in", "--out", "out", "--gradebook", "book.csv"
    assert "Held (1)" in run(*command, cwd=tmp_path)
    out = tmp_path / "out"
    assert (grades(out)["ann"]["status"], read_csv(out / "gradebook.csv")[1:]) == ("held", [])
    assert "does not start processes" in visible(results(out, "ann"))
    assert [row["question"] for row in read_csv(out / "marks.csv")] == ["word"]

    write(out, {"marks.csv": "question,id,mark,comment\nword,ann,1,Copying was fine.\n"})
    assert "Held" not in run(*command, cwd=tmp_path)
    assert (grades(out)["ann"]["status"], read_csv(out / "gradebook.csv")[1]["hw (1)"]) == ("graded", "2.00")
    assert "Copying was fine." in (out / "students/ann/feedback.html").read_text()


def test_a_test_whose_own_import_is_missing_is_a_grader_fault(tmp_path):
    test = HAND_WRITTEN["tests/q2.py"].replace("    assert near(half(1)", "    import absent\n    assert near(half(1)")
    write(tmp_path, {"a.zip": zipped({"tests/q2.py": test.encode()}), "right.py": HAND_WRITTEN["right.py"]})
    run("grade", "a.zip", "right.py", "--out", "out", cwd=tmp_path, status=1)
    assert grades(tmp_path / "out")["right"]["status"] == "grader fault"


PLACES = master(
    "--- ASSIGNMENT CONFIG\nautograder_files: [secret.txt]\nfiles: [here.txt]\ntests: {ok_format: false}\n"
    + question(
        "dup",
        "def dup(x):\n    return list(x) # SOLUTION",
        case("dup", "x = [1]; assert dup(x) == x and dup(x) is not x"),
    )
    + question("evens", "def evens(n):\n    return [0, 2] # SOLUTION", case("evens", "assert list(evens(2)) == [0, 2]"))
    + question(
        "square",
        "def square(x):\n    return x * x # SOLUTION",
        case("square", "assert square(int(open('secret.txt').read())) == 9", True),
    )
    + question(
        "shift",
        "def shift(x):\n    return x + 1 # SOLUTION",
        case(
            "shift", "import numpy, checks; x = numpy.ones(1); x.flags.writeable = False; checks.close(shift(x), [2])"
        ),
    )
    + question("path", "path = 'here.txt' # SOLUTION", case("path", "import checks; assert open(path).read() == 'x'"))
    + question(
        "peek", "def peek():\n    return 0 # SOLUTION", case("peek", "from checks import close; close(peek(), 0)", True)
    )
)


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    release, archive = built(tmp_path_factory.mktemp("places"), PLACES, **{"secret.txt": "3", "here.txt": "x"})
    with open_judge(archive) as judge:
        yield release, judge


@pytest.mark.xdist_group("places")
@pytest.mark.parametrize(
    ("old", "new", "loses"),
    [
        ("return list(x)", "return x", ["dup"]),
        ("return [0, 2]", "return (2 * i for i in range(n))", []),
        ("path = 'here.txt'", "path = 'here.txt'\nsquare = square(4)", []),
        ("return x + 1", "x += 1; return x", ["shift"]),
        ("'here.txt'", "'hear.txt'", ["path"]),
        ("return 0", "import os; return int(os.path.exists('secret.txt'))", []),
    ],
)
def test_each_test_runs_where_it_declares_and_affects_no_other(places, old, new, loses):
    release, judge = places
    assert [name for name, spec in release.manifest.questions.items() if spec.in_judge] == ["shift", "path", "peek"]
    result = grade(judge, Notebook.solved(release).replace(old, new))
    assert (result.status, [question.name for question in result.questions if question.lost_marks]) == ("graded", loses)


def test_a_test_that_returns_its_verdict_is_named(tmp_path):
    text = master(
        "--- ASSIGNMENT CONFIG\ntests: {ok_format: false}\n"
        + question("q", "x = 1 # SOLUTION", case("x", "return x == 1"))
    )
    assert "cell 7: this test returns its verdict" in built(tmp_path, text)[0].warnings[0]


def test_build_proves_that_the_whole_solution_fits(tmp_path):
    small_course(tmp_path)
    notebook = nbformat.read(path := tmp_path / "solutions/small/small.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("demonstration = np.zeros(10**8)"))
    nbformat.write(notebook, path)
    output = run("build", cwd=tmp_path, status=1)
    assert f"cell {len(notebook.cells)}" in output and "memory limit of 300 MB" in output


def test_changing_one_limit_leaves_the_zips_others(small, tmp_path):
    write(tmp_path, {"hw.zip": small.with_manifest(limits=Limits(question_seconds=0.5)).autograder_zip()})
    hangs = Notebook.solved(small).answer(largest_rise="def largest_rise(v, w):\n    while True: pass")
    write(tmp_path, {"a.ipynb": hangs, "limits.toml": "[limits]\nmemory_mb = 900"})
    run("grade", "hw.zip", "a.ipynb", "--out", "out", "--limits", "limits.toml", cwd=tmp_path)
    assert "time limit of 0.5 s" in visible(results(tmp_path / "out", "a"))
