"""What a student sees, in a real kernel, from the handout alone."""

import http.server
import json
import threading
import zipfile
from functools import partial

import nbformat
import pytest
from eigengrade.release.assign import DOWNLOAD, SET_UP
from nbclient import NotebookClient
from support import PLACEHOLDER, Notebook, answered, grades, run, write, zipped

CELLS = {
    "not run": 'grader.check("center")',
    "blank": 'def center(X):\n    """Docs."""\n    ...\ngrader.check("center")',
    "own line": 'def center(X):\n    mean = X.mean(axis=0)\n    return X - meen, mean\ngrader.check("center")',
    "hint": 'def covariance(Xc):\n    return Xc.T.dot(Xc) / (Xc.shape[0] - 1)\ngrader.check("covariance")',
    "no hint": 'def covariance(Xc):\n    return np.sin(Xc.T @ Xc + range(len(Xc.T)))\ngrader.check("covariance")',
    "earlier": "def reconstruct(Z, V, mean):\n    return Z @ V[:, :Z.shape[1]].T\n"
    "def sample(Z, V, mean, n, rng):\n"
    "    return reconstruct(rng.multivariate_normal(Z.mean(0), np.cov(Z.T), n), V, mean)\n"
    'grader.check("sample")',
    "forbidden": "from sklearn.decomposition import PCA as Helper\n"
    'def center(X):\n    mean = Helper().fit(X).mean_\n    return X - mean, mean\ngrader.check("center")',
    "slow": "def covariance(Xc):\n    n, d = Xc.shape\n"
    "    return [[sum(Xc[i, j] * Xc[i, k] for i in range(n)) / n for j in range(d)] for k in range(d)]\n"
    'grader.check("covariance")',
    "large": 'def covariance(Xc):\n    return (Xc[:, :, None] * Xc[:, None]).mean(0)\ngrader.check("covariance")',
    "package": "from hypothesis import note\ndef project(Xc, V, k):\n    return note and Xc @ V[:, :k]\n"
    'grader.check("project")',
    "right": 'X = V = close = None\ndef project(Xc, V, k):\n    return Xc.dot(V)[:, :k]\ngrader.check("project")',
    "export": "grader.export()",
}


@pytest.fixture(scope="module")
def session(pca, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("student"), pca.handout_files())
    write(
        folder,
        {
            "pca.ipynb": Notebook.solved(pca).answer(
                project="def project(Xc, V, k):\n    # saved\n    return Xc.dot(V)[:, :k]"
            )
        },
    )
    sources = [Notebook.blank(pca).source("import grader"), "import numpy as np", *CELLS.values()]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, kernel_name="python3").execute(cwd=folder)
    shown = ["".join(o.get("text") or o.data["text/plain"] for o in cell.outputs) for cell in notebook.cells[2:]]
    return folder, dict(zip(CELLS, shown, strict=True))


pytestmark = pytest.mark.xdist_group("notebook")


@pytest.mark.parametrize(
    ("cell", "says", "never_says"),
    [
        ("not run", "run the cell that defines it", "blank"),
        ("blank", "still blank", "FAILED"),
        ("own line", "In center, line 3:  return X - meen, mean", "centers("),
        ("hint", "Hint: Your result is n / (n − 1) times too large", "close("),
        ("no hint", "Expected 4.5 for entry", "Hint"),
        ("earlier", 'sample calls reconstruct, which fails grader.check("reconstruct")', "Hint"),
        ("forbidden", "calls sklearn.decomposition, which this question does not allow", "passed."),
        ("slow", "Warning: this may be too slow", "FAILED"),
        ("large", "more than the limit of 300 MB", "FAILED"),
        ("package", "the grader does not have hypothesis", "FAILED"),
        ("right", "every public case passed", "Warning"),
        ("export", "6 of 6 questions pass in pca-submission.zip.", "Warning"),
    ],
)
def test_feedback(session, cell, says, never_says):
    assert says in session[1][cell]
    assert never_says not in session[1][cell]


def test_the_exported_zip_gets_full_marks(session, pca_zip, tmp_path):
    [exported] = session[0].glob("*.zip")
    assert ".OTTER_LOG" not in zipfile.ZipFile(exported).namelist()
    run("grade", pca_zip, exported, "--out", tmp_path / "out")
    assert grades(tmp_path / "out")[exported.stem]["total"] == "100"


def test_the_first_cell_sets_up_colab(pca, tmp_path):
    """Against a stand-in for Colab, whose upload button copies the handout in."""
    write(tmp_path, {"elsewhere/h.zip": zipped(pca.handout_files()), "pca.ipynb": Notebook.solved(pca)})
    colab = (
        "import shutil, sys, types, numpy as np\n"
        "files = types.SimpleNamespace(upload=lambda: shutil.copy('elsewhere/h.zip', 'pca-handout (1).zip'))\n"
        "google = sys.modules['google'] = types.SimpleNamespace(colab=types.SimpleNamespace(files=files))\n"
        "sys.modules.update({'google.colab': google.colab, 'google.colab.files': files})\n"
        "get_ipython().register_magic_function(print, 'line', 'pip')"
    )
    sources = [colab, Notebook.blank(pca).source("import grader"), CELLS["right"], "grader.export()"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    shown = json.dumps([cell.outputs for cell in NotebookClient(notebook).execute(cwd=tmp_path).cells])
    assert "install -q numpy" in shown and "every public case passed" in shown and "Download" in shown
    assert (tmp_path / "pca.ipynb").read_bytes() == bytes(Notebook.solved(pca))


def test_the_handout_holds_hints_but_no_mistaken_code(pca):
    files = pca.handout_files()
    assert not {"mistakes.py", "alternatives.py", "solved.py", "reference.py"} & files.keys()
    guide = json.loads(files["checks/guide.json"])
    assert sum(len(question["mistakes"]) for question in guide.values()) == len(pca.mistakes) >= 40
    assert len(pca.alternatives) >= 25
    assert b"hidden=True" not in b"".join(files.values())


def shown_by(folder, *sources):
    """The text of each cell's output in a new kernel, with "Traceback" for one."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=folder)
    return [
        "".join(o.get("text") or "".join(o.get("traceback") or o.data["text/plain"]) for o in cell.outputs)
        for cell in notebook.cells
    ]


def test_run_all_on_the_blank_handout_has_no_traceback(pca, tmp_path):
    write(tmp_path, pca.handout_files() | pca.source.data)
    shown = shown_by(tmp_path, *(cell["source"] for cell in Notebook.blank(pca).cells if cell["cell_type"] == "code"))
    assert "Traceback" not in "".join(shown) and "This cell needs center, which is still blank" in "".join(shown)
    assert "0 of 6 questions pass" in shown[-1] and "Hand it in." not in shown[-1]


def test_cells_out_of_order_and_a_moved_notebook_say_what_to_do(small, tmp_path):
    solved = Notebook.solved(small)
    order = ['check("largest_rise")', "def largest_rise", 'check("largest_rise")', "Smoothed:"]
    shown = shown_by(write(tmp_path / "here", small.handout_files()), *map(solved.source, order))
    assert "run the cell that defines it" in shown[0] and "Run the cells above" in shown[2]
    assert shown[3].startswith("np is not defined yet. Run the cells above")
    [moved] = shown_by(tmp_path, solved.source("import grader"))
    assert moved.startswith("Keep this notebook in the folder") and "Traceback" not in moved


def test_export_never_guesses_which_notebook_is_open(small, tmp_path):
    write(tmp_path, {**small.handout_files(), "copy.ipynb": answered(small)})
    [unsure] = shown_by(tmp_path, "from checks import grader; grader.export()")
    assert "not clear which notebook is open" in unsure and not list(tmp_path.glob("*.zip"))


def test_export_finds_what_only_this_session_has(small, tmp_path):
    answer = "def largest_rise(v, w):\n    return steps(moving_average(v, w)).max()"
    saved = answered(small, PLACEHOLDER).answer(largest_rise=answer).insert("import hypothesis", "def largest")
    write(tmp_path, {**small.handout_files(), "small.ipynb": saved})
    cells = [cell["source"] for cell in saved.cells if cell["cell_type"] == "code"]
    shown = shown_by(tmp_path, "from numpy import diff as steps  # in a cell since deleted", *cells)[-1]
    for text in ("do not: largest_rise", "unsaved, deleted", "choosing_width is blank", "does not have hypothesis"):
        assert text in shown


def test_colab_takes_the_handout_from_its_address(small, tmp_path):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        write(tmp_path, {"h.zip": zipped(small.handout_files()), "colab/.keep": ""})
        fetch = DOWNLOAD.format(name="small", url=f"http://127.0.0.1:{server.server_port}/h.zip")
        colab = (
            "import sys; sys.modules['google.colab'] = sys; get_ipython().register_magic_function(id, 'line', 'pip')"
        )
        set_up = SET_UP.format(name="small", fetch=fetch, packages="numpy")
        shown = shown_by(tmp_path / "colab", colab, set_up, 'grader.check("largest_rise")')
        server.shutdown()
    assert "largest_rise is not defined yet" in shown[-1]
