"""Running one question's public cases in the student's notebook, and saying what they show."""

import copy
import functools
import inspect
import re
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from types import FrameType
from typing import Any

from .calls import Estimate, speed_estimates
from .cases import compares_values, parameters, title
from .diagnosis import Outcome, fingerprint, general_hint, listed_mistake
from .failures import Failure, as_failure
from .handout import HOME, guide, handout, public_cases
from .inputs import Call, named, show_input
from .packages import packages_the_grader_lacks
from .stubs import is_still_blank
from .watching import forbidden_call, forbidden_failure, watch


@dataclass
class Feedback:
    passed_all: bool
    headline: str
    lines: list[str]
    link: str = ""  # a file to download

    def __repr__(self) -> str:
        return "\n".join([self.headline, *self.lines])

    def _repr_html_(self) -> str:
        mark, body = "✅" if self.passed_all else "❌", escape("\n".join(self.lines))
        link = self.link and f'<p><a href="{escape(self.link)}" download>Download the zip</a></p>'
        headline = f"<p>{mark} <strong>{escape(self.headline)}</strong></p>"
        return f'{headline}<pre style="white-space: pre-wrap">{body}</pre>{link}'


def check(question: str, names: dict[str, Any]) -> Any:
    if question not in guide():
        return Feedback(False, f"There is no question {question!r}. They are: {', '.join(guide())}.", [])
    if public_cases(question) is None:
        import otter

        return otter.Notebook(tests_dir=str(HOME / "tests")).check(question, names)
    entry = guide()[question]
    if problem := next(filter(None, (_unanswered(name, names, entry) for name in entry["answers"])), ""):
        return Feedback(False, problem, [])
    estimates: list[Estimate] = []
    token, started = speed_estimates.set(estimates), time.process_time()
    try:
        outcomes, called = _run_cases(question, names)
    finally:
        speed_estimates.reset(token)
    if any(outcome.failure for outcome in outcomes):
        return _failed(question, names, outcomes, called)
    warnings = list(_limit_warnings(estimates, time.process_time() - started, entry))
    for package in packages_the_grader_lacks([names[name] for name in entry["answers"]]):
        warnings.append(f"Warning: the grader does not have {package}, so this would fail there. Do without it.")
    headline = (
        "every public case passed." if outcomes else "there are no public cases, so it is checked after you hand in."
    )
    return Feedback(True, f"{question}: {headline}", warnings)


def _failed(question: str, names: dict[str, Any], outcomes: list[Outcome], called: set[Any]) -> Feedback:
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    if advice := _about_a_missing_name(failures[0]):
        return Feedback(False, f"{question}: {advice}", [])
    lines = list(_wrong_earlier_answers(question, names, called))
    if not lines and (hint := _hint(question, names, outcomes)):
        lines.append(f"Hint: {hint}")
    for case_title, failure, calls, _ in outcomes:
        lines.append(f"{'FAILED' if failure else 'Passed'}: {case_title}")
        if failure is failures[0]:  # one failure in full is enough to read
            lines.append(textwrap.indent(f"{failure}\n{show_input(calls[-1]) if calls else ''}".rstrip(), "    "))
        elif failure:
            lines.append(textwrap.indent(str(failure).partition("\nExpected:")[0], "    "))
    return Feedback(False, f"{question}: {len(failures)} of {len(outcomes)} public cases failed.", lines)


def _about_a_missing_name(failure: Failure) -> str:
    """After a restart, or with cells run out of order."""
    match = re.match(r"NameError: name '(\w+)' is not defined", str(failure))
    if match and match[1] in handout()["names"]:
        return f"your answer uses {match[1]}, which is not defined yet. Run the cells above this one, then check again."
    return ""


def _wrong_earlier_answers(question: str, names: dict[str, Any], called: set[Any]) -> Iterator[str]:
    questions = guide()
    own = "|".join(map(re.escape, questions[question]["own"]))
    cells = [source for source in names.get("In", []) if re.search(rf"^({own}) *=[^=]", source, re.MULTILINE)]
    mentioned = set(re.findall(r"\w+", "".join(cells[-1:]))) - set(questions[question]["own"])  # for a variable
    for earlier in list(questions)[: list(questions).index(question)]:
        used = [
            name
            for name in questions[earlier]["own"]
            if getattr(names.get(name), "__code__", 0) in called or name in mentioned
        ]
        if used and used[0] in names and any(outcome.failure for outcome in _run_cases(earlier, names)[0]):
            verb = "calls" if callable(names[used[0]]) else "uses"
            yield f'{question} {verb} {used[0]}, which fails grader.check("{earlier}"). Fix that first.'


def _hint(question: str, names: dict[str, Any], outcomes: list[Outcome]) -> str:
    entry = guide()[question]
    answer = {"answer": fingerprint(names.get(entry["own"][0]))} if entry["own"] and not entry["functions"] else {}
    mistake = listed_mistake([o.failure.symptom | answer if o.failure else None for o in outcomes], entry["mistakes"])
    return mistake["hint"] if mistake else general_hint(outcomes)


def _run_cases(question: str, names: dict[str, Any]) -> tuple[list[Outcome], set[Any]]:
    """Also returns the code that ran in the failed ones."""

    def is_students(frame: FrameType) -> bool:
        homes = [names, *(getattr(names.get(name), "__globals__", None) for name in entry["answers"])]
        return any(frame.f_globals is home for home in homes)

    entry, outcomes, called = guide()[question], [], set()
    for case in public_cases(question) or []:
        own, calls, failure = dict(names), list[Call](), None
        for statement in entry["imports"]:  # so that rebinding `np` in the notebook breaks no test
            exec(statement, own)
        for name, known in entry["parameters"].items():
            if inspect.isfunction(own.get(name)):
                own[name] = _recording(own[name], known, calls)
        with figures_closed(), watch() as entries:
            try:
                case.body.test_func(*(own if name == "env" else own.get(name) for name in parameters(case)))
            except (Exception, SystemExit) as error:
                failure = as_failure(error, is_students)
        if name := forbidden_call(entries, entry["forbidden"]):
            failure = forbidden_failure(name)
        if failure and case.failure_message:
            failure.args = (f"{case.failure_message}\n{failure}",)
        called |= {entry.code for entry in entries if failure}
        outcomes.append(Outcome(title(case), failure, calls, compares_values(case)))
    return outcomes, called


def _recording(function: Callable[..., Any], known: list[str], calls: list[Call]) -> Callable[..., Any]:
    @functools.wraps(function)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        given = named(known, args, kwargs)
        calls[50:] = [
            Call({name: copy.copy(value) if hasattr(value, "ndim") else value for name, value in given.items()})
        ]
        calls[-1] = calls[-1]._replace(result=function(*args, **kwargs))
        return calls[-1].result

    return recorded


@contextmanager
def figures_closed() -> Iterator[None]:
    """Or Jupyter would show what the cases made an answer draw."""
    before = set(pyplot.get_fignums()) if (pyplot := sys.modules.get("matplotlib.pyplot")) else set()
    yield
    for number in set(pyplot.get_fignums()) - before if (pyplot := sys.modules.get("matplotlib.pyplot")) else ():
        pyplot.close(number)  # type: ignore[union-attr]


def _limit_warnings(estimates: list[Estimate], seconds: float, entry: dict[str, Any]) -> Iterator[str]:
    """`seconds` is what the public cases took, which counts against the limit too."""
    megabytes = 0.0
    for estimate in estimates:
        try:
            more, held = estimate()
        except Exception as error:  # made-up inputs may be outside what a right answer has to take
            more, held = 0, float("inf") if isinstance(error, MemoryError) else 0
        seconds, megabytes = seconds + more, max(megabytes, held)
    if seconds > entry["seconds"] / 2:
        yield (
            f"Warning: this may be too slow. It would take about {seconds:,.0f} s on the graded inputs, and the "
            f"limit for the whole question is {entry['seconds']:g} s. Replace inner loops with array operations."
        )
    if megabytes > entry["megabytes"]:
        yield f"Warning: on the largest graded input this may need more than the limit of {entry['megabytes']} MB."


def _unanswered(name: str, names: dict[str, Any], entry: dict[str, Any]) -> str:
    if name not in names:
        return f"{name} is not defined yet: run the cell that defines it, then check again."
    if entry["functions"] and name in entry["own"] and not callable(names[name]):
        return f"{name} is no longer a function: some cell gave its name to a value. Run its cell again."
    if is_still_blank(names[name]):
        return f"{name} is still blank: replace the ... with your code, run that cell, then check again."
    return ""
