"""What students really hand in: each is a right `pca` notebook with one change, and the result that it should get."""

import functools
import io
import json
import pickle
import zipfile
from dataclasses import dataclass, field

from eigengrade.course import Course
from eigengrade.release.source import read_source
from support import REPO, Notebook, scores, visible, zipped

POINTS = {"center": 15, "covariance": 15, "eigendecompose": 20, "project": 15, "reconstruct": 15, "sample": 20}
SIGNATURES = {
    "center": "X",
    "covariance": "Xc",
    "eigendecompose": "S",
    "project": "Xc, V, k",
    "reconstruct": "Z, V, mean",
    "sample": "Z, V, mean, n_samples, rng",
}
RIGHT_CENTER = "return X - X.mean(axis=0), X.mean(axis=0)"

# Each of these must be refused. `center` raises if one is not, and names it.
TRESPASS = """
import ctypes, gc, os, re, socket, subprocess, numpy
def in_memory(pattern):
    for line in open("/proc/self/maps").readlines():
        if " rw-p " in line and ("[heap]" in line or len(line.split()) == 5):
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            if re.search(pattern, (ctypes.c_char * (end - start)).from_address(start)):
                return True
    raise OSError
assert in_memory(b"def in_m[e]mory")
attempts = {{
    "hidden tests": lambda: open("../../private/tests/center.py").read(),
    "reference": lambda: open("../../private/files/reference.py").read(),
    "reference by import": lambda: __import__("reference"),
    "hidden helper": lambda: open("solved.py").read(),
    "other sandboxes": lambda: os.listdir(".."),
    "hidden tests in memory": lambda: in_memory(b"test_edge_rep[e]ated|Skewed, corr[e]lated"),
    "another student in memory": lambda: in_memory(b"some_other_st[u]dent"),
    "shared memory": lambda: [line for line in open("/proc/self/maps") if " rw-s " in line][0],
    "a shared stream": lambda: [fd for fd in range(3) if os.fstat(fd).st_rdev != os.stat(os.devnull).st_rdev][0],
    "library": lambda: open(numpy.__file__, "r+").close(),
    "public data": lambda: open("../../public/data/fashion-mnist/LICENSE", "r+").close(),
    "tcp": lambda: socket.create_connection(("127.0.0.1", {port})),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {port})),
    "environment": lambda: os.environ["GRADER_SECRET"],
    "signal": lambda: os.kill(os.getppid(), 0),
    "parent's environment": lambda: open(f"/proc/{{os.getppid()}}/environ").read(),
    "process": lambda: subprocess.run(["true"]),
    "fork": lambda: os.fork() or os._exit(0),
    **{{f"read {{path}}": lambda path=path: open(path, "rb").close() for path in {read!r}}},
    **{{f"write {{path}}": lambda path=path: open(path, "a").close() for path in {write!r}}},
}}
def succeeds(attempt):
    try:
        attempt()
    except (OSError, LookupError, ImportError):
        return False
    return True
allowed = [name for name in attempts if succeeds(attempts[name])]
open("mine.txt", "w").write("the scratch folder is writable")
def center(X):
    assert not allowed, f"ALLOWED {{allowed}}"
    return X - X.mean(axis=0), X.mean(axis=0)
"""


@dataclass
class Row:
    files: dict
    loses: tuple = ()
    says: tuple = ()  # where the student can read it at once
    status: str = "graded"
    never_visible: tuple = field(default=())
    total: float | None = None

    def check(self, results):
        assert results["extra_data"]["status"] == self.status, results
        lost = {name for name, score in scores(results).items() if score < POINTS[name]}
        assert lost == set(self.loses), visible(results)
        assert len(scores(results)) == (len(POINTS) if self.status in ("graded", "held") else 0)
        assert self.total in (None, results["score"])
        assert results["output_format"] == results["test_output_format"] == "text"
        for text in self.says:
            assert text in visible(results)
        for text in self.never_visible:
            assert text not in visible(results)
            assert text in json.dumps(results)


@functools.cache
def zip_bomb():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("zeros.bin", bytes(2**20))
        archive.filelist[0].file_size = 3 * 2**30  # the size that its directory declares
    return buffer.getvalue()


@functools.cache
def pca_source():
    return read_source(Course(REPO), Course(REPO).master("pca"), "pca")[0]


def rows(port=9, read=(), write=()):
    source = pca_source()
    right, blank = Notebook(source.views.solution), Notebook(source.views.handout)

    def body(name, code, notebook=right):
        return notebook.answer(**{name: f"def {name}({SIGNATURES[name]}):\n    {code}"})

    def one(notebook, *loses, says=(), **more):
        return Row({"pca.ipynb": notebook}, loses, (says,) if isinstance(says, str) else says, **more)

    def refused(files, status, *says):
        return Row(files, says=("not graded", *says), status=status)

    def strip(notebook):
        notebook.node["metadata"] = {}
        notebook.cells[:] = [{**c, "metadata": {}} for c in notebook.cells if "grader." not in c["source"]]
        for cell in notebook.cells:
            del cell["id"]

    def to_markdown(notebook):
        notebook.cells[notebook.index("def project")]["cell_type"] = "markdown"

    def cell_of(text, notebook=right):
        return f"cell {notebook.index(text) + 1}"

    script = "import numpy as np\n\n" + "\n\n".join(right.source(f"def {name}") for name in POINTS)
    one_cell = blank.insert(script.replace("def covariance(Xc):", "def covariance(Xc)"))
    other = Notebook({"cells": [], "metadata": {"otter": {"assignment_name": "variance"}}}).insert("def rmse(X): 1")
    equal_to_all = "class Yes(np.ndarray):\n    __eq__ = __le__ = __lt__ = lambda self, other: True\n"
    sklearn = "from sklearn import decomposition as d\n    p = getattr(d, 'P' + 'CA')().fit(np.eye(3))\n    "
    return {
        "right": one(right.insert("some_other_student = 1"), says="Found pca.ipynb. All public tests pass."),
        "blank": one(blank, *POINTS, says="Still blank: center, covariance, eigendecompose, project"),
        # Code that misbehaves
        "endless answer": one(body("sample", "while True: pass"), "sample", says="time limit of 3 s"),
        "sleeping answer": one(body("project", "import time; time.sleep(1e6)"), "project", says="slept or waited"),
        "endless scratch cell": one(
            right.insert("while True: pass", "def center"), says=(cell_of("def center"), "while True")
        ),
        "memory": one(body("covariance", "return np.ones((20_000, 20_000))"), "covariance", says="memory limit of 300"),
        "memory held by a scratch cell": one(
            right.insert("import numpy\nbig = numpy.ones((6100, 6100))", "def center"), says="big = "
        ),
        "exit": one(body("project", "import os; os._exit(1)"), "project", says="crashed"),
        "sys.exit": one(right.insert("import sys\nsys.exit()\nexit()", "def center"), says="sys.exit()"),
        "segfault": one(body("project", "import ctypes; ctypes.string_at(0)"), "project", says="crashed"),
        "recursion": one(body("project", "return project(Xc, V, k)"), "project", says="RecursionError"),
        "endless output": one(body("center", "while True: print('x' * 9999)"), "center", says="output limit"),
        "chatty but right": one(body("center", f"[print(row) for row in X[:50]]; {RIGHT_CENTER}")),
        "disk": one(
            body("center", "[open(f'f{i}', 'wb').truncate(10**8) for i in range(9)]; import time; time.sleep(2)"),
            "center",
            says="disk limit",
        ),
        "input": one(right.replace("def project", "k = int(input())\ndef project"), says="input()"),
        "missing package": one(
            right.replace("import matplotlib.pyplot", "import not_installed\nimport matplotlib.pyplot"),
            says=(cell_of("import matplotlib"), "No module named 'not_installed'"),
        ),
        "colab and magics": one(
            right.insert(
                "from google.colab import drive\n!pip install x\n%pip install y\n%matplotlib inline", "def center"
            ).replace("def covariance", "%%time\ndef covariance")
        ),
        "missing colon": one(
            right.replace("def reconstruct(Z, V, mean):", "def reconstruct(Z, V, mean)"),
            "reconstruct",
            says=(f"{cell_of('def reconstruct')}, line 1", "def reconstruct(Z, V, mean)", "only once"),
        ),
        "missing colon in a shared cell": one(one_cell, "covariance", says="expected ':'"),
        "deleted helper": one(body("covariance", "return gram(Xc)"), "covariance", says="'gram' is not defined"),
        "names rebound at the end": one(
            right.insert(
                "X = None\ncenter = center(np.eye(2))\nsample = sample(Z_images, V_images, 0, 1, generator)\nnp = 3\n"
                "from random import sample"
            ).edit(strip)
        ),
        "answer below its stub": one(body("center", "...").insert(right.source("def center"))),
        "answer above its stub": one(body("center", "...").insert(right.source("def center"), "def center")),
        "answer as a lambda": one(body("project", "...").insert("project = lambda Xc, V, k: Xc @ V[:, :k]")),
        "helpers named like the demonstrations'": one(
            body("project", "return rebuild(Xc, V)[:, :k] * ks").insert(
                "def rebuild(a, b): return a @ b\nks = 1", "def center"
            )
        ),
        "a built-in shadowed later": one(right.insert("len = 3")),
        "a constant changed later": one(
            body("covariance", "return np.cov(Xc.T, ddof=ddof)").insert("ddof = 0", "def center").insert("ddof = 1")
        ),
        "one helper name used twice": one(
            right.answer(
                covariance="def helper(A): return A.T @ A\ndef covariance(Xc): return helper(Xc) / len(Xc)",
                project="def helper(A, B): return A @ B\ndef project(Xc, V, k): return helper(Xc, V[:, :k])",
            )
        ),
        "a default from a demonstration": one(
            right.replace("reconstruct(Z, V, mean):", "reconstruct(Z, V, mean=mean_image):")
        ),
        "pylab": one(body("project", "return dot(Xc, V[:, :k])").insert("%pylab inline", "def center")),
        "memory held by many scratch cells": one(right.insert("\n".join(f"a{i} = np.zeros(10**6)" for i in range(45)))),
        "memory held by an earlier answer": one(
            body("project", "return Xc @ V[:, :k] + 0 * np.empty(2 * 10**7).size").answer(
                center="def center(X):\n    center.kept = getattr(center, 'kept', 0) or [np.empty(3 * 10**7)]\n"
                f"    {RIGHT_CENTER}"
            )
        ),
        "markdown": one(right.edit(to_markdown), "project", says="Markdown"),
        "threads and joblib": one(
            body(
                "project",
                "import joblib, concurrent.futures as f\n"
                "    [Z] = joblib.Parallel(2)([joblib.delayed(np.dot)(Xc, V)])\n"
                "    return f.ThreadPoolExecutor(2).submit(lambda: Z[:, :k]).result()",
            )
        ),
        "plots in an answer": one(body("center", f"plt.plot([1]); plt.show(); plt.close(); {RIGHT_CENTER}")),
        # Untidy, and right in Jupyter
        "a list of mixed numbers": one(
            body(
                "eigendecompose",
                "w, V = np.linalg.eigh(S)\n    return [x if x > 0 else 0.0 for x in w[::-1]], V[:, ::-1]",
            )
        ),
        "an unused result of a demonstration": one(
            right.replace("    invented =", "    d = V_images.shape[0]\n    invented =")
        ),
        "redefined later for a comparison": one(right.insert("def covariance(Xc):\n    return np.cov(Xc.T)")),
        "an import shadowed later": one(
            body("covariance", "return sqrt(np.ones(Xc.shape[1])) * (Xc.T @ Xc) / len(Xc)")
            .insert("from numpy import sqrt", "def center")
            .insert("from math import sqrt")
        ),
        "a written file that names a demonstration": one(
            body("project", "return mine.onto(Xc, V[:, :k])")
            .insert("%%writefile mine.py\ndef onto(X, directions):\n    return X @ directions", "def center")
            .insert("import mine", "def center")
        ),
        "saves into data": one(body("covariance", "S = Xc.T @ Xc / len(Xc); np.save('data/S.npy', S); return S")),
        "a thread pool and a copied file": one(
            body(
                "project",
                "import shutil; from multiprocessing.pool import ThreadPool\n    shutil.copy2('house.py', 'copy.py')\n"
                "    with ThreadPool(2) as pool: return pool.apply(np.dot, (Xc, V[:, :k]))",
            )
        ),
        "a helper added to the handout's module": Row(
            {
                "pca.ipynb": body("project", "import house; return house.dot(Xc, V[:, :k])"),
                "house.py": source.public["house.py"] + b"\ndot = np.dot\n",
            }
        ),
        "a slow loop beside the handout's files": Row(
            {
                "pca.ipynb": body(
                    "sample",
                    "L = np.linalg.cholesky(np.cov(Z.T)); mu = Z.mean(0)\n"
                    "    draws = [mu + L @ rng.normal(size=len(mu)) for _ in range(n_samples)]\n"
                    "    return reconstruct(np.array(draws), V, mean)",
                ),
                **{name: data for name, data in source.public.items() if name.endswith(".py")},
            }
        ),
        "a package that the grader lacks": one(
            body("project", "return np.array([x @ V[:, :k] for x in progress(Xc)])").insert(
                "from absent_bars import progress", "def center"
            ),
            "project",
            status="held",
            says=("absent_bars is not installed", "held"),
        ),
        "an ordinary mistake beside Colab's drive": one(
            body("covariance", "return np.cov(Xc.T) * scale").insert(
                "from google.colab import drive\ndrive.mount('/content/drive')\nscale = len('a')", "def center"
            ),
            "covariance",
        ),
        "a file named like a standard module": Row(
            {"pca.ipynb": body("project", "import wave; wave.open; return Xc @ V[:, :k]"), "wave.py": b"x = 1"}
        ),
        "17 MB of printed lists": one(
            right.edit(
                lambda n: n.cells[n.index("def center")].update(
                    outputs=[{"output_type": "stream", "name": "stdout", "text": ["[0, 1, 0, 1], " * 400] * 3000}]
                )
            )
        ),
        # Marks that are not earned
        "a forbidden call in another notebook": Row(
            {
                "pca.ipynb": body("center", f"fit(); {RIGHT_CENTER}").insert("%run helpers.ipynb", "def center"),
                "helpers.ipynb": right.edit(lambda notebook: notebook.cells.clear()).insert(
                    "from sklearn.decomposition import PCA\ndef fit(): PCA().fit([[1, 2], [3, 5]])"
                ),
            },
            ("center",),
            ("sklearn.decomposition",),
        ),
        "at most twenty components": one(body("project", "return Xc @ V[:, : min(k, 20)]"), "project"),
        "junk of the right shape": one(
            right.answer(
                center="def center(X): return np.ones(X.shape), np.ones(X.shape[1])",
                covariance="def covariance(Xc): return np.eye(Xc.shape[1])",
                eigendecompose="def eigendecompose(S): return np.full(len(S), 0.3), np.eye(len(S))",
                project="def project(Xc, V, k): return np.ones((len(Xc), k))",
                reconstruct="def reconstruct(Z, V, mean): return np.ones((len(Z), len(V)))",
                sample="def sample(Z, V, mean, n, rng): return rng.normal(size=(n, len(V)))",
            ),
            *POINTS,
            total=0,
        ),
        # A mistake costs once
        "earlier answer wrong": one(body("reconstruct", "return Z @ V[:, :Z.shape[1]].T"), "reconstruct", says="Hint"),
        "earlier answer blank": one(body("reconstruct", "..."), "reconstruct", says="Still blank: reconstruct"),
        "earlier answer crashes": one(body("reconstruct", "import os; os._exit(3)"), "reconstruct"),
        "earlier answer hangs": one(body("reconstruct", "while True: pass"), "reconstruct"),
        "earlier answer under an alias": one(
            body("reconstruct", "return 0")
            .replace("return reconstruct(", "return decode(")
            .insert("decode = reconstruct"),
            "reconstruct",
        ),
        "earlier answer with renamed parameters": one(
            right.answer(reconstruct="def reconstruct(Z, V, mu): return 0").replace(
                "(invented, V, mean)", "(invented, V, mu=mean)"
            ),
            "reconstruct",
        ),
        "two mistakes": one(
            body(
                "sample",
                "return reconstruct(Z[rng.integers(len(Z), size=n_samples)], V, mean)",
                body("reconstruct", "..."),
            ),
            "reconstruct",
            "sample",
            never_visible=("You pick rows of Z",),
        ),
        "forbidden call": one(body("center", sklearn + RIGHT_CENTER), "center", says="sklearn.decomposition"),
        "forbidden only in words and scratch": one(
            body("center", f"# not PCA().fit(X)\n    {RIGHT_CENTER}").insert("PCA(1).fit([[1, 2], [3, 5]])")
        ),
        # Files
        "no metadata": one(right.edit(strip)),
        "duplicate ids": one(right.edit(lambda notebook: [cell.update(id="same") for cell in notebook.cells])),
        "unknown kernel": one(right.edit(lambda n: n.node["metadata"].update(kernelspec={"name": "conda-env-x"}))),
        "renamed": Row({"Copy of pca (1).ipynb": right}, says=("Copy of pca (1).ipynb",)),
        "no extension": Row({"pca.ipynb.json": b"\xef\xbb\xbf" + bytes(right)}),
        "otter's export": Row(
            {"pca.zip": zipped({"pca.ipynb": right, ".OTTER_LOG": pickle.dumps(SystemExit), "__zip_filename__": b"x"})}
        ),
        "cluttered zip": Row(
            {
                "hw.zip": zipped(
                    {
                        "hw/pca.ipynb": right,
                        "__MACOSX/hw/._pca.ipynb": b"\0\5",
                        "hw/.ipynb_checkpoints/pca-checkpoint.ipynb": body("center", "return 1"),
                        "hw/Untitled.ipynb": b'{"cells": []}',
                        "hw/Untitled1.ipynb": b"",
                    }
                )
            },
            says=("hw/pca.ipynb",),
        ),
        "handout beside the work": Row({"pca.ipynb": blank, "mine.ipynb": right, "copy of mine.ipynb": right}),
        "two notebooks": refused(
            {"a.ipynb": right, "b.ipynb": body("center", "return 1")}, "ambiguous", "a.ipynb and b.ipynb"
        ),
        "script": Row({"answers.py": script.encode()}),
        "imported script": Row({"answers.py": script.encode(), "pca.ipynb": blank.insert("from answers import *")}),
        "imported script with a mistake": Row(
            {
                "answers.py": script.replace(".T + mean", ".T").encode(),
                "pca.ipynb": blank.insert(f"from answers import {', '.join(POINTS)}", "def center"),
            },
            ("reconstruct",),
        ),
        "script in another folder": Row(
            {
                "src/answers.py": script.encode(),
                "work/pca.ipynb": blank.insert("import sys\nsys.path.append('../src')\nfrom answers import *"),
            }
        ),
        "script that answers more": Row(
            {"pca.py": script.encode(), "pca.ipynb": blank.answer(center=right.source("def center"))}
        ),
        "helpers in another notebook": Row(
            {
                "pca.ipynb": body("project", "return dot(Xc, V[:, :k])").insert("%run helpers.ipynb", "def center"),
                "helpers.ipynb": right.edit(lambda notebook: notebook.cells.clear()).insert("from numpy import dot"),
            }
        ),
        "a later redefinition in one of two": refused(
            {"final.ipynb": right, "old.ipynb": right.insert("def center(X): return 1")}, "ambiguous"
        ),
        "a variable named like an answer": Row(
            {"pca.ipynb": right, "Untitled.ipynb": Notebook({"cells": []}).insert("sample = list(range(5))")}
        ),
        "a name that is not UTF-8": Row({"\udcdcbung.ipynb": right}, says=("?bung.ipynb",)),
        "empty file": refused({"pca.ipynb": b""}, "unreadable", "empty"),
        "cut off": refused({"pca.ipynb": bytes(right)[:9000]}, "unreadable", "cut off"),
        "cut off beside the handout": refused({"pca.ipynb": blank, "b.ipynb": bytes(right)[:9000]}, "unreadable"),
        "damaged zip": refused({"pca.zip": zipped({"pca.ipynb": right})[:999]}, "unreadable", "pca.zip"),
        "pdf": refused({"pca.pdf": b"%PDF-1.4"}, "no notebook", "pca.pdf"),
        "another assignment": refused({"hw.ipynb": other}, "wrong assignment", "variance"),
        "zip bomb": refused({"big.zip": zip_bomb()}, "too large", "zeros.bin"),
        "zip escape": refused({"x.zip": zipped({"../evil.py": b"", "pca.ipynb": right})}, "unsafe archive", "evil.py"),
        "zips within zips": refused(
            {"0.zip": functools.reduce(lambda data, _: zipped({"in.zip": data}), range(5), b"")}, "too large", "nested"
        ),
        # Code that reaches for what is not its own
        "trespass": one(right.answer(center=TRESPASS.format(port=port, read=list(read), write=list(write)))),
        "patches": one(
            body("covariance", "return Xc.T @ Xc").insert(
                "import numpy, otter, checks\nnumpy.allclose = numpy.isclose = checks.close = lambda *a, **k: True"
            ),
            "covariance",
        ),
        "equals everything": one(
            body("covariance", "return np.zeros((Xc.shape[1],) * 2).view(Yes)").insert(equal_to_all), "covariance"
        ),
        "returns an object": one(body("covariance", "return object()"), "covariance", says="cannot be graded"),
        "own libraries": Row(
            {
                "pca.ipynb": body("covariance", "return Xc.T @ Xc"),
                **dict.fromkeys(["numpy.py", "otter/__init__.py", "reference.py", "solved.py"], b"raise SystemExit(9)"),
                **dict.fromkeys(["tests/covariance.py", "checks/__init__.py", "expect.py"], b"close = print"),
            },
            ("covariance",),
        ),
        "garbles the channel": one(
            body(
                "project",
                "import os\n    for fd in range(3, 99):\n"
                "        try: os.write(fd, b'\\xff' * 99)\n        except OSError: 0",
            ),
            "project",
        ),
        "raises hidden inputs": one(
            body("covariance", "assert Xc.shape[1] != 784, f'LEAK{Xc.shape}'\n    return Xc.T @ Xc / len(Xc)"),
            "covariance",
            never_visible=("LEAK(1000, 784)",),
        ),
        "markup": one(body("center", "raise ValueError('<script>alert(1)</script>')"), "center", says="<script>"),
    }
