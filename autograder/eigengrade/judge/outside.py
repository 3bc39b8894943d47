"""Running a test case in the judge, on the student's values and on handles that call their functions."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from eigengrade.boundary import messages as m
from eigengrade.checks.cases import parameters
from eigengrade.checks.failures import Failure, as_failure
from eigengrade.checks.inputs import Call, show_input
from eigengrade.judge.handles import Access, StudentFunction, student_object
from eigengrade.suite.test_files import Test


class TestError(Exception):
    """The test itself cannot run, whatever the answer."""


def run_case(test: Test, case: Any, access: Access) -> Failure | None:
    failure = _run(test, case, access)
    if failure and access.calls and (shown := show_input(access.calls[-1])):
        failure.args = (f"{failure}\n{shown}",)
    return failure


def _run(test: Test, case: Any, access: Access) -> Failure | None:
    names: dict[str, Any] = {}
    for statement in test.spec.imports:
        exec(statement, names)  # the instructor's, so that a student's patched `np` is not the test's
    try:
        answers = {name: _fetch(test, name, access) for name in parameters(case) if name not in names}
        names |= answers
        with _observing(test, answers, access):
            case.body.test_func(*(names[name] for name in parameters(case)))
    except Exception as error:
        if isinstance(error, TestError):
            raise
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


def _fetch(test: Test, name: str, access: Access) -> Any:
    match (m.Function(), None) if name in access.run.functions else access.ask(m.Get(name)):
        case m.Function(), _:
            access.run.functions.add(name)
            return StudentFunction(name, test.spec.parameters.get(name, []), access)
        case m.Missing(), _:
            raise Failure(f"{name} is not defined in the notebook.", "not defined")
        case m.Done() | m.Refused(), _ if test.spec.functions and name in test.spec.own:
            raise Failure(f"{name} should be a function, but the notebook makes it a value.", "not a function")
        case m.Done(), value:
            return value
        case m.Refused(value=kind), _:
            return student_object(name, kind)
        case reply, _:
            access.fail(name, reply)


@contextmanager
def _observing(test: Test, answers: dict[str, Any], access: Access) -> Iterator[None]:
    """Has `observe`, in the zip's own copy of `checks`, send its function to the sandbox."""

    def observe(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        from eigengrade.judge.observing import NotObservable, pack

        try:
            pickled = pack(function, arguments, answers, test.secret_modules)
        except NotObservable as error:
            raise TestError(error) from None
        if pickled is None:
            return function(*arguments)
        code = getattr(function, "__code__", None)
        given = dict(zip(code.co_varnames[: code.co_argcount] if code else (), arguments, strict=False))
        access.record(Call({key: v for key, v in given.items() if not any(v is answer for answer in answers.values())}))
        reply, result = access.ask(m.Observe(access.forbidden), pickled)
        return result if isinstance(reply, m.Done) else access.fail("What the test observed", reply)

    if not test.has_observe:
        yield
        return
    token = (elsewhere := importlib.import_module("checks.observing").elsewhere).set(observe)
    try:
        yield
    finally:
        elsewhere.reset(token)
