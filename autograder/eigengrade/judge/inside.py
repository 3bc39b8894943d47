"""Running a test's code in the sandbox, beside the student's, as Otter does.

The expected output and the scoring stay here. A determined student could still fool such a test.
"""

import doctest
import re
import textwrap
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.failures import Failure, asserted, raised
from eigengrade.checks.watching import forbidden_failure
from eigengrade.judge.outside import TestError
from eigengrade.program.cells import names_script
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget
from eigengrade.supervisor.run import Run

MAX_SHOWN = 1_000
_NUMPY_SCALAR = re.compile(
    r"""\bnp\.(?:(True|False)_|(?:u?int\d+|float\d+|str_|bytes_)\((b?'[^']*'|b?"[^"]*"|[^()]+)\)|complex\d+\(([^()]+)\))"""
)


def run_case(test: Test, case: Any, run: Run, budget: Budget, forbidden: list[str]) -> Failure | None:
    if isinstance(case.body, str):
        failure = _run_doctest(case, run, budget, forbidden)
    else:
        failure = _run_function(test, case, run, budget, forbidden)
    for denial in run.denials if failure else ():
        is_the_tests = denial.kind == "package" and denial.what in test.modules
        if is_the_tests and not names_script(run.setup.work.cells, denial.what):
            raise TestError(f"ModuleNotFoundError: No module named '{denial.what}'")
    return failure


def _run_function(test: Test, case: Any, run: Run, budget: Budget, forbidden: list[str]) -> Failure | None:
    match run.ask(m.InsideTest(test.code(case), test.function_name(case), forbidden), None, budget)[0]:
        case m.Done():
            return None
        case m.Raised(error) if error.kind == "AssertionError" and not error.where:
            return asserted(run.explain(error)[1])
        case m.Raised(error):
            return raised(*run.explain(error))
        case m.Refused(forbidden=name) if name:
            return forbidden_failure(name[:100])
    return Failure("The test gave no result.", "no result")


def _run_doctest(case: Any, run: Run, budget: Budget, forbidden: list[str]) -> Failure | None:
    examples = [e for e in doctest.DocTestParser().get_examples(case.body) if not e.options.get(doctest.SKIP)]
    reply, outcomes = run.ask(m.Doctest([example.source for example in examples], forbidden), None, budget)
    if isinstance(reply, m.Refused) and reply.forbidden:
        return forbidden_failure(reply.forbidden[:100])
    for index, example in enumerate(examples):
        match outcomes[index : index + 1] if isinstance(outcomes, list) else None:
            case [(str(output), str() | None as error)]:
                if not _as_expected(example, output, error):
                    source = "" if case.hidden else f">>> {example.source}"
                    kind = f"raised {_class_of(error)}" if error else f"printed {output[:200]}"
                    return Failure(f"{source}Expected:\n{_shown(example.want)}\nGot:\n{_shown(error or output)}", kind)
            case _:
                return Failure("The test gave no result.", "no result")
    return None


def _class_of(error: str) -> str:
    name = error.partition(":")[0].strip().rpartition(".")[2]
    return "MemoryError" if name.endswith("MemoryError") else name[:100]


def _as_expected(example: doctest.Example, output: str, error: str | None) -> bool:
    flags = sum(flag for flag, on in example.options.items() if on)

    def same(want: str, got: str, flags: int) -> bool:
        check = doctest.OutputChecker().check_output
        return check(want, got, flags) or check(_as_numpy_1(want), _as_numpy_1(got), flags)

    if error is None:
        return same(example.want, output if not output or output.endswith("\n") else output + "\n", flags)
    if example.exc_msg is None:
        return False
    if flags & doctest.IGNORE_EXCEPTION_DETAIL:
        return _class_of(example.exc_msg) == _class_of(error)
    return same(example.exc_msg, error, flags)


def _as_numpy_1(text: str) -> str:
    """NumPy 2 prints np.float64(0.5) and np.True_ where NumPy 1 printed 0.5 and True."""
    return _NUMPY_SCALAR.sub(lambda match: match[1] or match[2] or f"({match[3]})", text)


def _shown(text: str) -> str:
    return textwrap.indent(text[:MAX_SHOWN].rstrip() or "nothing", "    ")
