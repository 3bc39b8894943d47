"""Grading right answers, known mistakes and mutants as real submissions, and listing what the tests got wrong."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from eigengrade.audit.mutants import Mutant, mutants
from eigengrade.checks.calls import SEED_VARIABLE
from eigengrade.judge.judge import Judge, open_judge
from eigengrade.judge.pool import all_cores
from eigengrade.program.cells import Cell
from eigengrade.release.release import Release
from eigengrade.release.variants import Variant, with_variant
from eigengrade.results import GRADED, Result
from eigengrade.suite.test_files import Test


@dataclass
class Report:
    alternatives: int
    mistakes: int
    mutants: int
    equivalent: int = 0
    gaps: list[str] = field(default_factory=list)


def audit(release: Release, seeds: int, confined: bool) -> Report:
    manifest = release.manifest
    generated = mutants(manifest.solution, manifest.handout)
    report = Report(len(release.alternatives), len(release.mistakes), len(generated))
    with tempfile.TemporaryDirectory() as scratch:
        (archive := Path(scratch, f"{manifest.name}-autograder.zip")).write_bytes(release.autograder_zip())
        for seed in range(seeds):
            with patch.dict(os.environ, {SEED_VARIABLE: str(seed)}), open_judge(archive, confined=confined) as judge:
                gaps = _variant_gaps(judge, release)
                report.gaps += [f"With seed {seed}: {gap}" if seed else gap for gap in gaps if gap not in report.gaps]
                if not seed:
                    _judge_mutants(judge, generated, release.source.settings.equivalent, report)
    return report


def _variant_gaps(judge: Judge, release: Release) -> Iterator[str]:
    variants = [*release.alternatives, *release.mistakes]
    solution = judge.autograder.manifest.solution
    results = _grade(
        judge, (with_variant(solution, variant, _test_of(judge, variant).spec.cells) for variant in variants)
    )
    for index, (variant, result) in enumerate(zip(variants, results, strict=True)):
        if result.status != GRADED:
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
            yield from _mistake_gaps(variant, _test_of(judge, variant).name, result)


def _test_of(judge: Judge, variant: Variant) -> Test:
    return next(test for test in judge.autograder.tests if variant.answer in test.spec.own)


def _mistake_gaps(mistake: Variant, own: str, result: Result) -> Iterator[str]:
    for question in result.questions:
        lost = question.lost_marks
        if question.name != own:
            if lost:
                yield f"The mistake {mistake.name} also loses marks in {question.name}."
        elif not lost:
            yield f"The mistake {mistake.name} gets full marks. Add a case with points that catches it."
        elif all(case.passed for case in question.cases if not case.hidden):
            yield f"The mistake {mistake.name} passes every public case, so it gets no hint. Add a public case."
        elif question.hint != mistake.hint:
            got = f"the hint of '{question.mistake}'" if question.hint else "no hint"
            yield f"The mistake {mistake.name} gets {got}. Add a public case on which it differs from the others."


def _judge_mutants(judge: Judge, generated: list[Mutant], equivalent: dict[str, str], report: Report) -> None:
    survivors = set()
    for mutant, result in zip(generated, _grade(judge, (mutant.cells for mutant in generated)), strict=True):
        if result.status != GRADED:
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
