"""Machines other than this one: what can be checked of them from here."""

import time

import pytest
from eigengrade.checks.versions import GRADERS_PYTHON
from eigengrade.cli import unsupported
from eigengrade.judge.pool import in_forks
from eigengrade.release.gradescope import container_files
from eigengrade.supervisor.limits import WALL_CLOCK_FACTOR, Budget, OutOfTime
from eigengrade.supervisor.process import waited
from support import REPO


def test_windows_and_too_new_a_python_are_told_the_way_forward():
    assert "WSL 2" in unsupported("win32", (3, 14)) and "Python 3.14" in unsupported("linux", (3, 15))
    assert unsupported("darwin", (3, 14)) == unsupported("linux", (3, 14)) == ""


def test_everything_names_the_same_python():
    assert (REPO / ".python-version").read_text().split() == [GRADERS_PYTHON]
    assert f"FROM python:{GRADERS_PYTHON}-" in (REPO / "Dockerfile").read_text()
    assert f"\nPYTHON={GRADERS_PYTHON}\n" in container_files([])["setup.sh"].decode()


@pytest.mark.parametrize("asleep", [False, True])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_a_limit_is_reached_whatever_the_system_reports(share, asleep):
    budget, tick = Budget(1), 0.05
    with pytest.raises(OutOfTime):
        for _ in range(int(WALL_CLOCK_FACTOR / tick) + 2):
            budget.spend(share * tick, waited(tick, share * tick, asleep))
            budget.check()


def test_waiting_for_a_core_is_free():
    assert waited(1, 0.1, asleep=False) == 0


def test_a_judge_that_hangs_is_ended_and_the_rest_are_graded():
    def work(seconds):
        time.sleep(seconds)
        return "done"

    assert dict(in_forks(work, [("stuck", 600), ("next", 0)], 1, lambda: None, seconds=0)) == {
        "stuck": None,
        "next": "done",
    }
