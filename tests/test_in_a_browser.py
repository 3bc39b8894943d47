"""A student's whole path in a real browser: in JupyterLab, and on the site."""

import hashlib
import http.server
import json
import os
import re
import subprocess
import sys
import tarfile
import threading
import time
import zipfile
from functools import partial

import pytest
from browser import browser, needs_browser
from eigengrade.files import read_tree
from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION
from playwright.sync_api import expect
from support import BIN, PLACEHOLDER, REPO, Notebook, grades, needs_system, run, write

pytestmark = needs_browser
PATIENCE = 60_000  # ms


class Lab:
    def __init__(self, page, address):
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.locator(".jp-KernelStatus-success").or_(page.get_by_text(") | Idle")).first.wait_for()

    def cell(self, text):
        return self.page.locator(".jp-Cell", has_text=text).first

    def type_into(self, text, source):
        (cell := self.cell(text)).scroll_into_view_if_needed()
        cell.dblclick() if PLACEHOLDER[1:9] in text else None  # to edit Markdown
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(source)

    def run(self, text):
        """What that cell then shows."""
        cell = self.cell(text)
        prompt = cell.locator(".jp-InputPrompt")
        before = prompt.text_content()
        prompt.click()
        self.page.keyboard.press("Control+Enter")
        expect(prompt).to_have_text(re.compile(rf"^(?!{re.escape(before)}$)\[\d+\]:"), timeout=PATIENCE)
        return cell.locator(".jp-OutputArea").text_content()

    def download(self, name, target):
        self.page.locator(".jp-DirListing-item", has_text=name).click(button="right")
        with self.page.expect_download() as download:
            self.page.locator(".lm-Menu").get_by_text("Download", exact=True).click()
        download.value.save_as(target)
        return target


@pytest.fixture
def page():
    with browser() as new_page:
        yield new_page(viewport={"width": 1400, "height": 12_000})  # JupyterLab draws only the cells in view
        new_page.trouble[:] = [item for item in new_page.trouble if isinstance(item, str)]  # its own errors aside


@pytest.fixture
def jupyterlab(tmp_path):
    (tmp_path / "work").mkdir()
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    offline += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [BIN / "jupyter-lab", "--allow-root", "--no-browser", "--ip=127.0.0.1", "--port=0", *offline]
    with subprocess.Popen(command, cwd=tmp_path / "work", env=os.environ | homes, stderr=subprocess.DEVNULL) as server:
        while not (found := list(tmp_path.glob("RUNTIME/*-open.html"))):
            assert server.poll() is None
            time.sleep(0.1)
        yield json.loads(next(found[0].parent.glob("*.json")).read_bytes())
        server.terminate()


def test_jupyterlab_hands_in_the_open_notebook_as_it_is_on_the_screen(small, small_zip, jupyterlab, page, tmp_path):
    solved = Notebook.solved(small)
    unfinished = Notebook.blank(small).answer(moving_average=solved.source("def moving_average"))
    helper = "def steps(values):\n    return values[1:] - values[:-1]"
    write(tmp_path / "work", {**small.handout_files(), "Copy1.ipynb": unfinished, "mine.py": helper, "diary.txt": ""})
    lab = Lab(page, f"{jupyterlab['url']}lab/tree/Copy1.ipynb?token={jupyterlab['token']}")
    shown = lab.run("grader.export()")
    assert "1 of 2 questions pass in small-submission.zip, and these do not: largest_rise" in shown
    assert "choosing_width is blank" in shown and "Hand it in." not in shown

    page.locator(".jp-DirListing-item", has_text="Copy1.ipynb").click()
    page.keyboard.press("F2")
    page.locator(".jp-DirListing-editor").fill("final.ipynb")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tab", name="final.ipynb")).to_be_visible()
    answer = "import mine\ndef largest_rise(v, w):\n    return mine.steps(moving_average(v, w)).max()"
    lab.type_into("def largest_rise", answer)
    lab.type_into(PLACEHOLDER.strip("_"), "Never saved by hand.")
    shown = lab.run("grader.export()")
    assert "2 of 2 questions pass in small-submission.zip." in shown and "Hand it in." in shown

    archive = lab.download("small-submission.zip", tmp_path / "student.zip")
    assert set(zipfile.ZipFile(archive).namelist()) == {"final.ipynb", "mine.py", "__zip_filename__"}
    run("grade", small_zip, archive, "--out", tmp_path / "out")
    assert grades(tmp_path / "out")["student"]["total"] == "5"
    assert "Never saved by hand." in (tmp_path / "out/written.html").read_text()


def pyodide_with_numpy(folder):
    """npm's Pyodide has no packages, so the kernel's needs and NumPy come as wheels."""
    folder.mkdir()
    subprocess.run(["npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")
    lock = json.loads((path := (home := folder / "package") / "pyodide-lock.json").read_bytes())
    wanted = ["micropip", "ipython", "jedi", "matplotlib-inline", "numpy"]
    for name in wanted:
        wanted += [other.replace("_", "-") for other in lock["packages"][name]["depends"] if other != "matplotlib"]
    target = ["--platform", f"pyemscripten_{lock['info']['abi_version']}_wasm32", "--only-binary", ":all:"]
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--python-version", PYODIDE_PYTHON_VERSION]
    pins = {f"{name}=={lock['packages'][name]['version']}" for name in wanted if name != "numpy"}
    subprocess.run([*download, *target, "-d", home, "numpy", "comm", *pins], check=True)
    packages = {}
    for wheel in home.glob("*.whl"):
        name, version = (part.replace("_", "-").lower() for part in wheel.name.split("-")[:2])
        entry = lock["packages"].get(name, lock["packages"]["micropip"] | {"name": name, "imports": [name]})
        packages[name] = entry | {"version": version, "file_name": wheel.name}
        packages[name]["sha256"] = hashlib.sha256(wheel.read_bytes()).hexdigest()
        packages[name]["depends"] = [other for other in entry["depends"] if other != "matplotlib"]
    path.write_text(json.dumps(lock | {"packages": packages}))
    return home


@needs_system
def test_the_site_takes_a_student_from_the_handout_to_full_marks(pca, pca_zip, page, tmp_path):
    site = tmp_path / "site"
    path = run("site", "pca", "--out", site, "--pyodide", pyodide_with_numpy(tmp_path / "npm"), cwd=REPO).split()[-1]
    assert read_tree(site / "files/pca").keys() == (pca.handout_files() | pca.source.data).keys()
    assert [path.name for path in (site / "extensions").iterdir()] == ["@jupyterlite"]
    published = b"".join(read_tree(site / "files").values())
    assert not [secret for secret in (b"hidden=True", b"Xc.T @ Xc", b"def solve(") if secret in published]

    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        lab = Lab(page, address := f"http://127.0.0.1:{server.server_port}/site/{path}")
        assert lab.run("Run this cell first") == ""
        lab.type_into("X_votes, members, roll_calls =", "import numpy as np  # the cells with figures cannot run here")
        lab.run("import numpy as np  #")
        lab.run("def center")
        assert "still blank" in lab.run('grader.check("center")')
        for name in pca.manifest.questions:
            lab.type_into(f"def {name}(", f"def {name}(" + Notebook.solved(pca).source(f"def {name}(").split("(", 1)[1])
            lab.run(f"def {name}(")
            assert "every public case passed" in (shown := lab.run(f'grader.check("{name}")')), shown
            assert "Warning" not in shown
        page.keyboard.press("Control+s")
        expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)

        lab = Lab(page, address)
        assert "6 of 6 questions pass in pca-submission.zip." in (shown := lab.run("grader.export()")), shown
        archive = lab.download("pca-submission.zip", tmp_path / "student.zip")
        server.shutdown()
    run("grade", pca_zip, archive, "--out", tmp_path / "out")
    assert grades(tmp_path / "out")["student"]["total"] == "100"
