"""Grading the solution, the blank handout and the known mistakes before anything is released."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from eigengrade.checks.diagnosis import Symptoms, telling
from eigengrade.files import write_tree
from eigengrade.intake.work import Work
from eigengrade.judge.examination import CaseFault
from eigengrade.judge.grader import Grader, open_grader
from eigengrade.judge.pool import all_cores, in_forks
from eigengrade.judge.scoring import public_symptoms
from eigengrade.release.contents import Contents
from eigengrade.release.variants import Variant, with_variant
from eigengrade.suite.manifest import MANIFEST


def grading_files(contents: Contents) -> dict[str, bytes]:
    """The autograder zip, without what only Gradescope needs."""
    contents.manifest.public_files = sorted({*contents.public, *contents.data})
    files = {**contents.public, **contents.data, **contents.private}
    return {
        MANIFEST: msgspec.json.encode(contents.manifest),
        "otter_config.json": msgspec.json.encode(contents.otter_config, order="sorted"),
        **{f"tests/{name}": content for name, content in contents.views.tests.items()},
        **{f"files/{name}": content for name, content in files.items()},
    }


def verify(contents: Contents, mistakes: list[Variant], confined: bool) -> None:
    """Also settles which questions need inside tests, and records how each mistake behaves."""
    specs, first_failures = contents.manifest.questions, dict[str, tuple[int, str]]()
    while True:
        with _grader(contents, confined) as grader:
            if not (failures := _solution_failures(grader)):
                _check_blank(contents, grader)
                return _record_mistakes(contents, grader, mistakes)
        first_failures = failures | first_failures
        if not (outside := [question for question in failures if specs[question].mode != "inside"]):
            question = next(iter(failures))
            index, message = first_failures[question]
            cell = contents.master.cases(question)[index].number
            problem = f"the solution fails this test. Correct the solution or the test.\n{message}"
            raise contents.master.error(problem, question, cell)
        for question in outside:
            specs[question].mode = "inside"


@contextmanager
def _grader(contents: Contents, confined: bool) -> Iterator[Grader]:
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch), grading_files(contents))
        with open_grader(Path(scratch), confined=confined) as grader:
            yield grader


def _solution_failures(grader: Grader) -> dict[str, tuple[int, str]]:
    """The first failed case of each question."""
    try:
        result = grader.examine(grader.autograder.solution)
    except CaseFault as fault:
        return {fault.question: (fault.index, fault.cause)}
    return {
        question.name: (index, "\n".join([case.message, *result.notes]))
        for question in result.questions
        for index, case in reversed(list(enumerate(question.cases)))
        if not case.passed
    }


def _check_blank(contents: Contents, grader: Grader) -> None:
    for question in grader.examine(Work("the handout", contents.manifest.handout, {})).questions:
        if question.score > 0:
            index = next(i for i, case in enumerate(question.cases) if case.passed and case.points)
            error = contents.master.error(
                f"the blank handout passes this test, and scores {question.score:g} on the question. "
                "Mark the solution with `# SOLUTION`, make the test stricter, or give it no points.",
                question.name,
                contents.master.cases(question.name)[index].number,
            )
            contents.object_to(error)


def _record_mistakes(contents: Contents, grader: Grader, mistakes: list[Variant]) -> None:
    def symptoms(mistake: Variant) -> Symptoms:
        work = Work(mistake.name, with_variant(contents.manifest.solution, mistake), contents.own)
        with grader.examination(work) as examination:
            examination.run_public()
            return public_symptoms(grader.autograder.test_of(mistake.answer), examination)

    found = dict(in_forks(symptoms, zip(mistakes, mistakes, strict=True), all_cores(), grader.autograder.state))
    for mistake in mistakes:
        others = [
            found[other] or [] for other in mistakes if other.answer == mistake.answer and other.hint != mistake.hint
        ]
        if any(own := found[mistake] or []):
            spec = contents.manifest.questions[grader.autograder.test_of(mistake.answer).check_name]
            spec.mistakes.append({"name": mistake.label, "hint": mistake.hint, "symptoms": telling(own, others)})
