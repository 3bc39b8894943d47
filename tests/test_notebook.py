"""What a student sees, in a real kernel, from the handout alone."""

import json
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from support import Notebook, grades, run, write, zipped

CELLS = {
    "not run": 'grader.check("center")',
    "blank": 'def center(X):\n    """Docs."""\n    ...\ngrader.check("center")',
    "own line": 'def center(X):\n    mean = X.mean(axis=0)\n    return X - meen, mean\ngrader.check("center")',
    "hint": 'def covariance(Xc):\n    return Xc.T.dot(Xc) / (Xc.shape[0] - 1)\ngrader.check("covariance")',
    "no hint": 'def covariance(Xc):\n    return Xc.T.dot(Xc) / (Xc.shape[0] + 3)\ngrader.check("covariance")',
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
    sources = [Notebook.blank(pca).source("Grader("), "import numpy as np", *CELLS.values()]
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
        ("no hint", "Expected 5 for entry", "Hint"),
        ("earlier", 'sample calls reconstruct, which fails grader.check("reconstruct")', "Hint"),
        ("forbidden", "calls sklearn.decomposition, which this question does not allow", "passed."),
        ("slow", "Warning: this may be too slow", "FAILED"),
        ("large", "more than the limit of 300 MB", "FAILED"),
        ("package", "the grader does not have hypothesis", "FAILED"),
        ("right", "every public case passed", "Warning"),
        ("export", "the center that is saved in pca.ipynb differs", "the project that"),
    ],
)
def test_feedback(session, cell, says, never_says):
    assert says in session[1][cell]
    assert never_says not in session[1][cell]


def test_the_exported_zip_gets_full_marks(session, pca_zip, tmp_path):
    [exported] = session[0].glob("pca_*.zip")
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
    sources = [colab, Notebook.blank(pca).source("Grader("), CELLS["right"], "grader.export()"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    shown = json.dumps([cell.outputs for cell in NotebookClient(notebook).execute(cwd=tmp_path).cells])
    assert "install -q otter-grader==7.0.0" in shown and "every public case passed" in shown and "Download" in shown
    assert (tmp_path / "pca.ipynb").read_bytes() == bytes(Notebook.solved(pca))


def test_the_handout_holds_hints_but_no_mistaken_code(pca):
    files = pca.handout_files()
    assert not {"mistakes.py", "alternatives.py", "solved.py", "reference.py"} & files.keys()
    guide = json.loads(files["checks/guide.json"])
    assert sum(len(question["mistakes"]) for question in guide.values()) == len(pca.mistakes) >= 40
    assert len(pca.alternatives) >= 25
    assert b"hidden=True" not in b"".join(files.values())
