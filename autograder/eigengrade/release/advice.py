"""Why a solution fails its own test, where the failure's message would send an author the wrong way."""

import doctest
import inspect
import re

from eigengrade import checks
from eigengrade.checks.failures import Failure
from eigengrade.errors import did_you_mean
from eigengrade.program.statements import parse_cell
from eigengrade.suite.test_files import Test

OBSERVE = """\
Only plain values cross to a test in the judge. If it needs a class, a callback, a figure or a tensor as it really is, \
put that part in a function, and observe it:

    from checks import observe

    def look({name}):
        return ...  # use {name} here, and return numbers, text, arrays or tables

    seen = observe(look, {name})"""


def advice_for_broken_test(cause: str) -> str:
    if missing := re.search(r"cannot import name '(\w+)' from 'checks'", cause):
        return f"There is no check called {missing[1]}.{did_you_mean(missing[1], checks.__all__)}"
    return "Correct the test."


def advice_for(test: Test, index: int, failure: Failure) -> str:
    kind, case = failure.symptom["kind"], test.cases[index]
    if (misused := re.search(r"TypeError: (\w+)\(\) ", str(failure))) and misused[1] in checks.__all__:
        parameters = inspect.signature(getattr(checks, misused[1])).parameters
        return f"{misused[1]} takes these arguments: {', '.join(parameters)}."
    if test.spec.in_judge and not test.observes and kind.startswith(("raised", "not data", "argument is not data")):
        return OBSERVE.format(name=test.names[0] if test.names else "answer")
    if not isinstance(case.body, str):
        return "Correct the solution or the test."
    if kind.startswith("printed") and not any(
        example.want for example in doctest.DocTestParser().get_examples(case.body)
    ):
        return "This cell has no saved output, which is what a doctest expects. Run the master notebook, and save it."
    earlier = (example for other in test.cases[:index] for example in doctest.DocTestParser().get_examples(other.body))
    bound = {name for example in earlier for statement in parse_cell(example.source) for name in statement.binds}
    if (missing := re.search(r"NameError: name '(\w+)'", str(failure))) and missing[1] in bound:
        return f"An earlier test cell makes {missing[1]}, but each case starts afresh. Make it in this cell too."
    return "Correct the solution or the test."
