"""Each fast path gives what the plain path gives, on generated untidy notebooks."""

import pytest
from clutter import FILES, HIDDEN, KINDS, assignment, untidy
from eigengrade.intake.work import find_work
from eigengrade.judge.judge import open_judge
from eigengrade.judge.scoring import score
from eigengrade.report.gradescope import results_json
from eigengrade.supervisor.sandboxes import Sandboxes
from support import Notebook, built, grade, master, question, visible


@pytest.fixture(scope="module", params=KINDS)
def course(request, tmp_path_factory):
    release, archive = built(tmp_path_factory.mktemp(request.param), assignment(request.param), **FILES)
    with open_judge(archive) as judge:
        yield release, judge


def examined(judge, notebook, files=(), **how):
    upload = {"hw.ipynb": bytes(notebook), **{name: files[name].encode() for name in files}}
    work = find_work(upload, judge.autograder.wanted)
    return score(judge.autograder, work, judge.examine(work, **how))


def test_shortcuts_take_no_marks_and_one_run_equals_two(course, monkeypatch):
    release, judge = course
    for seed in range(1000, 1012):
        notebook, files = untidy(release, seed)
        plain, fast = examined(judge, notebook, files, shortcuts=False), examined(judge, notebook, files)
        assert all(a.score >= b.score for a, b in zip(fast.questions, plain.questions, strict=True)), seed
        with monkeypatch.context() as patch:
            patch.setattr(judge, "answers_students", True)
            assert examined(judge, notebook, files) == fast, seed


def test_a_right_notebook_runs_whole_only_once(course, monkeypatch):
    release, judge = course
    runs, start = [], Sandboxes.start
    monkeypatch.setattr(Sandboxes, "start", lambda self, setup: runs.append(setup.script.whole) or start(self, setup))
    assert not any(question.lost_marks for question in examined(judge, Notebook.solved(release)).questions)
    assert sum(runs) == 1


def test_what_a_hidden_case_passes_in_never_reaches_public_feedback(tmp_path):
    release, archive = built(
        tmp_path,
        master(
            question(
                "double",
                "def double(x):\n    return 2 * x # SOLUTION",
                "double(1)\n=> 2",
                f"{HIDDEN}double(8642)\n=> 17284",
            )
            + question("last", "last = 1 # SOLUTION", "last\n=> 1")
        ),
    )
    keeps = Notebook.solved(release).replace("return 2 * x", "seen.append(x)\n    return 2 * x")
    keeps = keeps.insert("seen = []", "def double")
    with open_judge(archive) as judge:
        for tells in (keeps.replace("last = 1", "last = seen"), keeps.insert("raise ValueError(seen)")):
            shown = visible(results_json(grade(judge, tells), judge.autograder.outline))
            assert "[1" in shown and "8642" not in shown
