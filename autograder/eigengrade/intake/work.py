"""Finding the student's work among their files, by what the files hold and not by what they are called."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from eigengrade.errors import NotGradable
from eigengrade.intake.archives import expand_zips
from eigengrade.intake.notebooks import read_notebook, read_script
from eigengrade.intake.written import PLACEHOLDER
from eigengrade.program.cells import Cell, statements
from eigengrade.program.dependencies import needed_for
from eigengrade.program.effects import ANY_NAME
from eigengrade.program.statements import Statement

_NOTEBOOK_NAME = re.compile(r"\.ipynb\b[^/]*$", re.IGNORECASE)
_MAKES_FUNCTION = re.compile(r"\b(lambda|import|partial|vectorize)\b|def \w+\(|= *[A-Za-z_][\w.]*(?<!None) *$")
_JSON_START = re.compile(rb"\W{0,3}\s*\{")


@dataclass(frozen=True)
class Wanted:
    """How to recognise work on one assignment."""

    assignment: str | None  # its name in Otter's metadata
    names: frozenset[str]  # that its tests ask for
    functions: frozenset[str]  # those of them that must be functions
    questions: frozenset[str]
    handout: frozenset[str]  # shapes of the statements that students were given; unknown for plain Otter zips
    given_files: frozenset[str]
    notebooks: dict[str, bytes]  # among those, which may be meant to run a student's script


@dataclass
class Work:
    name: str
    cells: list[Cell]
    files: dict[str, bytes]  # the whole upload, which its code may import or read
    home: str = ""  # the folder that it is in


@dataclass
class _Candidate:
    name: str
    cells: list[Cell]
    assignment: str | None
    wanted: Wanted
    own_modules: set[str]

    @property
    def is_script(self) -> bool:
        return self.name.lower().endswith(".py")

    @cached_property
    def statements(self) -> list[Statement]:
        return statements(self.cells)

    @cached_property
    def final(self) -> dict[str, str]:
        """For each tested name that the student answers, the shape of the statement that does so last."""
        if not self.wanted.questions and not self.is_script:  # only written questions, so every cell may answer
            return {cell.source: "" for cell in self.cells if not PLACEHOLDER.search(cell.source)}
        return {
            name: s.shape
            for s in self.statements
            if not s.blank
            and s.shape not in self.wanted.handout
            and (s.kind != "import" or s.modules & self.own_modules)
            for name in s.binds & {*self.wanted.names, ANY_NAME}
            if self._may_answer(s, name)
        }

    @cached_property
    def answers(self) -> frozenset[str]:
        """The shapes of the student's own statements that the tested names depend on."""
        used = needed_for(self.final, self.statements) if self.final else []
        return frozenset(s.shape for s in used if not s.blank and s.shape not in self.wanted.handout)

    @cached_property
    def belongs(self) -> bool:
        binders = [(s, name) for s in self.statements for name in s.binds & self.wanted.names if s.kind != "import"]
        if self.assignment and self.wanted.assignment and self.assignment != self.wanted.assignment:
            # Answers may have been pasted into last week's notebook.
            return any(s.kind == "definition" and name in self.wanted.functions for s, name in binders)
        checked = any(self.wanted.questions & set(s.checks) for s in self.statements)
        return bool(self.final) or checked or any(self._may_answer(*binder) for binder in binders)

    def holds_all_of(self, other: _Candidate) -> bool:
        """Whether the other is a copy or an earlier state, in which nothing was answered differently."""
        return other.answers <= self.answers and other.final.items() <= self.final.items()

    def _may_answer(self, statement: Statement, name: str) -> bool:
        """A variable that happens to be called `sample` does not answer a question about a function."""
        is_data = statement.kind == "action" and not _MAKES_FUNCTION.search(statement.source)
        return not (is_data and name in self.wanted.functions)


def find_work(contents: dict[str, bytes], wanted: Wanted) -> Work:
    contents, damaged = expand_zips(contents)
    candidates, problems = _read_candidates(contents, wanted)
    problems += [NotGradable("unreadable", f"{name} is not a whole zip file.") for name in damaged]
    if all(candidate.is_script for candidate in candidates) and not problems and (work := _runner_of(contents, wanted)):
        return work
    ours = [candidate for candidate in candidates if candidate.belongs]
    answering = [candidate for candidate in ours if candidate.answers]
    if not answering and problems:
        raise problems[0]  # an untouched handout beside a damaged file has not earned a zero
    if not ours:
        raise _nothing_found(contents, candidates)

    best = sorted(_contenders(answering), key=_fullest_first) if len(answering) > 1 else answering or ours[:1]
    if rivals := [candidate.name for candidate in best[1:] if not best[0].holds_all_of(candidate)]:
        names = " and ".join(sorted([best[0].name, *rivals[:5]]))
        raise NotGradable("ambiguous", f"{names} answer the questions differently. Hand in only the one that counts.")
    return Work(best[0].name, best[0].cells, contents, best[0].name.rpartition("/")[0])


def _runner_of(contents: dict[str, bytes], wanted: Wanted) -> Work | None:
    """The assignment's own notebook, if all that is handed in is a script which it imports or runs."""
    scripts = [path for path in map(PurePosixPath, contents) if path.suffix == ".py" and "tests" not in path.parts]
    for name, data in wanted.notebooks.items():
        cells = read_notebook(name, data)[0]
        for script in scripts:
            if any(script.stem in s.modules or script.name in s.source for s in statements(cells)):
                return Work(str(script), cells, contents, str(script.parent).removeprefix("."))
    return None


def _fullest_first(candidate: _Candidate) -> tuple[int, ...]:
    """Among copies with the same code, the one with the most prose is likely to hold the written answers."""
    prose = sum(len(PLACEHOLDER.sub("", cell.source)) for cell in candidate.cells if not cell.is_code)
    return -len(candidate.answers), -len(candidate.final), -prose, candidate.is_script, len(candidate.name)


def _contenders(answering: list[_Candidate]) -> list[_Candidate]:
    """Not files that another one imports or runs, nor scripts that answer nothing more than a notebook does."""

    def is_used(candidate: _Candidate) -> bool:
        path = PurePosixPath(candidate.name)
        statements = (s for other in answering if other is not candidate for s in other.statements)
        return any(
            path.stem in {part for name in s.imports for part in name.split(".")}
            or (ANY_NAME in s.binds and path.name in s.source)
            for s in statements
        )

    free = [candidate for candidate in answering if not is_used(candidate)] or answering
    in_notebooks = {name for candidate in free if not candidate.is_script for name in candidate.final}
    return [c for c in free if not c.is_script or c.final.keys() - in_notebooks - {ANY_NAME}] or free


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
