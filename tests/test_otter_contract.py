"""What `otter_adapter/` assumes of Otter, held to the installed one."""

import inspect
import re

import otter
import pytest
from eigengrade.otter_adapter import REQUIREMENT, VERSION, grading
from eigengrade.otter_adapter.stand_in import modules_in_grading_mode
from otter_courses import HAND_WRITTEN
from support import REPO, write


def test_one_version_is_pinned_everywhere():
    assert otter.__version__ == VERSION
    for path in ("pyproject.toml", "autograder/eigengrade/release/gradescope/pins.txt"):
        assert REQUIREMENT in (REPO / path).read_text()


def test_only_the_adapter_imports_otters_insides():
    package = REPO / "autograder/eigengrade"
    sources = {path.relative_to(package).as_posix(): path.read_text() for path in package.rglob("*.py")}
    users = {name for name, text in sources.items() if re.search(r"^\s*(from|import) otter\b", text, re.MULTILINE)}
    assert users == {"otter_adapter/assign.py", "checks/feedback.py"}  # which students get without the adapter


def test_the_stand_in_has_all_that_a_notebook_can_call():
    stand_in = modules_in_grading_mode(print)["otter"].Notebook
    methods = {name for name, _ in inspect.getmembers(otter.Notebook, inspect.isfunction) if name[0] != "_"}
    assert methods <= set(dir(stand_in)) and hasattr(otter.Notebook, "_grading_mode")


@pytest.mark.parametrize("name", ["q1", "q2"])
@pytest.mark.parametrize("answer", ["right.py", "wrong.py", "blank.py"])
def test_our_score_of_otters_verdicts_is_otters_score(tmp_path, name, answer):
    path = write(tmp_path, HAND_WRITTEN) / f"tests/{name}.py"
    exec(HAND_WRITTEN[answer], names := {})
    (theirs := otter.test_files.create_test_file(str(path), None)).run(names)
    assert (
        grading.score(grading.load_test_file(path), [case.passed for case in theirs.test_case_results]) == theirs.score
    )


def test_scaling_and_thresholds():
    assert [grading.total(3, 4, *rule) for rule in [(None, None), (10, None), (10, 0.7), (10, 0.8)]] == [3, 7.5, 10, 0]
