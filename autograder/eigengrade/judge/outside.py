"""Running a test case in the judge, on the student's values and on handles that call their functions."""

import builtins
import copy
import traceback
from typing import Any, NoReturn

from eigengrade.boundary import messages as m
from eigengrade.boundary.arguments import by_key, write_back
from eigengrade.boundary.arrays import CannotCross
from eigengrade.boundary.channel import TooLarge
from eigengrade.checks.cases import parameters
from eigengrade.checks.failures import Failure, as_failure, raised
from eigengrade.checks.watching import forbidden_failure
from eigengrade.errors import GraderFault
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget
from eigengrade.supervisor.run import Run


class TestError(Exception):
    """The test itself cannot run, whatever the answer."""


class StudentFunction:
    """Calls the function in the sandbox, and shows the test what that did to the arguments."""

    def __init__(self, name: str, run: Run, budget: Budget, forbidden: list[str]) -> None:
        self._originals: list[tuple[Any, Any]] = []
        self._name, self._run, self._budget, self._forbidden = name, run, budget, forbidden

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        _, result, changed = self._call(m.Call(self._name, forbidden=self._forbidden), args, kwargs)
        for key, argument in by_key(args, kwargs).items():
            if key in changed:
                original = copy.deepcopy(argument)
                try:
                    write_back(argument, changed[key])
                except Exception:
                    raise Failure(
                        "The call changed an argument that must stay as it is.", "argument replaced"
                    ) from None
                finally:
                    if getattr(getattr(argument, "flags", None), "writeable", True):
                        self._originals.append((argument, original))
        return result

    def restore_arguments(self) -> None:
        """A test may have passed data that it keeps for the next case, or the next student."""
        for argument, original in reversed(self._originals):
            write_back(argument, original)

    def call_on_copies(self, args: tuple[Any, ...], measure: bool = False) -> tuple[Any, int]:
        done, result, _ = self._call(m.Call(self._name, False, measure, self._forbidden), args, {})
        return result, done.peak_memory

    def _call(self, call: m.Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[m.Done, Any, Any]:
        match _ask(self._run, call, (args, kwargs), self._budget):
            case m.Done() as done, (result, dict(changed)):
                return done, result, changed
            case reply, _:
                _fail(f"The result of {self._name}", reply, self._run)


def run_case(test: Test, case: Any, run: Run, budget: Budget, forbidden: list[str]) -> Failure | None:
    names: dict[str, Any] = {}
    for statement in test.spec.imports:
        exec(statement, names)  # the instructor's, so that a student's patched `np` is not the test's
    try:
        for name in parameters(case):
            if name not in names:
                names[name] = _fetch(test, name, run, budget, forbidden)
        case.body.test_func(*(names[name] for name in parameters(case)))
    except Exception as error:
        if _is_the_tests_own(error, test):
            raise TestError(f"{type(error).__name__}: {error}") from error
        return as_failure(error)
    except BaseException as error:
        if type(error).__module__ != "builtins" or type(error).__name__ != "Failed":  # pytest's, from `raises`
            raise
        return as_failure(AssertionError(str(error)))
    finally:
        for value in names.values():
            if isinstance(value, StudentFunction):
                value.restore_arguments()
    return None


def _is_the_tests_own(error: Exception, test: Test) -> bool:
    """An answer can make a test raise almost anything, but cannot take away its modules, its names or its files."""
    if hasattr(error, "failure"):
        return False
    if isinstance(error, OSError):
        return error.filename is None or any(f"{q}{error.filename}{q}" in test.file.source for q in "'\"")
    return isinstance(error, ImportError) or type(error) is NameError


def _ask(run: Run, request: m.Request, value: Any, budget: Budget) -> tuple[Any, Any]:
    try:
        return run.ask(request, value, budget)
    except (CannotCross, TooLarge) as error:
        raise Failure(f"The test cannot pass {error} to the answer.", "argument is not data") from None
    except Exception as error:
        raise GraderFault(traceback.format_exc()) from error


def _fetch(test: Test, name: str, run: Run, budget: Budget, forbidden: list[str]) -> Any:
    match (m.Function(), None) if name in run.functions else _ask(run, m.Get(name), None, budget):
        case m.Function(), _:
            run.functions.add(name)
            return StudentFunction(name, run, budget, forbidden)
        case m.Done(), value if not (test.spec.functions and name in test.spec.own):
            return value
        case m.Done(), _:
            raise Failure(f"{name} should be a function, but the notebook makes it a value.", "not a function")
        case m.Missing(), _:
            raise Failure(f"{name} is not defined in the notebook.", "not defined")
        case reply, _:
            _fail(name, reply, run)


def _fail(what: str, reply: Any, run: Run) -> NoReturn:
    if isinstance(reply, m.Raised):
        # The same built-in class, for tests that expect an exception.
        kind, text = getattr(builtins, reply.error.builtin, None), reply.error.text
        usable = isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, UnicodeError)
        error: Any = kind(text) if kind and usable and kind is not ExceptionGroup else Exception(text)
        error.failure = raised(*run.explain(reply.error))
        raise error
    if isinstance(reply, m.Refused) and reply.forbidden:
        raise forbidden_failure(reply.forbidden[:100])
    held = getattr(reply, "value", "something else")[:100]
    raise Failure(f"{what} cannot be graded: expected numbers, text, arrays or tables, but got {held}.", "not data")
