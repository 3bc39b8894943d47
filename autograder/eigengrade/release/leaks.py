"""Making sure that nothing given to students holds a solution or a hidden test."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from otter.assign.solutions import remove_ignored_lines, replace_solutions

from eigengrade.release.assign import SOLUTION_MARKER, cell_number
from eigengrade.release.master import Master, MasterCell

DISTINCTIVE = 20  # characters, without spaces; shorter lines turn up anywhere
LEFTOVER_MARKER = re.compile(
    r"^\s*# ?(BEGIN|END) SOLUTION|\S\s*# ?SOLUTION( NO PROMPT)?\s*$|\A# ?HIDDEN( TEST)?\s*$", re.MULTILINE
)


def check_handout(master: Master, handout: Any, files: dict[str, bytes], strict: bool) -> list[str]:
    """Raises for a leak. Unless `strict`, what may be a worked example is only a warning."""
    for cell in handout.cells:
        if cell.cell_type == "code" and (marker := LEFTOVER_MARKER.search(cell.source)):
            question = next((c.question for c in master.cells if c.number == cell_number(cell)), "")
            raise master.error(
                f"students would get this cell with its `{marker[0][marker[0].index('#') :].strip()}` and all that "
                "it marks. Move the cell into a solution or tests block.",
                question,
                cell_number(cell),
            )
    given = {f"cell {cell_number(cell)}": _squeeze(_strings(cell)) for cell in handout.cells}
    given["the notebook's metadata"] = _squeeze(_strings(handout.metadata))
    return _search(master, given, strict) + check_files(master, files, strict)


def check_files(master: Master, files: dict[str, bytes], strict: bool) -> list[str]:
    return _search(master, {name: _squeeze(_texts(name, content)) for name, content in files.items()}, strict)


def _search(master: Master, given: dict[str, str], strict: bool) -> list[str]:
    public = _squeeze(_test_body(c) for c in master.cells if c.block == "tests" and not is_hidden(c))
    warnings = []
    for cell in master.cells:
        what, lines = _secret(cell)
        whole = _squeeze(lines)
        if what == "hidden test" and whole in public:
            continue
        pieces = [whole] if len(whole) >= (DISTINCTIVE / 2 if strict else DISTINCTIVE) else []
        if strict and what != "hidden test":
            pieces += [piece for line in lines if len(piece := _squeeze([line])) >= DISTINCTIVE]
        for piece in pieces:
            if place := next((place for place, text in given.items() if piece in text), None):
                message = f"this {what} also stands in {place}, which students get. Remove it there."
                if strict or len(lines) > 1 and not (what == "solution" and place.startswith("cell")):
                    raise master.error(message, cell.question, cell.number)
                warnings.append(str(master.error(message, cell.question, cell.number)))
    return warnings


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
