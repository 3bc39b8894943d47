"""Other answers to a question: the known mistakes and the other right ways, beside the master notebook."""

import ast
import re
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from msgspec.structs import replace

from eigengrade.errors import did_you_mean
from eigengrade.program.cells import Cell
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.program.statements import Statement, parse_cell
from eigengrade.release.problems import Level, Problem

MISTAKES, ALTERNATIVES = "mistakes.py", "alternatives.py"


@dataclass(frozen=True)
class Variant:
    answer: str  # the name that it replaces
    label: str
    hint: str
    source: str  # as a student would write it, with its imports and helpers

    @property
    def name(self) -> str:
        return f"{self.answer}__{self.label.replace(' ', '_')}"


def read_variants(path: Path, answers: list[str]) -> tuple[list[Variant], list[Problem]]:
    """Each function, class or variable named `answer__label` is one variant."""
    try:
        everything = parse_cell(decode_source(path.read_bytes())) if path.exists() else ()
    except SyntaxError, UnicodeError:
        return [], [Problem(f"{path} is not UTF-8 text. Save it as UTF-8.")]
    usable = [statement for statement in everything if "reference" not in statement.modules]  # students have their own
    variants: list[Variant] = []
    problems = [Problem(f"{path}, {statement.error}") for statement in everything if statement.error]
    for index, statement in enumerate(() if problems else everything):
        where = f"{path}, line {statement.line}"
        for name in sorted(name for name in statement.binds if "__" in name.strip("_")):
            answer, _, label = name.partition("__")
            hint = _hint(statement, everything[index + 1 : index + 2])
            if answer not in answers:
                problems.append(Problem(f"{where}: no question asks for {answer}.{did_you_mean(answer, answers)}"))
            elif name in (variant.name for variant in variants):
                problems.append(Problem(f"{where}: {name} is also defined further up. Rename one."))
            else:
                variants.append(Variant(answer, label.replace("_", " "), hint, _as_answer(name, statement, usable)))
            if path.name == MISTAKES and not hint and statement.kind == "definition":
                problems.append(Problem(f"{where}: {name} needs a docstring, which is the hint that students read."))
            elif path.name == MISTAKES and not hint:
                text = f"{name} is audited, but gives no hint. Put one in quotes on the next line."
                problems.append(Problem(f"{where}: {text}", Level.WARNING))
    used = needed_for([variant.name for variant in variants], everything)
    for statement in everything if not problems else ():
        if statement.kind == "definition" and statement not in used:
            text = f"{min(statement.binds)} is never used. Name it answer__label, with two underscores."
            problems.append(Problem(f"{path}, line {statement.line}: {text}", Level.WARNING))
    return variants, problems


def substitute(source: str, answer: str, replacement: str) -> str:
    """A cell's source with its last statement that makes `answer`, if it has one, replaced."""
    makers = [s for s in parse_cell(source) if answer in s.binds] if re.search(rf"\b{answer}\b", source) else []
    for statement in makers[-1:]:
        if statement.kind == "definition":
            return source.replace(statement.source, replacement)
    return source


def with_variant(cells: list[Cell], variant: Variant, places: list[str]) -> list[Cell]:
    """`places` are its question's cells. A definition is replaced, and a variable is set again after the last."""
    changed = [
        replace(c, source=substitute(c.source, variant.answer, variant.source)) if c.is_code else c for c in cells
    ]
    if changed != cells:
        return changed
    return [replace(c, source=f"{c.source}\n{variant.source}") if [c.place] == places[-1:] else c for c in cells]


def _hint(statement: Statement, following: tuple[Statement, ...]) -> str:
    """A docstring, which for a variable is the text on the next line."""
    holder = ast.parse(statement.source).body[0] if statement.kind == "definition" else ast.parse(source_of(following))
    return " ".join((ast.get_docstring(holder) or "").split())  # type: ignore[arg-type]


def _as_answer(name: str, statement: Statement, usable: list[Statement]) -> str:
    node = ast.parse(statement.source).body[0]
    if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
        node.body = node.body[1:] or [ast.Pass()]
    sources = [ast.unparse(node) if s is statement else s.source for s in needed_for([name], usable)]
    return re.sub(rf"\b{name}\b", name.partition("__")[0], "\n\n".join(sources))
