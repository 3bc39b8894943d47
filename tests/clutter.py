"""Generated untidy notebooks, for comparison with a real kernel. None of them is a real student's."""

import random

from support import Notebook, master, question

KINDS = ["judge", "inside", "doctests"]
HIDDEN = '""" # BEGIN TEST CONFIG\nhidden: true\npoints: 2\n""" # END TEST CONFIG\n'
OPENING = "--- code\nimport numpy as np\nfrom given import SCALE\nrows = np.loadtxt('data/rows.csv', delimiter=',')\n"
DEMONSTRATION = "--- code\nshown = triple(rows)\nfactor = int(shown[0, 0] / rows[0, 0])\nprint(shown.shape)\n"
SOLUTIONS = {
    "triple": "def triple(X):\n    return 3 * X # SOLUTION",
    "norms": "def norms(X):\n    return np.sqrt((triple(X) ** 2).sum(axis=1)) / 3 # SOLUTION",
    "total": "total = float(rows.sum()) # SOLUTION",
}
EXPECTED = {
    "triple": [("triple(np.array([[1.0, 2]]))", "[[3, 6]]"), ("triple(np.array([[-2.0], [5]]))", "[[-6], [15]]")],
    "norms": [("norms(np.array([[3.0, 4]]))", "[5]"), ("norms(np.array([[5.0, 12], [8, 6]]))", "[13, 10]")],
    "total": [("total > 0", "True"), ("total", "21")],
}
FILES = {"data/rows.csv": "1,2\n3,4\n5,6\n", "given.py": "SCALE = 1\n"}


def assignment(kind):
    """The same three questions, with tests in the judge, tests inside the sandbox, or doctests."""

    def case(name, number, call, expected):
        start = HIDDEN if number else ""
        if kind == "doctests":
            return f"{start}import numpy as np\nbool(np.allclose({call}, {expected}))\n=> True"
        compare = "from checks import close; close" if kind == "judge" else "assert np.allclose"
        return f"{start}def test_{number}({name}):\n    import numpy as np\n    {compare}({call}, {expected})"

    questions = [
        question(name, solution, *(case(name, number, *pair) for number, pair in enumerate(EXPECTED[name])))
        for name, solution in SOLUTIONS.items()
    ]
    config = (
        f"--- ASSIGNMENT CONFIG\nfiles: [data, given.py]\ntests: {{files: true, ok_format: {kind == 'doctests'}}}\n"
    )
    # Without the helper, most whole runs start from a small tier of libraries.
    opening = OPENING.replace("from given import SCALE", "SCALE = 1") if kind == "doctests" else OPENING
    return master(config + opening + questions[0] + DEMONSTRATION + "".join(questions[1:]))


# Ways to have the factor F in an answer: cells to put first, how to write it, and files to upload.
FACTORS = [
    ([], "F", {}),
    (["k_N = F"], "k_N", {}),
    (["k_N = 1", "k_N += F - 1"], "k_N", {}),
    (["k_N = [0]", "k_N[0] = F"], "k_N[0]", {}),
    (["k_N = []", "k_N.append(F)"], "k_N[-1]", {}),
    (["k_N = {}", "alias_N = k_N", "alias_N['f'] = F"], "k_N['f']", {}),
    (["k_N = 0", "def set_N():\n    global k_N\n    k_N = F", "set_N()"], "k_N", {}),
    (["k_N = 0\nfor i in range(F):\n    k_N = k_N + 1"], "k_N", {}),
    (["k_N = 0", "globals()['k_N'] = F"], "k_N", {}),
    (["k_N = 0", "exec('k_N = F')"], "k_N", {}),
    (["k_N = 0", "%time k_N = F"], "k_N", {}),
    (["%%capture\nk_N = F\nprint(k_N)"], "k_N", {}),
    (["F", "k_N = _"], "k_N", {}),
    (["%env K_N=F", "import os"], "int(os.environ['K_N'])", {}),
    (["import os\nos.environ['K_N'] = 'F'"], "int(os.environ.get('K_N', 0))", {}),
    (["class C_N:\n    f = 0", "C_N.f = F"], "C_N.f", {}),
    (["def h_N(): return 0", "def h_N(): return F"], "h_N()", {}),
    (["def h_N(): return h_N.f", "h_N.f = F"], "h_N()", {}),
    (["h_N = lambda f=F: f"], "h_N()", {}),
    (["import functools\n@functools.cache\ndef h_N(): return F"], "h_N()", {}),
    (["from math import sqrt as r_N", "from numpy import sqrt as r_N"], "r_N(np.array([F * F]))[0]", {}),
    (["import math\nmath.k_N = F"], "math.k_N", {}),
    (["try:\n    from absent_N import k_N\nexcept ImportError:\n    k_N = F"], "k_N", {}),
    (["if True:\n    def h_N(): return F\nelse:\n    def h_N(): return 0"], "h_N()", {}),
    (["a_N, k_N = 0, F"], "k_N", {}),
    (["print(k_N := F)"], "k_N", {}),
    (["%%writefile made_N.py\nk = F", "import made_N"], "made_N.k", {}),
    (["open('k_N.txt', 'w').write('F')"], "int(open('k_N.txt').read())", {}),
    (["np.save('data/k_N.npy', F)"], "np.load('data/k_N.npy')", {}),
    (["from mine_N import *"], "k_N", {"mine_N.py": "k_N = F"}),
    (["import mine_N", "mine_N.k = F"], "mine_N.k", {"mine_N.py": "k = 0"}),
    (["%run mine_N.py"], "k_N", {"mine_N.py": "k_N = F"}),
    (["import sys\nsys.path.append('lib')", "from deep_N import k_N"], "k_N", {"lib/deep_N.py": "k_N = F"}),
    (["import given"], "given.added * F", {"given.py": "SCALE = 1\nadded = 1\n"}),
    ([], "(F * SCALE * rows[0, 0])", {}),
    (["import asyncio\nawait asyncio.sleep(0)\nk_N = F"], "k_N", {}),
]
STYLES = [
    "def NAME(X):\n    return BODY",
    "NAME = lambda X: BODY",
    "def NAME(X, unused=rows):\n    return BODY",
    "%%time\ndef NAME(X):\n    return BODY",
    "def twice_NAME(f):\n    return lambda X: 2 * f(X)\n@twice_NAME\ndef NAME(X):\n    return (BODY) / 2",
    "def inner_NAME(X):\n    return BODY\nNAME = inner_NAME",
    "import functools\ndef inner_NAME(a, X):\n    return BODY\nNAME = functools.partial(inner_NAME, 0)",
    "class Does_NAME:\n    def __call__(self, X):\n        return BODY\nNAME = Does_NAME()",
    "def NAME(X):\n    return (BODY) - 1\nfirst_NAME = NAME\ndef NAME(X):\n    return first_NAME(X) + 1",
    "def NAME(X):\n    return (BODY) / 2\nNAME = (lambda f: lambda X: 2 * f(X))(NAME)",
    "def NAME(X):\n    return BODY\nprint(NAME(rows))\noops",
    "try:\n    def NAME(X):\n        return BODY\nexcept Exception:\n    pass",
]
SCRATCH = [
    *("1 / 0", "print(undefined)", "x = (", "%matplotlib inline", "%who", "len?", "rows;", "%timeit -n1 -r1 1"),
    *("import warnings; warnings.simplefilter('ignore')", "np.set_printoptions(precision=1)", "X = None", "i = 7"),
    *("from google.colab import drive", "%load_ext autoreload\n%autoreload 2", "raise SystemExit", "%nonsense"),
    *("%%html\n<b>hi</b>", "display(rows)", "sum = 0", "import matplotlib.pyplot as plt\nplt.plot([1]); plt.show()"),
]
AFTERWARDS = [
    *(
        "triple = triple(rows)",
        "del triple",
        "def norms(X):\n    return 0",
        "def triple(X):\n    return X",
        "np = None",
    ),
    *("total = 0", "rows *= 0", "k_1 = k_2 = k_3 = None", "def h_1(): return 9", "from math import *", "%reset -f"),
    *("from math import sqrt as r_1, sqrt as r_2", "norms = None", "np.sqrt = abs", "import os; os.chdir('data')"),
]


def untidy(release, seed):
    """A notebook and the files beside it. Most of its answers are right."""
    rng, notebook, files = random.Random(seed), Notebook.solved(release), {}
    bodies = {
        "triple": "{} * X",
        "norms": "np.sqrt((triple(X) ** 2).sum(axis=1)) / {}",
        "total": "float(rows.sum() / 3 * {})",
    }
    for number, (name, body) in enumerate(bodies.items(), 1):
        demonstrated = [([], "factor", {})] * 4 if name != "triple" else []
        cells, use, uploads = rng.choice(FACTORS + demonstrated)
        factor = "4" if rng.random() < 0.1 else "3"

        def fill(text, number=number, factor=factor):
            return text.replace("_N", f"_{number}").replace("F", factor)

        marker = f"def {name}(X)" if name != "total" else "total = float"
        for cell in cells:
            notebook = notebook.insert(fill(cell), marker)
        files |= {fill(path): fill(text) for path, text in uploads.items()}
        style = rng.choice(STYLES) if name != "total" else "NAME = BODY"
        answer = style.replace("NAME", name).replace("BODY", body.format(fill(use)))
        notebook = notebook.replace(notebook.source(marker), answer)
    for source in rng.sample(SCRATCH, rng.randint(0, 4)):
        notebook = notebook.insert(
            source, rng.choice(["import numpy as np", "shown = ", '"triple")', '"norms")', None])
        )
    for source in rng.sample(AFTERWARDS, rng.randint(0, 3)):
        notebook = notebook.insert(source, rng.choice([None, None, '"total")']))
    return notebook, files
