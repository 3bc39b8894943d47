"""Handouts as a static JupyterLite site, in which Python runs in the student's browser."""

import copy
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from jupyter_core.paths import jupyter_path

from eigengrade import files
from eigengrade.errors import UserError
from eigengrade.release.release import Release, notebook_bytes

MARKER = ".eigengrade-site"
EXTENSION = "@jupyterlite/pyodide-kernel-extension"
# Pyodide fetches what a cell's own text imports. It would miss what the handout's modules import, so these come first.
PACKAGES = {name: name for name in ("numpy", "scipy", "pandas", "matplotlib")} | {
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def check_target(out: Path) -> None:
    if out.is_dir() and any(path.name[0] != "." for path in out.iterdir()) and not (out / MARKER).exists():
        raise UserError(f"{out} already exists and is not an earlier site. Choose a new folder for --out.")


def write_site(releases: list[Release], out: Path, pyodide: Path | None) -> None:
    """Without `pyodide`, a folder with a distribution of it, browsers fetch Pyodide's own."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        handouts = {f"{r.source.name}/{name}": content for r in releases for name, content in _handout(r).items()}
        files.write_tree(work / "files", handouts)
        kernel = {f"{EXTENSION}:kernel": {"loadPyodideOptions": {"packages": _packages(handouts, pyodide)}}}
        settings = {"jupyter-lite-schema-version": 0, "jupyter-config-data": {"litePluginSettings": kernel}}
        files.write(work / "jupyter-lite.json", json.dumps(settings))
        # Only the kernel, whatever other extensions the instructor's own JupyterLab has.
        extension = next(path for path in map(Path, jupyter_path("labextensions", EXTENSION)) if path.is_dir())
        build = {"LiteBuildConfig": {"ignore_sys_prefix": True, "federated_extensions": [str(extension)]}}
        files.write(work / "jupyter_lite_config.json", json.dumps(build))
        if pyodide:
            shutil.copytree(pyodide, work / "static/pyodide")
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--apps", "lab", "--no-sourcemaps"]
        done = subprocess.run(command, cwd=work, capture_output=True, text=True)
        if done.returncode:
            raise UserError(f"JupyterLite could not build the site:\n{(done.stdout + done.stderr)[-2000:]}")
        files.write(out / MARKER, "")
        for earlier in ("files", "api"):
            shutil.rmtree(out / earlier, ignore_errors=True)
        shutil.copytree(work / "_output", out, dirs_exist_ok=True)


def _packages(handouts: dict[str, bytes], pyodide: Path | None) -> list[str]:
    code = b"".join(
        text for name, text in handouts.items() if name.endswith((".py", ".ipynb")) and "/checks/" not in name
    )
    imported = {"numpy", *(name.decode() for name in re.findall(rb"\b(?:from|import) +(\w+)", code))}
    known = json.loads((pyodide / "pyodide-lock.json").read_bytes())["packages"] if pyodide else PACKAGES.values()
    return [package for module, package in PACKAGES.items() if module in imported and package in known]


def _handout(release: Release) -> dict[str, bytes]:
    source = release.source
    if source.has_doctests or not source.with_checks:
        raise UserError(
            f"{source.name} needs Otter for its checks, and Otter does not run in a browser. "
            "Write its tests as functions that import `checks`, or leave it out."
        )
    handout, notebook = release.handout_files() | source.data, copy.deepcopy(source.views.handout)
    notebook.metadata["kernelspec"] = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
    return handout | {source.master.path.name: notebook_bytes(notebook)}
