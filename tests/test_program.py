"""Reading a notebook: what the short run holds, and when its failures stand."""

import pytest
from eigengrade.program.cells import Cell, names_script, statements
from eigengrade.program.dependencies import needed_for
from eigengrade.program.program import Program
from eigengrade.program.scripts import cut_short, whole_script
from eigengrade.program.short_run import are_constants, is_self_contained, short_statements

ANSWER = "def f(x):\n    return np.sum(x) * k + helper()"
TIDY = ["import numpy as np", "k = 2", "def helper(): return 1", ANSWER]


def cells(*sources):
    return [Cell(f"cell {number}", source) for number, source in enumerate(sources, 1)]


def test_the_short_run_holds_only_what_the_answer_needs():
    program = Program(cells("import pandas", "big = load()", *TIDY, "print(f(big))", "def unused(): 1"))
    assert [statement.source for statement in short_statements(program, ["f"])] == TIDY


@pytest.mark.parametrize(
    "scratch", ["print(f([1]))", "x = 3", "import numpy as np", "k = 2", "y = k + 1", "1 / 0", "np.linalg.inv([[k]])"]
)
def test_scratch_work_leaves_an_answer_self_contained(scratch):
    assert is_self_contained(Program(cells(*TIDY, scratch)), ["f"])


@pytest.mark.parametrize(
    "clutter",
    [
        *("k = 3", "k += 1", "for k in [1]: pass", "del k", "def f(x): return 0", "f = f([1])", "helper = print"),
        *(
            "import cupy as np",
            "np.sum = max",
            "np.seterr(all='raise')",
            "np.random.seed(1)",
            *("old = np.seterr(all='raise')", "_ = np.random.seed(1)", "print(np.seterr(all='raise'))"),
            "import warnings\nwarnings.simplefilter('error')",
            "np.errstate(all='raise').__enter__()",
            "np.__dict__.update(sum=max)",
            "from numpy import seterr as strict\nstrict('raise')",
            "from math import *",
            "%run other.py",
        ),
        *("exec('k = 3')", "globals()['k'] = 3", "%time k = 3", "def change():\n    global k\n    k = 3"),
    ],
)
def test_whatever_may_change_an_answer_calls_for_a_whole_run(clutter):
    assert not is_self_contained(Program(cells(*TIDY, clutter)), ["f"])


def test_numpys_settings_reach_an_answer_through_another_library():
    notebook = cells("from scipy.stats import norm", "def f(): return norm.rvs()")
    assert is_self_contained(Program(notebook), ["f"])
    assert not is_self_contained(Program([*notebook, Cell("cell 3", "import numpy; numpy.random.seed(1)")]), ["f"])


def test_an_answer_that_uses_the_students_own_module_is_not_self_contained():
    assert not is_self_contained(Program(cells(*TIDY), modules={"numpy"}), ["f"])


def test_a_syntax_error_spoils_only_its_statement():
    found = statements(cells("a = 1\ndef f(x)\n    return x\nb = 2"))
    assert [(s.kind, s.line) for s in found] == [("action", 1), ("broken", 2), ("action", 4)]


def test_dependencies_follow_changes_in_place():
    found = statements(cells("a = []", "a.append(b)", "print(a)", "b = 1", "c = 2"))
    assert [s.source for s in needed_for(["a"], found, every_use=False)] == ["a = []", "a.append(b)", "b = 1"]


def test_only_a_cell_that_lost_something_is_cut_short():
    notebook = cells("oops\nx = 1", "x = oops\nprint(x)", "x = 1\noops")
    assert cut_short(notebook, {"cell 1": 1, "cell 2": 1, "cell 3": 2}) == ["cell 1"]


def test_seeding_leaves_a_cell_magic_alone():
    script = whole_script(cells("a = 1", "%%time\nb = 2"), seeding="seed()")
    assert [step.source for step in script.steps] == ["seed()", "a = 1", "%%time\nb = 2"]


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["a = 'b'", "grader.check('q')"], True),
        (["grader.check('q')", "a = 'b'"], False),
        (["a = 'b'", "a = 'c'", "grader.check('q')"], False),
        (["a = ['b']", "a.append('c')", "grader.check('q')"], False),
        (["a = pick()", "grader.check('q')"], False),
        (["grader.check('q')"], False),
    ],
)
def test_only_a_settled_literal_is_read_without_a_whole_run(sources, expected):
    assert are_constants(Program(cells(*sources)), ["a"], "q") == expected


def test_state_that_a_helper_fills_calls_for_a_whole_run():
    notebook = cells("table = {}", "def learn(k): table[k] = 1", "def f(k): return table.get(k) or learn(k)")
    assert is_self_contained(Program(notebook), ["f"])
    assert not is_self_contained(Program([*notebook, Cell("cell 4", "learn('a')")]), ["f"])


def test_a_script_is_named_only_by_its_whole_name():
    notebook = cells("import lightning.pytorch", "# see my_tools.py")
    assert [names_script(notebook, name) for name in ("lightning", "tools", "my_tools")] == [False, False, True]


def test_a_comprehension_binds_only_what_it_assigns():
    [found] = statements(cells("a = {k: [(last := v * f) for v in k] for k in {j for j in b}}"))
    assert found.binds == {"a", "last"} and {"b", "f"} <= found.reads and not found.reads & {"j", "k", "v"}
