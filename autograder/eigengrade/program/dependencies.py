"""Which statements some names depend on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from eigengrade.program.cells import Step
from eigengrade.program.statements import ANY_NAME

DYNAMIC = {"eval", "exec", "globals"}


def needed_for(names: Iterable[str], steps: Sequence[Step], optional: frozenset[Step] = frozenset()) -> list[Step]:
    """The steps that make these names what they are, in order.

    An `optional` step counts only for a name that no other step binds, so that a demonstration that happens to reuse
    the name of a student's helper or constant is not needed by it.
    """
    binders, users = defaultdict(list), defaultdict(list)
    for step in steps:
        for name in step.statement.binds:
            binders[name].append(step)
        for name in step.statement.reads_now if step.statement.kind == "action" else ():
            users[name].append(step)

    found: set[Step] = set()
    seen: set[str] = set()
    pending = [*names, ANY_NAME]
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        new = binders[name]
        if new and name != ANY_NAME and all(step.statement.kind == "action" for step in new):
            new = new + users[name]  # any use of a variable may change it
        if not optional.issuperset(binders[name]):
            new = [step for step in new if step not in optional]
        if name in DYNAMIC:
            new = [step for step in steps if step.statement.kind != "action"]
        found.update(new)
        pending += [read for step in new for read in step.statement.reads]
    return [step for step in steps if step in found]


def source_of(steps: Iterable[Step]) -> str:
    return "\n\n".join(step.statement.source for step in steps) + "\n"
