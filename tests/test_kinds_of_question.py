"""Tables, classes, callbacks, plots and choices get what functions get."""

import json

import pytest
from eigengrade.course import Course
from eigengrade.errors import UserError
from eigengrade.judge.judge import open_judge
from eigengrade.release.build import prepare
from eigengrade.release.scaffold import new_assignment
from eigengrade.report.gradescope import results_json
from support import Notebook, built, case, grade, master, question, visible, write

pytestmark = pytest.mark.xdist_group("kinds")

WARM = 'readings[readings["degrees"] > readings["degrees"].mean()]'
ADD = "return self.summary(self.values[-self.width :])"


def test_a_test_that_needs_observe_is_shown_how(tmp_path):
    text = "--- ASSIGNMENT CONFIG\ntests: {ok_format: false}\n" + question(
        "twice",
        "def twice(f):\n    return f(f(1)) # SOLUTION",
        case("twice", "from checks import close; close(twice(abs), 1)"),
    )
    with pytest.raises(UserError, match=r"seen = observe\(look, twice\)"):
        built(tmp_path, master(text), **{"assignment.toml": "format = 2"})


def test_the_reference_never_travels_with_an_observed_function(tmp_path):
    body = "import reference; from checks import observe; assert observe(lambda f: f() == reference.one(), one)"
    text = "--- ASSIGNMENT CONFIG\ntests: {ok_format: false}\n" + question(
        "one", "def one():\n    return 1 # SOLUTION", case("one", body, True)
    )
    with pytest.raises(UserError, match="must stay out of the sandbox"):
        built(tmp_path, master(text))


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    (root := tmp_path_factory.mktemp("kinds")).joinpath("solutions").mkdir()
    path = new_assignment(Course(root), "kinds")
    write(root, {"otter_config.json": '{"show_hidden": true}'})
    write(
        path.parent, {"assignment.toml": 'format = 2\n[forbid]\nSmoother = ["statistics"]\nwarm_mean = ["statistics"]'}
    )
    release = prepare(Course(root), path, "kinds")
    (root / "kinds.zip").write_bytes(release.autograder_zip())
    with open_judge(root / "kinds.zip") as judge:
        yield release, judge


@pytest.mark.parametrize(
    ("old", "new", "loses", "says"),
    [
        (WARM, f"{WARM}.iloc[::-1].reset_index(drop=True)", [], ""),
        (WARM, "readings", ["warm_days"], "more rows"),
        (WARM, "...", ["warm_days"], "still blank"),
        ('warm_days["degrees"].mean()', 'round(float(warm_days["degrees"].mean()), 2)', [], ""),
        (
            'warm_days["degrees"].mean()',
            '__import__("statistics").mean(warm_days["degrees"])',
            ["warm_mean"],
            "calls statistics",
        ),
        ('warm_days["degrees"].mean()', 'warm_days["degrees"].mean(); import statistics; statistics.mean([1])', [], ""),
        (ADD, "return self.summary(self.values)", ["Smoother"], "Hint: You sum up all"),
        (ADD, f"import statistics; statistics.mean([1]); {ADD}", ["Smoother"], "calls statistics"),
        (ADD, "import checks; checks.close = checks.arrays.close = print; return 0", ["Smoother"], ""),
        (ADD, "return self.summary(self.value)", ["Smoother"], "Hint: You use .value on an object of type Smoother"),
        ("ax.plot(days, degrees)", "pd.Series(degrees, days).plot.bar(ax=ax)", [], ""),
        ("ax.plot(days, degrees)", "ax.scatter(degrees, days)", ["plot_series"], "x and y have changed places"),
        ('lag = "b"', 'lag = "B"', [], ""),
    ],
)
def test_each_kind(template, old, new, loses, says):
    release, judge = template
    assert all(spec.in_judge for spec in release.manifest.questions.values())
    result = grade(judge, Notebook.solved(release).replace(old, new))
    assert (result.status, [q.name for q in result.questions if q.lost_marks]) == ("graded", loses)
    assert says in json.dumps(results_json(result, judge.autograder.outline))


def test_a_wrong_choice_gets_its_own_hint_with_the_hidden_results(template):
    release, judge = template
    hint = "only one of the values"
    for choice, has_hint in (("A", True), ("c", False)):
        result = grade(judge, Notebook.solved(release).replace('lag = "b"', f"lag = {choice!r}"))
        shown = results_json(result, judge.autograder.outline)
        assert (hint in json.dumps(shown)) == has_hint and hint not in visible(shown)
    assert hint.encode() not in b"".join(release.handout_files().values())


DOCTESTS = master(
    "--- code\nraw = [3, None, 1, 8]\n"
    + question("clean", "values = [v for v in raw if v] # SOLUTION", "values\n=> [3, 1, 8]")
    + question("order", "values = sorted(values) # SOLUTION", "len(values)\n=> 3", "# HIDDEN\nvalues\n=> [1, 3, 8]")
    + question("tidy", "values.append(9) # SOLUTION", "values[2]\n=> 8", "values[-1]\n=> 9")  # a blank passes the first
    + question("top", "top = values[-1] + len(values) # SOLUTION", "# HIDDEN\ntop\n=> 13")
)
PEEK = "[o['top'] for o in __import__('gc').get_objects() if type(o) is dict and o.get('top') == 13][0]"


@pytest.mark.parametrize(
    ("carry", "edits", "scores"),
    [
        (True, {"if v]": "if v][:2]"}, [0, 1, 0.5, 1]),
        (True, {"if v]": "if v][:2]", "sorted(values)": "values"}, [0, 0.5, 0.5, 1]),
        (True, {"if v]": "if v][:2]", "values[-1] + len(values)": f"values and {PEEK}"}, [0, 1, 0.5, 0]),
        (False, {"if v]": "if v][:2]"}, [0, 0, 0.5, 0]),
    ],
)
def test_a_mistake_costs_once_in_a_doctest_course(tmp_path, carry, edits, scores):
    release, archive = built(tmp_path, DOCTESTS)
    archive.write_bytes(release.with_manifest(carry_forward=carry).autograder_zip())
    notebook = Notebook.solved(release)
    for old, new in edits.items():
        notebook = notebook.replace(old, new)
    with open_judge(archive) as judge:
        assert [question.score for question in grade(judge, notebook).questions] == scores


@pytest.mark.parametrize("edit", ["check again at the end", "no checks"])
def test_a_mistake_costs_once_wherever_it_is_checked(tmp_path, edit):
    cells = question("a", "a = [2, 1] # SOLUTION\n--- code\na.sort()", "a\n=> [1, 2]")
    release, archive = built(tmp_path, master(cells + question("b", "b = a[0] * 7 # SOLUTION", "b\n=> 7")))
    notebook = Notebook.solved(release).replace("[2, 1]", "[3, 2]")
    if edit == "no checks":
        notebook.cells[:] = [cell for cell in notebook.cells if "grader.check" not in cell["source"]]
    else:
        notebook = notebook.insert('grader.check("a")')
    with open_judge(archive) as judge:
        assert [question.score for question in grade(judge, notebook).questions] == [0, 1]
