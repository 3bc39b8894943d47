"""Running a test's code in the sandbox, for tests that cannot work on values alone.

The expected output and the scoring stay here. A determined student could still fool such a test.
"""

import doctest
import textwrap
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.failures import Failure, raised
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget
from eigengrade.supervisor.session import Session

MAX_SHOWN = 1_000


def run_case(test: Test, case: Any, session: Session, budget: Budget) -> Failure | None:
    if isinstance(case.body, str):
        return _run_doctest(case, session, budget)
    reply, _ = session.ask(m.InsideTest(test.code(case), test.function_name(case)), None, budget)
    if isinstance(reply, m.Done):
        return None
    if not isinstance(reply, m.Raised):
        return Failure("The test gave no result.", "no result")
    kind, text, where = session.explain(reply)
    if kind == "AssertionError" and not where:
        return Failure(text.strip() or "The result is not what this case expects.", "assert")
    return raised(kind, text, where)


def _run_doctest(case: Any, session: Session, budget: Budget) -> Failure | None:
    examples = [e for e in doctest.DocTestParser().get_examples(case.body) if not e.options.get(doctest.SKIP)]
    _, outcomes = session.ask(m.Doctest([example.source for example in examples]), None, budget)
    for index, example in enumerate(examples):
        match outcomes[index : index + 1] if isinstance(outcomes, list) else None:
            case [(str(output), str() | None as error)]:
                if not _as_expected(example, output, error):
                    source = "" if case.hidden else f">>> {example.source}"
                    got = error or output
                    return Failure(f"{source}Expected:\n{_shown(example.want)}\nGot:\n{_shown(got)}", "doctest")
            case _:
                return Failure("The test gave no result.", "no result")
    return None


def _as_expected(example: doctest.Example, output: str, error: str | None) -> bool:
    flags = sum(flag for flag, on in example.options.items() if on)
    same = doctest.OutputChecker().check_output
    if error is None:
        return same(example.want, output if not output or output.endswith("\n") else output + "\n", flags)
    if example.exc_msg is None:
        return False
    if flags & doctest.IGNORE_EXCEPTION_DETAIL:
        return len({text.partition(":")[0].strip().rpartition(".")[2] for text in (example.exc_msg, error)}) == 1
    return same(example.exc_msg, error, flags)


def _shown(text: str) -> str:
    return textwrap.indent(text[:MAX_SHOWN].rstrip() or "nothing", "    ")
