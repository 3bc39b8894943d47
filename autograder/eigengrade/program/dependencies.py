"""Which statements some names depend on. This explains results and builds modules; it never decides what is graded."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from eigengrade.program.effects import ANY_NAME
from eigengrade.program.statements import Statement

DYNAMIC = {"eval", "exec", "globals"}


def needed_for(names: Iterable[str], statements: Sequence[Statement], every_use: bool = True) -> list[Statement]:
    """The statements that make these names what they are, in order.

    Any use of a variable may change it. Without `every_use`, only assignments into it and its methods count.
    """
    binders, users = defaultdict(list), defaultdict(list)
    for statement in statements:
        for name in statement.binds:
            binders[name].append(statement)
        for name in (statement.reads_now if every_use else statement.alters) if statement.kind == "action" else ():
            users[name].append(statement)

    found: set[Statement] = set()
    seen: set[str] = set()
    pending = [*names, ANY_NAME]
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        new = binders[name]
        if new and name != ANY_NAME and all(statement.kind == "action" for statement in new):
            new = new + users[name]
        if name in DYNAMIC:
            new = [statement for statement in statements if statement.kind != "action"]
        found.update(new)
        pending += [read for statement in new for read in statement.reads]
    return [statement for statement in statements if statement in found]


def source_of(statements: Iterable[Statement]) -> str:
    return "\n\n".join(statement.source for statement in statements) + "\n"
