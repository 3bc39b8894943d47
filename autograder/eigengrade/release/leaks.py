"""Making sure that nothing given to students holds a solution or a hidden test."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from eigengrade.otter_adapter.assign import remove_ignored_lines, replace_solutions
from eigengrade.release.assign import SOLUTION_MARKER, cell_number
from eigengrade.release.master import Master, MasterCell
from eigengrade.release.problems import Level, Problem
from eigengrade.release.release import Release

DISTINCTIVE = 20  # characters, without spaces; shorter lines turn up anywhere
LEFTOVER_MARKER = re.compile(
    r"^\s*# ?(BEGIN|END) SOLUTION|\S\s*# ?SOLUTION( NO PROMPT)?\s*$|\A# ?HIDDEN( TEST)?\s*$", re.MULTILINE
)


def in_handout(release: Release) -> list[Problem]:
    source, master, handout = release.source, release.source.master, release.source.views.handout
    problems = []
    for cell in handout.cells:
        if cell.cell_type == "code" and (marker := LEFTOVER_MARKER.search(cell.source)):
            question = next((c.question for c in master.cells if c.number == cell_number(cell)), "")
            text = (
                f"students would get this cell with its `{marker[0][marker[0].index('#') :].strip()}` and all that "
                "it marks. Move the cell into a solution or tests block."
            )
            problems.append(master.problem(text, question, cell_number(cell)))
    given = {f"cell {cell_number(cell)}": _squeeze(_strings(cell)) for cell in handout.cells}
    given["the notebook's metadata"] = _squeeze(_strings(handout.metadata))
    for name, content in release.handout_files().items():
        if name != master.path.name and not (source.with_checks and name.startswith("checks/")):
            given[name] = _squeeze(_texts(name, content))
    return problems or list(_search(master, given, source.strict))


def in_hints(release: Release) -> list[Problem]:
    given = {name: _squeeze(_texts(name, content)) for name, content in release.for_students.items()}
    return list(_search(release.source.master, given, release.source.strict))


def _search(master: Master, given: dict[str, str], strict: bool) -> Iterator[Problem]:
    """Unless `strict`, what may be a worked example is only a warning."""
    public = _squeeze(_test_body(c) for c in master.cells if c.block == "tests" and not is_hidden(c))
    for cell in master.cells:
        what, lines = _secret(cell)
        whole = _squeeze(lines)
        if what == "hidden test" and whole in public:
            continue
        pieces = [whole] if len(whole) >= (DISTINCTIVE / 2 if strict else DISTINCTIVE) else []
        if strict and what != "hidden test":
            pieces += [piece for line in lines if len(piece := _squeeze([line])) >= DISTINCTIVE]
        if place := next((place for piece in pieces for place, text in given.items() if piece in text), None):
            piece_is_public = all(
                _squeeze([_as_code(line)]) in public for line in lines
            )  # the author chose to show it in a test
            is_example = len(lines) == 1 or what == "solution" and (place.startswith("cell") or piece_is_public)
            text = f"this {what} also stands in {place}, which students get. Remove it there."
            yield master.problem(text, cell.question, cell.number, Level.STRICT if is_example else Level.ERROR)


def _as_code(line: str) -> str:
    try:
        return ast.unparse(ast.parse(line))
    except SyntaxError:
        return line


def _secret(cell: MasterCell) -> tuple[str, list[str]]:
    source = cell.node.source
    if cell.block == "tests" and is_hidden(cell):
        return "hidden test", _test_body(cell).splitlines()
    if cell.block != "solution" or "otter_include" in cell.node.metadata.get("tags", []):
        return "", []
    if cell.node.cell_type != "code":
        return "model answer", source.splitlines()
    lines = remove_ignored_lines(source.split("\n"))
    kept = set(replace_solutions(lines, "python"))
    removed = (SOLUTION_MARKER.sub("", line).strip() for line in lines if line not in kept)
    return "solution", [line for line in removed if line and not line.startswith(("#", "import ", "from "))]


def is_hidden(cell: MasterCell) -> bool:
    return bool(re.match(r"\s*#.*\bhidden\b|(?s:.*BEGIN TEST CONFIG.*)\bhidden: *(true|yes)", cell.node.source, re.I))


def _test_body(cell: MasterCell) -> str:
    body = [node for node in ast.parse(cell.node.source).body if "BEGIN TEST" not in ast.unparse(node)]
    if body and isinstance(body[0], ast.FunctionDef):
        body = body[0].body[bool(ast.get_docstring(body[0])) :]
    return "\n".join(map(ast.unparse, body))


def _texts(name: str, content: bytes) -> Iterator[str]:
    if b"\0" not in content[:1000]:
        text = content.decode(errors="replace")
        if name.endswith(".ipynb"):
            yield from _strings(json.loads(text, strict=False))
        yield text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _squeeze(texts: Any) -> str:
    """Without spaces, comment marks, `return` or a choice of quotes, none of which hide an answer."""
    return re.sub(r"\s|#|>>>|\.\.\.|return", "", "".join(texts)).replace('"', "'")
