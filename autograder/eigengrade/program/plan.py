"""Deciding which of a notebook's statements run, and when each question is checked."""

import builtins
import re
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from eigengrade.program.cells import Cell, Step, steps
from eigengrade.program.dependencies import needed_for
from eigengrade.program.statements import ANY_NAME, parse_cell

DRAWS = re.compile(r"\.(plot|hist|boxplot)\b|plot_|Display\.")


@dataclass(frozen=True)
class Rules:
    """What an assignment tells the planner."""

    functions: tuple[str, ...] = ()  # the answers of its function questions
    handout: frozenset[str] = frozenset()  # the shapes of the statements that students were given
    stubs: frozenset[str] = frozenset()  # those of them that students should have changed
    skip_demonstrations: bool = False  # safe only when every question is about functions
    seeding: str = ""  # code that Otter would run at the start of every cell


@dataclass
class Plan:
    cells: list[Cell]
    steps: list[Step]
    functions: list[str]  # names whose last function the sandbox keeps
    scratch: set[Step] = field(default_factory=set)  # steps that no answer depends on

    def position(self, question: str) -> int:
        """How many steps run before Otter would check the question: up to its last check, or all."""
        checks = [index for index, step in enumerate(self.steps) if question in step.statement.checks]
        return checks[-1] + 1 if checks else len(self.steps)

    @cached_property
    def mentioned(self) -> set[str]:
        """The names that its steps read, and the packages that they import."""
        return {name for step in self.steps for name in (*step.statement.reads, *step.statement.modules)}

    @cached_property
    def imports(self) -> set[str]:
        return {module for step in self.steps for module in step.statement.imports}

    @cached_property
    def draws(self) -> bool:
        return any(DRAWS.search(step.statement.source) for step in self.steps)

    def reach(self, names: list[str]) -> set[str]:
        """Names that these functions may call, directly or not."""
        used = needed_for(names, self.steps)
        if any(step.statement.kind == "import" and step.statement.binds & {*names, ANY_NAME} for step in used):
            return set(self.functions)  # defined in a file that we have not read
        return {name for step in used for name in step.statement.reads}

    def before_disturbance(self, name: str) -> int | None:
        """The position just before the first later statement that rebinds a name which this function uses.

        Names that are first bound after the function, such as a helper further down, are not disturbed by that.
        """
        real = [i for i, step in enumerate(self.steps) if name in step.statement.binds and not step.statement.blank]
        defined = max((i for i in real if self.steps[i].statement.kind == "definition"), default=len(self.steps))
        used = self.reach([name]) - {name}
        known = set(vars(builtins))
        for index, step in enumerate(self.steps):
            binds = step.statement.binds if not step.statement.blank else frozenset()
            from_wildcard = ANY_NAME in known and step.statement.kind == "action"
            if (
                index > defined
                and step.statement.kind != "import"
                and binds & used & (binds if from_wildcard else known)
            ):
                return index
            known |= binds
        return None

    def why_unanswered(self, name: str) -> str:
        """Why the notebook gives no real answer for this name, as far as reading can tell."""
        binders = [step for step in self.steps if name in step.statement.binds and step not in self.scratch]
        if any(not step.statement.blank and not step.statement.error for step in binders):
            return ""
        for step in binders:
            if step.statement.error:
                return f"{name} has a syntax error in {step.place}, {step.statement.error}"
        for cell in self.cells:
            if not cell.is_code and re.search(rf"^def {re.escape(name)}\(", cell.source, re.MULTILINE):
                return (
                    f"{name} is in {cell.place}, which is a Markdown or raw cell and never runs. Make it a code cell."
                )
        wildcards = (step.statement for step in self.steps if ANY_NAME in step.statement.binds)
        from_own_file = any(s.kind != "import" or not all(map(_is_library, s.modules)) for s in wildcards)
        return f"{name} is still blank." if binders and not from_own_file else ""


def _is_library(module: str) -> bool:
    return module in ("numpy", "scipy", "pandas", "sklearn", "matplotlib", "pylab") or module in sys.stdlib_module_names


def make_plan(cells: list[Cell], rules: Rules) -> Plan:
    everything = [
        Step(step.place, replace(step.statement, blank=True)) if step.statement.shape in rules.stubs else step
        for step in steps(cells)
    ]
    plan = Plan(cells, everything, list(rules.functions))
    if rules.skip_demonstrations:
        demonstrations = _demonstrations(everything, rules)
        rest = [step for step in everything if step not in demonstrations]
        own = [step for step in rest if step.statement.shape not in rules.handout]
        given = {step for step in rest if step.statement.kind == "definition" and not step.statement.blank} - {*own}
        needed = needed_for(rules.functions, everything, demonstrations | given)
        read_by_own = (name for step in own for name in step.statement.reads)
        kept = {*needed, *own, *needed_for(read_by_own, rest, frozenset(given))}
        plan.steps = [step for step in everything if step in kept]
        plan.scratch = kept - set(needed)
        helpers = {name for step in needed if step.statement.kind != "action" for name in step.statement.binds}
        plan.functions += sorted(helpers - {*rules.functions, ANY_NAME})
    if rules.seeding:
        plan.steps = [
            step
            for place, in_cell in groupby(plan.steps, lambda step: step.place)
            for step in (*(Step(place, statement) for statement in parse_cell(rules.seeding)), *in_cell)
        ]
    return plan


def _demonstrations(everything: list[Step], rules: Rules) -> frozenset[Step]:
    """The handout's actions, and the student's actions that work on the results of those."""
    found, results = set[Step](), set[str]()
    for step in everything:
        statement = step.statement
        if statement.kind == "action" and (statement.shape in rules.handout or statement.reads_now & results):
            found.add(step)
            results |= statement.binds - set(rules.functions)
        else:
            results -= statement.binds
    return frozenset(found)
