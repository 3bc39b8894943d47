"""Finding the student's work among their files, by what the files hold and not by what they are called."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from eigengrade.errors import NotGradable
from eigengrade.intake.archives import expand_zips
from eigengrade.intake.notebooks import read_notebook, read_script
from eigengrade.program.cells import Cell, steps
from eigengrade.program.dependencies import needed_for
from eigengrade.program.statements import ANY_NAME, Statement

_NOTEBOOK_NAME = re.compile(r"\.ipynb\b[^/]*$", re.IGNORECASE)
_JSON_START = re.compile(rb"\W{0,3}\s*\{")


@dataclass(frozen=True)
class Wanted:
    """How to recognise work on one assignment."""

    assignment: str | None  # its name in Otter's metadata
    names: frozenset[str]  # that its tests ask for
    questions: frozenset[str]
    handout: frozenset[str]  # shapes of the statements that students were given; unknown for plain Otter zips
    given_files: frozenset[str]


@dataclass
class Work:
    name: str
    cells: list[Cell]
    files: dict[str, bytes]  # those beside it, which its code may import or read


@dataclass
class _Candidate:
    name: str
    cells: list[Cell]
    assignment: str | None
    wanted: Wanted
    own_modules: set[str]

    @cached_property
    def statements(self) -> list[Statement]:
        return [step.statement for step in steps(self.cells)]

    @cached_property
    def answers(self) -> frozenset[str]:
        """The shapes of the student's own statements that the tested names depend on."""
        used = [step.statement for step in needed_for(self.wanted.names, list(steps(self.cells)))]
        own = [s for s in used if not s.blank and s.shape not in self.wanted.handout]
        answering = [s for s in own if s.binds & {*self.wanted.names, ANY_NAME}]
        if not any(s.kind != "import" or s.modules & self.own_modules for s in answering):
            return frozenset()
        return frozenset(s.shape for s in own)

    @cached_property
    def belongs(self) -> bool:
        defines = {name for s in self.statements if s.kind == "definition" for name in s.binds} & self.wanted.names
        if self.assignment and self.wanted.assignment and self.assignment != self.wanted.assignment:
            return bool(self.wanted.handout and defines)  # such as answers pasted into last week's notebook
        return bool(self.answers) or any(
            s.kind != "import" and s.binds & self.wanted.names or self.wanted.questions & set(s.checks)
            for s in self.statements
        )


def find_work(contents: dict[str, bytes], wanted: Wanted) -> Work:
    contents = expand_zips(contents)
    candidates, problems = _read_candidates(contents, wanted)
    ours = [candidate for candidate in candidates if candidate.belongs]
    answering = [candidate for candidate in ours if candidate.answers]
    if not answering and problems:
        raise problems[0]  # an untouched handout beside a damaged file has not earned a zero
    if not ours:
        raise _nothing_found(contents, candidates)

    imported = {module for c in answering for s in c.statements for module in s.modules}
    notebooks = [c for c in answering if not c.name.lower().endswith(".py")]
    best = notebooks or [c for c in answering if PurePosixPath(c.name).stem not in imported] or answering or ours[:1]
    # A copy, or an earlier state that holds nothing the other lacks, is no rival.
    best.sort(key=lambda candidate: (-len(candidate.answers), len(candidate.name)))
    if rivals := [candidate.name for candidate in best[1:] if not candidate.answers <= best[0].answers]:
        names = " and ".join(sorted([best[0].name, *rivals[:5]]))
        raise NotGradable("ambiguous", f"{names} answer the questions differently. Hand in only the one that counts.")

    folder = PurePosixPath(best[0].name).parent
    beside = {
        str(path.relative_to(folder)): data
        for name, data in contents.items()
        if (path := PurePosixPath(name)).is_relative_to(folder) and not _NOTEBOOK_NAME.search(name)
    }
    return Work(best[0].name, best[0].cells, beside)


def _read_candidates(contents: dict[str, bytes], wanted: Wanted) -> tuple[list[_Candidate], list[NotGradable]]:
    paths = {name: PurePosixPath(name) for name in contents}
    given = tuple(f"/{name}" for name in wanted.given_files)
    scripts = {
        name
        for name, path in paths.items()
        if path.suffix.lower() == ".py" and "tests" not in path.parts[:-1] and not f"/{name}".endswith(given)
    }
    own_modules = {part for name in scripts for part in paths[name].with_suffix("").parts} | {"IPython"}
    candidates, problems = [], []
    for name, data in sorted(contents.items()):
        try:
            if name in scripts:
                candidates.append(_Candidate(name, read_script(name, data), None, wanted, own_modules))
            elif _is_notebook(name, data):
                candidates.append(_Candidate(name, *read_notebook(name, data), wanted, own_modules))
            elif name.endswith(" (damaged)"):
                raise NotGradable("unreadable", f"{name.removesuffix(' (damaged)')} is not a whole zip file.")
        except NotGradable as problem:
            problems.append((not data, problem))
    has_work = any(candidate.belongs for candidate in candidates)
    return candidates, [problem for empty, problem in problems if not (empty and has_work)]


def _is_notebook(name: str, data: bytes) -> bool:
    if _JSON_START.match(data) and b'"cell_type"' in data:
        return True
    return bool(_NOTEBOOK_NAME.search(name)) and not name.lower().endswith((".pdf", ".html"))


def _nothing_found(contents: dict[str, bytes], candidates: list[_Candidate]) -> NotGradable:
    if not candidates:
        held = f"only {', '.join(sorted(contents)[:5])}" if contents else "no files"
        return NotGradable("no notebook", f"The upload holds {held}. Hand in the notebook, an .ipynb file.")
    other = max(candidates, key=lambda candidate: len(candidate.cells))
    reason = "answers none of this assignment's questions"
    if other.assignment and other.assignment != other.wanted.assignment:
        reason = f"is a notebook for another assignment, {other.assignment}"
    return NotGradable("wrong assignment", f"{other.name} {reason}.")
