"""Grading right answers, known mistakes and mutants as real submissions, and listing what the tests got wrong."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from unittest.mock import patch

from eigengrade.audit.mutants import Mutant, mutants
from eigengrade.checks.calls import SEED_VARIABLE
from eigengrade.judge.judge import Judge
from eigengrade.judge.pool import all_cores
from eigengrade.program.cells import Cell
from eigengrade.release.proofs import judge_of
from eigengrade.release.release import Release
from eigengrade.release.variants import Variant, with_variant
from eigengrade.results import Result


@dataclass
class Report:
    alternatives: int
    mistakes: int
    mutants: int
    equivalent: int = 0
    gaps: list[str] = field(default_factory=list)


def audit(release: Release, seeds: int, confined: bool) -> Report:
    manifest = release.manifest
    generated = mutants(
        manifest.solution, manifest.handout, {p for spec in manifest.questions.values() for p in spec.cells}
    )
    report = Report(len(release.alternatives), len(release.mistakes), len(generated))
    with judge_of(release, confined) as judge:
        for seed in range(seeds):
            judge.autograder.forget_modules()  # with what they have cached from the last seed
            with patch.dict(os.environ, {SEED_VARIABLE: str(seed)}):
                gaps = [gap for gap in _variant_gaps(judge, release) if gap not in report.gaps]
                report.gaps += [f"With seed {seed}: {gap}" if seed else gap for gap in gaps]
                if not seed:
                    _judge_mutants(judge, generated, _equivalent(release, generated), report)
    return report


def _variant_gaps(judge: Judge, release: Release) -> Iterator[str]:
    variants = [*release.alternatives, *release.mistakes]
    solution = judge.autograder.manifest.solution
    results = _grade(
        judge,
        (with_variant(solution, variant, judge.autograder.test_of(variant.answer).spec.cells) for variant in variants),
    )
    for index, (variant, result) in enumerate(zip(variants, results, strict=True)):
        if result.total is None:
            yield f"{variant.name} was not graded: {result.detail or result.summary}"
        elif index < len(release.alternatives):
            failed = [
                f"{q.name}, {case.name}: {case.message}"
                for q in result.questions
                for case in q.cases
                if not case.passed
            ]
            if failed:
                yield f"The right answer {variant.name} fails {failed[0]}"
        else:
            yield from _mistake_gaps(variant, judge.autograder.test_of(variant.answer).name, result)


def _mistake_gaps(mistake: Variant, own: str, result: Result) -> Iterator[str]:
    for question in result.questions:
        lost = question.lost_marks
        if question.name != own:
            if lost:
                yield f"The mistake {mistake.name} also loses marks in {question.name}."
        elif not lost:
            yield f"The mistake {mistake.name} gets full marks. Add a case with points that catches it."
        elif mistake.hint and question.hint != mistake.hint:
            got = f"the hint of '{question.mistake}'" if question.mistake else "no hint of its own"
            yield f"The mistake {mistake.name} gets {got}. Add a case on which it differs from the others."


def _equivalent(release: Release, generated: list[Mutant]) -> dict[str, str]:
    """Not those of other questions, when one is audited alone."""
    listed = release.source.settings.equivalent
    is_whole = len(release.manifest.questions) == len(release.source.views.tests)
    return listed if is_whole else {mutant.name: listed[mutant.name] for mutant in generated if mutant.name in listed}


def _judge_mutants(judge: Judge, generated: list[Mutant], equivalent: dict[str, str], report: Report) -> None:
    survivors = set()
    for mutant, result in zip(generated, _grade(judge, (mutant.cells for mutant in generated)), strict=True):
        if result.total is None:
            report.gaps.append(f"The mutant {mutant.name} was not graded: {result.detail or result.summary}")
        elif not any(question.lost_marks for question in result.questions):
            survivors.add(mutant.name)
            if mutant.name not in equivalent:
                report.gaps.append(
                    f"This mutant gets full marks:\n{mutant.diff}\nAdd a case that catches it or, if it is right, "
                    f'add to [equivalent] in assignment.toml:\n{json.dumps(mutant.name)} = "why"'
                )
    report.equivalent = len(survivors & equivalent.keys())
    stale = sorted(equivalent.keys() - survivors)
    report.gaps += [f"[equivalent] lists '{name}', which is not a surviving mutant. Remove it." for name in stale]


def _grade(judge: Judge, notebooks: Iterable[Iterable[Cell]]) -> list[Result]:
    own = judge.autograder.manifest.solution_files
    uploads = ((index, {**own, "audit.ipynb": _notebook(cells)}) for index, cells in enumerate(notebooks))
    return [result for _, result in sorted(judge.grade_all(uploads, all_cores()), key=lambda pair: pair[0])]


def _notebook(cells: Iterable[Cell]) -> bytes:
    nodes = [
        {
            "cell_type": "code" if c.is_code else "markdown",
            "source": c.source,
            "metadata": {"otter": {"tests": c.checks}},
        }
        for c in cells
    ]
    return json.dumps({"cells": nodes}).encode()
