"""The short run: only the imports, definitions and literal constants that some functions need.

It may award marks. Its failures stand only for an answer that is self-contained, so any doubt calls for a whole run.
"""

import builtins
from collections.abc import Iterable

import numpy as np

from eigengrade.program.effects import ANY_NAME, REFLECTION
from eigengrade.program.program import Program
from eigengrade.program.statements import Statement

_UNDER_OTHER_LIBRARIES = {"numpy", "warnings"}  # whose settings reach code that never names them
# NumPy's own marking of what computes on arrays. Any other call of a library may change that library's settings.
_ON_ARRAYS = {
    f"{module.__name__}.{name}"
    for module in (np, np.linalg)
    for name, function in vars(module).items()
    if isinstance(function, np.ufunc | type(np.mean))
}


def short_statements(program: Program, names: Iterable[str]) -> list[Statement]:
    """Imports come first. So do the student's imports of what is not installed, which is how they hear of those."""
    chosen = {statement for found in _choose(program, names).values() for statement in found}
    imports = [
        s
        for s in program.statements
        if s.kind == "import" and (s in chosen or program.is_own(s) and not all(map(program.is_library, s.modules)))
    ]
    return imports + [s for s in program.statements if s in chosen and s.kind != "import"]


def is_self_contained(program: Program, names: Iterable[str]) -> bool:
    """Whether these functions reach nothing but libraries and each other, bound once and changed by nothing else."""
    choices = _choose(program, names)
    chosen = {statement for found in choices.values() for statement in found}
    if program.binders(ANY_NAME) or not all(_is_bound_once(program, name) for name in choices):
        return False
    packages = {module for statement in chosen for module in statement.modules}
    if not all(map(program.is_library, packages)) or any(statement.reads & REFLECTION for statement in chosen):
        return False
    packages |= _UNDER_OTHER_LIBRARIES
    aliases = {name for s in program.statements for name, origin in s.origins if origin.partition(".")[0] in packages}
    own = {name for statement in chosen if statement.kind != "import" for name in statement.binds}
    with_state = own if any(statement.has_state for statement in chosen) else set()  # any of them may reach it
    exposed = {ANY_NAME, *aliases, *with_state}
    others = [statement for statement in program.statements if statement not in chosen]
    return not any(s.reads & with_state or _may_change(program, s, exposed) for s in others)


def are_constants(program: Program, names: list[str], question: str) -> bool:
    """Whether each is given a literal value before this question is checked, as a multiple-choice answer is."""
    first_check = next((i for i, s in enumerate(program.statements) if question in s.checks), len(program.statements))
    early = set(program.statements[:first_check])
    binders = [statement for name in names for statement in program.binders(name)]
    is_plain = bool(binders) and all(s in early and s.is_literal and not s.has_state for s in binders)
    return is_plain and is_self_contained(program, names)


def _choose(program: Program, names: Iterable[str]) -> dict[str, list[Statement]]:
    """For each name that is reached: its last definition, or else its imports, or else its last constant or stub."""
    choices: dict[str, list[Statement]] = {}
    pending = [*names, ANY_NAME]
    while pending:
        if (name := pending.pop()) not in choices:
            usable = [s for s in program.binders(name) if s.kind in ("import", "definition") or s.is_literal]
            definitions = [s for s in usable if s.kind == "definition" and not s.blank]
            imports = [s for s in usable if s.kind == "import"]
            from_elsewhere = any(not all(map(program.is_library, s.modules)) for s in program.binders(ANY_NAME))
            rest = [s for s in usable if not s.blank] or ([] if from_elsewhere else usable)
            choices[name] = definitions[-1:] or imports or rest[-1:]
            pending += [read for statement in choices[name] for read in statement.reads]
    return choices


def _is_bound_once(program: Program, name: str) -> bool:
    """Saying the same thing twice counts once, and Python's own names are bound already."""
    binders = [statement for statement in program.binders(name) if not statement.blank and not statement.error]
    if any(statement.kind == "action" and not statement.is_literal for statement in binders):
        return False
    meanings = {dict(s.origins).get(name, s.shape) if s.kind == "import" else s.shape for s in binders}
    return len(meanings) + hasattr(builtins, name) <= 1


def _may_change(program: Program, statement: Statement, names: set[str]) -> bool:
    """`np.mean(x)` at the end of a cell leaves `np` as it was."""
    calls = (call.partition(".") for call in statement.calls | statement.setters)
    return bool(statement.assigns_into & names) or any(
        name in names
        and any(f"{dict(s.origins).get(name)}{dot}{rest}" not in _ON_ARRAYS for s in program.binders(name))
        for name, dot, rest in calls
    )
