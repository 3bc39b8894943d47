"""Running a test case in the judge, on values and on stand-ins for the student's functions."""

import builtins
import copy
from typing import Any, NoReturn

from eigengrade.boundary import messages as m
from eigengrade.boundary.arguments import by_key, write_back
from eigengrade.checks.cases import parameters
from eigengrade.checks.failures import Failure, as_failure, raised
from eigengrade.checks.watching import forbidden_failure
from eigengrade.suite.test_files import Test
from eigengrade.supervisor.limits import Budget
from eigengrade.supervisor.session import Notebook, Session

# Nothing that a student returns can cause these, so they are the grader's own faults.
FAULTS = (ImportError, OSError, NameError)
DYNAMIC = ("__import__", "importlib", "import_module", "sys", "exec", "eval")  # these can reach any module


class StandIn:
    """Calls the student's function, and shows the test what that did to the arguments."""

    def __init__(self, name: str, session: Session, budget: Budget, forbidden: list[str]) -> None:
        self._originals: list[tuple[Any, Any]] = []
        self._name, self._session, self._budget, self._forbidden = name, session, budget, forbidden

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        _, result, changed = self._call(m.Call(self._name, forbidden=self._forbidden), args, kwargs)
        for key, argument in by_key(args, kwargs).items():
            if key in changed:
                self._originals.append((argument, copy.deepcopy(argument)))
                try:
                    write_back(argument, changed[key])
                except Exception:
                    raise Failure("The call left an argument as something else.", "argument replaced") from None
        return result

    def restore_arguments(self) -> None:
        """A test may have passed data that it keeps for the next case, or the next student."""
        for argument, original in reversed(self._originals):
            write_back(argument, original)

    def call_on_copies(self, args: tuple[Any, ...], measure: bool = False) -> tuple[Any, int]:
        done, result, _ = self._call(m.Call(self._name, False, measure, self._forbidden), args, {})
        return result, done.peak_memory

    def _call(self, call: m.Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[m.Done, Any, Any]:
        match self._session.ask(call, (args, kwargs), self._budget):
            case m.Done() as done, (result, dict(changed)):
                return done, result, changed
            case reply, _:
                _fail(f"The result of {self._name}", reply, self._session)


def run_case(test: Test, case: Any, session: Session, budget: Budget) -> Failure | None:
    # Watching slows loops down, so it is done only where there may be something to see.
    forbidden = [name for name in test.spec.forbidden if _may_call(name, session.notebook)]
    names: dict[str, Any] = {}
    for statement in test.spec.imports:
        exec(statement, names)  # the instructor's, so that a student's patched `np` is not the test's
    try:
        for name in parameters(case):
            if name not in names:
                names[name] = _fetch(name, session, budget, forbidden)
        case.body.test_func(*(names[name] for name in parameters(case)))
    except Exception as error:
        if isinstance(error, FAULTS) and not hasattr(error, "failure"):
            raise
        return as_failure(error)
    except BaseException as error:
        if type(error).__module__ != "builtins" or type(error).__name__ != "Failed":  # pytest's, from `raises`
            raise
        return as_failure(AssertionError(str(error)))
    finally:
        for value in names.values():
            if isinstance(value, StandIn):
                value.restore_arguments()
    return None


def _fetch(name: str, session: Session, budget: Budget, forbidden: list[str]) -> Any:
    match (m.Function(), None) if name in session.functions else session.ask(m.Get(name), None, budget):
        case m.Function(), _:
            session.functions |= {name} & {*session.notebook.plan.functions}
            return StandIn(name, session, budget, forbidden)
        case m.Done(), value if name not in session.notebook.plan.functions:
            return value
        case m.Done(), _:
            raise Failure(f"{name} should be a function, but the notebook makes it a value.", "not a function")
        case m.Missing(), _:
            causes = [text for step, text in session.notebook.problems.items() if name in step.statement.binds]
            raise Failure("\n".join([f"{name} is not defined in the notebook.", *causes[-1:]]), "not defined")
        case reply, _:
            _fail(name, reply, session)


def _fail(what: str, reply: Any, session: Session) -> NoReturn:
    if isinstance(reply, m.Raised):
        # The same built-in class, for tests that expect an exception.
        kind = getattr(builtins, reply.builtin, None)
        usable = isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, UnicodeError)
        error: Any = kind(reply.text) if kind and usable and kind is not ExceptionGroup else Exception(reply.text)
        error.failure = raised(*session.explain(reply))
        raise error
    if isinstance(reply, m.Refused) and reply.forbidden:
        raise forbidden_failure(reply.forbidden[:100])
    held = getattr(reply, "value", "something else")[:100]
    raise Failure(f"{what} cannot be graded: expected numbers, text, arrays or tables, but got {held}.", "not data")


def _may_call(forbidden: str, notebook: Notebook) -> bool:
    mentioned = notebook.plan.mentioned
    has_own_modules = any(name.endswith(".py") for name in notebook.work.files)
    return has_own_modules or forbidden.partition(".")[0] in mentioned or not mentioned.isdisjoint(DYNAMIC)
