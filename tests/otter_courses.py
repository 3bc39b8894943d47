"""Ordinary Otter masters, with nothing of eigengrade's in them, and the edits that make a wrong submission of each."""

from support import master, question

HIDDEN = '""" # BEGIN TEST CONFIG\nhidden: true\npoints: {}\n""" # END TEST CONFIG\n'

DOCTESTS = master(
    """--- ASSIGNMENT CONFIG
name: doctests
files: [data]
check_all_cell: true
python_version: 3.8
solutions_pdf: true
generate: {seed: 42, show_hidden: true}
--- code
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
%matplotlib inline
cities = pd.read_csv("data/cities.csv")
"""
    + question(
        "q1", "answer = 6 * 7 # SOLUTION", "answer > 0\n=> True", "# HIDDEN\nanswer\n=> 42", settings="points: 3"
    )
    + question("q2", "answer = 'text' # SOLUTION", "print(answer)\n=> text", HIDDEN.format(2) + "len(answer)\n=> 4")
    + question(
        "q3",
        "%%time\nlarge = cities[cities['people'] > 5] # SOLUTION",
        "large.shape\n=> (2, 2)",
        "# HIDDEN\nfor name in large['city']:\n    print(name)\n=> b\n=> c",
        settings="all_or_nothing: true\npoints: 4",
    )
    + question(
        "q4",
        "class Stack:\n    def __init__(self):\n        self.items = []\n    def push(self, item):\n"
        "        self.items.append(item) # SOLUTION\nstack = Stack()",
        "stack.push(1)\nstack.items\n=> [1]",
        "# HIDDEN\nstack.push(2)\nstack.items\n=> [1, 2]",
        "# HIDDEN\nimport inspect\n'append' in inspect.getsource(Stack.push)\n=> True",
    )
    + question(
        "q5", "draw = np.random.randint(100) # SOLUTION", "# HIDDEN\nint(draw)\n=> 51", settings="check_cell: false"
    )
    + question("q8", "%%capture said\nprint('hi') # SOLUTION", "said.stdout\n=> 'hi\\n'")
    + "--- code\n%%writefile written.py\nFIVE = 5\n--- code\nimport written\n"
    + "--- code\nplt.plot([1, 2]);\n%time timed = written.FIVE\n"
    + question("q6", "plt.plot([3, timed]) # SOLUTION\nax = plt.gca()", "len(ax.lines)\n=> 1", "# HIDDEN\ntimed\n=> 5")
    + "--- BEGIN QUESTION\nname: q7\nmanual: true\npoints: 2\n--- md\nWhy is it so?\n"
    "--- BEGIN SOLUTION\n--- md\nBecause of the reasons that only staff know.\n--- END SOLUTION\n--- END QUESTION\n"
    "--- code\nanswer = None"
)

FUNCTIONS = master(
    """--- ASSIGNMENT CONFIG
name: functions
files: [helpers.py]
autograder_files: [secret.txt, helpers.py]
tests: {ok_format: false}
seed: {variable: rng_seed, autograder_value: 7, student_value: 1}
generate: {points_possible: 20}
--- code
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from helpers import double
rng_seed = 7
"""
    + question(
        "square",
        "def square(x):\n    # BEGIN SOLUTION\n    if x < 0:\n        raise ValueError(x)\n"
        "    return x * x\n    # END SOLUTION",
        "def test(square, np):\n    assert np.isclose(square(3), 9)\ntest(square, np)",
        "# HIDDEN\ndef test_raises(square):\n    try:\n"
        "        square(-1)\n    except ValueError:\n        return\n    assert 0",
        "# HIDDEN\ndef test_file(square):\n    assert square(int(open('secret.txt').read())) == 144",
    )
    + question(
        "table",
        "table = pd.DataFrame({'x': [1, 2, 3]}).assign(y=lambda t: double(t.x)) # SOLUTION",
        "def test(table):\n    assert list(table.columns) == ['x', 'y']",
        "# HIDDEN\ndef test_sum(table):\n    assert table.y.sum() == 12",
    )
    + question(
        "model",
        "model = LinearRegression().fit(table[['x']], table.y) # SOLUTION",
        "# HIDDEN\ndef test(model):\n    assert round(model.coef_[0], 6) == int(open('secret.txt').read()) / 6",
    )
    + question(
        "twice",
        "def twice(f, x):\n    return f(f(x)) # SOLUTION",
        "def test(twice):\n    assert twice(lambda x: x + 1, 0) == 2",
        "# HIDDEN\ndef test_env(env):\n    assert env['twice'](abs, -2) == 2",
        settings="points: 3",
    )
    + question(
        "noise",
        "noise = np.random.default_rng(rng_seed).integers(1000) # SOLUTION",
        "# HIDDEN\ndef test(noise, np):\n    assert noise == np.random.default_rng(7).integers(1000)",
    )
    + question("formula", "formula = '2 + 2' # SOLUTION", "def test(formula):\n    assert eval(formula) == 4")
    + "--- code\ntable = None"
)

THRESHOLD = master(
    "--- ASSIGNMENT CONFIG\ntests: {files: true}\nexport_cell: false\n"
    "generate: {score_threshold: 0.5, points_possible: 3, show_all_public: true}\n"
    + question("a", "a = 1 # SOLUTION", "a\n=> 1")
    + question("b", "b = [2] # SOLUTION", "b\n=> [2]", "b[0]\n=> 2", settings="points: [1, 3]")
)

# For each: its files, and the replacements in the solution that make the wrong submission.
COURSES = {
    "doctests": (
        {"doctests.ipynb": DOCTESTS, "data/cities.csv": "city,people\na,1\nb,7\nc,9\n"},
        {
            "6 * 7": "6 * 8",
            "> 5]": "> 5].iloc[::-1]",
            "append(item)": "insert(0, item)",
            "plt.plot([3, timed])": "pass",
        },
    ),
    "functions": (
        {"functions.ipynb": FUNCTIONS, "helpers.py": "def double(x):\n    return 2 * x\n", "secret.txt": "12"},
        {"raise ValueError(x)": "pass", "double(t.x)": "t.x", "f(f(x))": "f(x)"},
    ),
    "threshold": ({"threshold.ipynb": THRESHOLD}, {"[2]": "(2,)"}),
}

# Written by hand, for `otter generate`.
HAND_WRITTEN = {
    "tests/q1.py": '''OK_FORMAT = True
test = {"name": "q1", "points": 4, "suites": [{"type": "doctest", "cases": [
    {"code": """
        >>> half(4)  # doctest: +ELLIPSIS
        2...
        """, "hidden": False, "failure_message": "Halve it."},
    {"code": """
        >>> half("x")  # SECRET_DOCTEST
        Traceback (most recent call last):
        TypeError: not a number
        """},
]}]}
''',
    "tests/q2.py": """from otter.test_files import test_case
OK_FORMAT = False
name = "q2"
LARGE = 10**6
def near(a, b):
    return abs(a - b) < 1e-9
@test_case(points=1)
def test_public(half):
    assert near(half(1), 0.5)
@test_case(points=2, hidden=True)
def test_hidden(half):
    assert near(half(LARGE), 500_000), "SECRET_CASE"
""",
    "right.py": "def half(x):\n    if isinstance(x, str):\n        raise TypeError('not a number')\n    return x / 2\n",
    "wrong.py": "def half(x):\n    return x / 2 if x < 9 else 0\n",
    "blank.py": "def half(x):\n    ...\n",
}
