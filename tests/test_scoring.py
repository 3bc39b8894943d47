"""Findings to a result, with nothing run."""

import pytest
from eigengrade.checks.failures import Failure
from eigengrade.judge.findings import Finding, Findings
from eigengrade.judge.judge import open_judge
from eigengrade.judge.scoring import score
from eigengrade.report.gradescope import results_json
from support import visible

WRONG = Failure("It is wrong.", "wrong")


@pytest.fixture(scope="module")
def autograder(small_zip):
    with open_judge(small_zip) as judge:
        yield judge.autograder


def scored(autograder, failing=lambda case: False, **about_the_last):
    first, last = autograder.tests
    findings = {
        first.name: Finding(dict.fromkeys(range(len(first.cases)))),
        last.name: Finding(
            {i: WRONG if failing(case) else None for i, case in enumerate(last.cases)}, **about_the_last
        ),
    }
    return score(autograder, autograder.solution, Findings(findings, [], []))


def test_scoring_is_pure(autograder):
    right = scored(autograder)
    assert (right.total, scored(autograder, lambda case: True).total) == (5, 3)
    assert scored(autograder) == right


def test_a_denial_holds_only_marks_that_were_lost(autograder):
    assert scored(autograder, lambda case: not case.points, denied="no network").status == "graded"
    assert scored(autograder, lambda case: True, denied="no network", is_blank=True).status == "graded"
    held = scored(autograder, lambda case: case.hidden, denied="no network")
    assert (held.status, held.total) == ("held", 3)
    assert "no network" not in visible(results_json(held, autograder.outline))  # a hidden case found it


def test_a_limit_is_listed_only_beside_lost_marks(autograder):
    assert not scored(autograder, stopped=True).stopped
    assert scored(autograder, lambda case: True, stopped=True).stopped


def test_borrowing_earns_marks_and_changes_nothing_that_is_public(autograder):
    borrowed = dict.fromkeys(range(len(autograder.tests[1].cases)), ["moving_average"])
    plain, carried = (scored(autograder, lambda case: True, borrowed=b) for b in ({}, borrowed))
    assert (plain.total, carried.total) == (3, 5)
    assert visible(results_json(plain, autograder.outline)) == visible(results_json(carried, autograder.outline))
