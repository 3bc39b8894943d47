"""The handout on the oldest and the newest Python that students have, with only what it tells them to install."""

import subprocess

import pytest
from support import Notebook, conda_python, grades, needs_system, run, write

pytestmark = needs_system

RUN_ALL = """import nbclient, nbformat
notebook = nbformat.read("pca.ipynb", 4)
nbclient.NotebookClient(notebook, allow_errors=True).execute()
for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
    print(output.get("data", {}).get("text/plain") or output.get("ename", ""))"""

TOO_NEW = {
    "lazy import json": "a lazy import",
    "[*row for row in [[1]]]": "* in a comprehension",
    "{**row for row in [{}]}": "** in a comprehension",
    "frozendict(a=1)": "frozendict",
}


@pytest.mark.parametrize("version", ["3.11", "3.15"])
def test_a_right_notebook_passes_there_and_in_the_grader(pca, pca_zip, tmp_path, version):
    python = conda_python(tmp_path / "python", version)
    folder = write(tmp_path / "pca", pca.handout_files())
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"], cwd=folder, check=True)
    notebook = Notebook.solved(pca).replace("grader.export()", "grader.export('pca.ipynb')")
    for cell in ("sentinel = object(); sentinel", *TOO_NEW):
        notebook = notebook.insert(cell, "grader.export")
    write(folder, {"pca.ipynb": notebook})

    shown = subprocess.check_output([python, "-c", RUN_ALL], cwd=folder, text=True, env={"HOME": str(tmp_path)})
    assert shown.count("every public case passed") == 6 and "6 of 6 questions pass" in shown
    assert all(f"uses {feature}," in shown for feature in TOO_NEW.values() if version == "3.15")
    assert "uses sentinel" not in shown
    run("grade", pca_zip, folder / "pca-submission.zip", "--out", tmp_path / "out")
    assert [row["total"] == row["possible"] for row in grades(tmp_path / "out").values()] == [True]
