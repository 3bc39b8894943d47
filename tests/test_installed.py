"""Installed as users install it: into a new environment, away from the checkout."""

import os
import subprocess
import sys

import pytest
from submissions import rows
from support import REPO, needs_system, results, run, write

pytestmark = needs_system


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_every_command_works_offline(tmp_path, origin):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin/python", "-m", "pip", "--quiet"]
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, REPO], check=True)
    target = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{REPO.as_uri()}"
    subprocess.run([*pip, "install", "--constraint", REPO / "constraints.txt", target], check=True)

    def eigengrade(*args, cwd=tmp_path):
        offline = ["--net"] if os.geteuid() == 0 else ["--net", "--map-current-user"]
        return run(*offline, venv / "bin/eigengrade", *args, program="unshare", cwd=cwd)

    assert "61 of 62 graded" in eigengrade("demo")
    eigengrade("init", "course")
    for command in ("new", "build", "audit"):
        eigengrade(command, "mine", cwd=tmp_path / "course")

    packaged = venv / "share/eigengrade/solutions/pca/pca.ipynb"
    assert packaged.is_file() and not list(venv.glob("lib/**/solved.py"))
    row = rows(read=[str(packaged), str(tmp_path / "course/solutions/pca/pca.ipynb")])["trespass"]
    eigengrade("grade", "eigengrade-demo/pca-autograder.zip", write(tmp_path / "in", row.files), "--out", "out")
    row.check(results(tmp_path / "out", "pca"))
