"""What the student's `grader` needs to know about the assignment and the real grader."""

import json
from typing import Any

from eigengrade.checks.diagnosis import GUIDE
from eigengrade.checks.handout import HANDOUT, digest
from eigengrade.checks.packages import PACKAGES
from eigengrade.intake.written import MARKER, PLACEHOLDER
from eigengrade.program.cells import Cell, statements
from eigengrade.program.dependencies import needed_for
from eigengrade.release.gradescope import installed_packages
from eigengrade.release.release import Release


def guide_files(release: Release) -> dict[str, bytes]:
    if not release.source.with_checks:
        return {}
    files = {GUIDE: _by_line(_questions(release)), HANDOUT: _by_line(_handout(release))}
    files[PACKAGES] = "".join(f"{name}\n" for name in installed_packages(release.manifest.packages))
    return {f"checks/{name}": text.encode() for name, text in files.items()}


def _questions(release: Release) -> dict[str, Any]:
    limits, given = release.manifest.limits, {name for s in statements(release.manifest.handout) for name in s.binds}
    return {
        name: {
            "answers": [answer for answer in spec.answers if answer in given or answer in spec.own],
            "own": spec.own,
            "functions": spec.functions,
            "parameters": spec.parameters,
            "imports": spec.imports,
            "forbidden": spec.forbidden,
            "mistakes": [mistake for mistake in spec.mistakes if not mistake["hidden"]],
            "seconds": limits.question_seconds,
            "megabytes": limits.memory_mb,
        }
        for name, spec in release.manifest.questions.items()
    }


def _handout(release: Release) -> dict[str, Any]:
    """From the handout alone, so that it gives nothing of the solution away."""
    source, cells = release.source, release.manifest.handout
    files = {name: digest(content) for name, content in source.public.items() if not name.startswith("checks/")}
    return {
        "name": source.name,
        "names": sorted({name for statement in statements(cells) for name in statement.binds}),
        "cells": {digest(cell.source.encode()): used for cell in cells if (used := _questions_behind(cell, release))},
        "files": files | {"requirements.txt": ""},
        "folders": ["checks/", "tests/", *sorted({f"data/{name.split('/')[0]}/" for name in source.settings.data})],
        "written": {question.name: _around(question.prompt, cells) for question in release.manifest.written},
        "cell seconds": release.manifest.limits.statement_seconds,
        "allow": release.manifest.limits.allow,
    }


def _questions_behind(cell: Cell, release: Release) -> list[str]:
    cells, specs = release.manifest.handout, release.manifest.questions
    if any(cell.place in spec.cells for spec in specs.values()):
        return []
    reads = {name for statement in statements([cell]) for name in statement.reads}
    reached = {s.place for s in needed_for(reads, statements(cells[: cells.index(cell)]), every_use=False)}
    return [name for name, spec in specs.items() if reached & set(spec.cells)]


def _around(prompt: str, cells: list[Cell]) -> list[str]:
    """The last line of a written question's prompt, and the first line of what follows its answer."""
    texts = [MARKER.sub("", cell.source).strip() for cell in cells]
    last_line = MARKER.sub("", prompt).strip().rpartition("\n")[2]
    start = next((index for index, text in enumerate(texts) if last_line and last_line in text), len(texts))
    end = next((i for i in range(start + 1, len(cells)) if "<!-- END QUESTION -->" in cells[i].source), len(cells))
    following = (text for text in texts[end:] if text and not PLACEHOLDER.search(text))
    return [last_line, next(following, "").partition("\n")[0]]


def _by_line(entries: dict[str, Any]) -> str:
    return "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()) + "\n}\n"
