"""Other answers to a question: the known mistakes and the other right ways, beside the master notebook."""

import ast
import re
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from eigengrade.errors import UserError, did_you_mean
from eigengrade.program.cells import Cell, steps
from eigengrade.program.dependencies import needed_for, source_of
from eigengrade.program.statements import parse_cell

MISTAKES, ALTERNATIVES = "mistakes.py", "alternatives.py"


@dataclass(frozen=True)
class Variant:
    answer: str  # the function that it replaces
    label: str
    hint: str
    source: str  # as a student would write it, with its imports and helpers

    @property
    def name(self) -> str:
        return f"{self.answer}__{self.label.replace(' ', '_')}"


def read_variants(path: Path, answers: list[str]) -> list[Variant]:
    """Each function named `answer__label` is one variant. A mistake's docstring is its hint."""
    if not path.exists():
        return []
    everything = list(steps([Cell(path.name, decode_source(path.read_bytes()))]))
    usable = [step for step in everything if "reference" not in step.statement.modules]  # the student has their own
    variants: list[Variant] = []
    for step in everything:
        where = f"{path}, line {step.statement.line}"
        if step.statement.error:
            raise UserError(f"{path}, {step.statement.error}")
        node = ast.parse(step.statement.source).body[0]
        if not isinstance(node, ast.FunctionDef) or "__" not in node.name.strip("_"):
            continue
        name, (answer, _, label) = node.name, node.name.partition("__")
        if answer not in answers:
            raise UserError(f"{where}: no question has a function named {answer}.{did_you_mean(answer, answers)}")
        if name in (variant.name for variant in variants):
            raise UserError(f"{where}: an earlier function is also named {name}. Rename one.")
        hint = " ".join((ast.get_docstring(node) or "").split())
        if path.name == MISTAKES and not hint:
            raise UserError(f"{where}: {name} needs a docstring, which is the hint that students read.")
        node.name, node.body = answer, node.body[bool(hint) :] or [ast.Pass()]
        helpers = [helper for helper in needed_for([name], usable) if helper is not step]
        variants.append(
            Variant(answer, label.replace("_", " "), hint, f"{source_of(helpers)}\n{ast.unparse(node)}".strip())
        )
    return variants


def substitute(source: str, answer: str, replacement: str) -> str:
    """A cell's source with its definition of `answer`, if it has one, replaced."""
    for statement in parse_cell(source) if re.search(rf"\b{answer}\b", source) else ():
        if statement.kind == "definition" and answer in statement.binds:
            return source.replace(statement.source, replacement)
    return source


def with_variant(cells: list[Cell], variant: Variant) -> list[Cell]:
    return [
        Cell(cell.place, substitute(cell.source, variant.answer, variant.source), True, cell.checks)
        if cell.is_code
        else cell
        for cell in cells
    ]
