"""Grading each listed mistake, to learn how to recognise it. Only its symptoms are kept, and never its code."""

from collections import defaultdict
from typing import Any

from eigengrade.checks.diagnosis import Symptoms, how_to_recognise
from eigengrade.intake.work import Work
from eigengrade.judge.judge import Judge
from eigengrade.judge.pool import all_cores, in_forks
from eigengrade.release.release import Release
from eigengrade.release.variants import Variant, with_variant


def listed_mistakes(release: Release, judge: Judge) -> dict[str, list[dict[str, Any]]]:
    """By question. One that passes the public cases is recognised by the hidden ones, and stays out of the handout."""

    def examine(mistake: Variant) -> tuple[bool, Symptoms]:
        test = judge.autograder.test_of(mistake.answer)
        work = Work(mistake.name, with_variant(release.manifest.solution, mistake, test.spec.cells), release.source.own)
        finding = judge.examine(work, only=[test], public_only=True).questions[test.name]
        if finding.passes_public:
            finding = judge.examine(work, only=[test]).questions[test.name]
        return finding.passes_public, finding.symptoms

    mistakes, listed = release.mistakes, defaultdict(list)
    results = in_forks(examine, zip(mistakes, mistakes, strict=True), all_cores(), judge.autograder.state)
    found = {mistake: result or (False, []) for mistake, result in results}
    for mistake in mistakes:
        hidden, symptoms = found[mistake]
        rivals = (other for other in mistakes if other.answer == mistake.answer and other.hint != mistake.hint)
        signs = how_to_recognise(symptoms, [found[other][1] for other in rivals if found[other][0] == hidden])
        if mistake.hint and signs:
            entry = {"name": mistake.label, "hint": mistake.hint, "hidden": hidden, **signs}
            listed[judge.autograder.test_of(mistake.answer).check_name].append(entry)
    return listed
