"""What a test in the judge holds in place of the student's functions and objects, which stay in the sandbox."""

import builtins
import copy
import re
import traceback
from dataclasses import dataclass
from typing import Any, NoReturn

from eigengrade.boundary import messages as m
from eigengrade.boundary.arguments import by_key, write_back
from eigengrade.boundary.arrays import CannotCross
from eigengrade.boundary.channel import TooLarge
from eigengrade.checks.failures import Failure, raised
from eigengrade.checks.inputs import Call, named
from eigengrade.checks.watching import forbidden_failure
from eigengrade.errors import GraderFault
from eigengrade.supervisor.limits import Budget
from eigengrade.supervisor.run import Run

MAX_RECORDED = 50  # calls in one case


@dataclass
class Access:
    """One case's way to the sandbox."""

    run: Run
    budget: Budget
    forbidden: list[str]
    calls: list[Call]

    def ask(self, request: m.Request, value: Any = None) -> tuple[Any, Any]:
        try:
            return self.run.ask(request, value, self.budget)
        except (CannotCross, TooLarge) as error:
            raise Failure(f"The test cannot pass {error} to the answer.", "argument is not data") from None
        except Exception as error:
            raise GraderFault(traceback.format_exc()) from error

    def record(self, call: Call) -> None:
        self.calls[MAX_RECORDED:] = [call]

    def fail(self, what: str, reply: Any) -> NoReturn:
        if isinstance(reply, m.Raised):
            # The same built-in class, for tests that expect an exception.
            kind, text = getattr(builtins, reply.error.builtin, None), reply.error.text
            usable = isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, UnicodeError)
            error: Any = kind(text) if kind and usable and kind is not ExceptionGroup else Exception(text)
            if kind is not AssertionError or reply.error.where:  # or an observed function asserted it
                error.failure = raised(*self.run.explain(reply.error))
            raise error
        if isinstance(reply, m.Refused) and reply.forbidden:
            raise forbidden_failure(reply.forbidden[:100])
        raise not_data(what, getattr(reply, "value", "something else"))


class StudentFunction:
    """Calls the function in the sandbox, and shows the test what that did to the arguments."""

    def __init__(self, name: str, parameters: list[str], access: Access) -> None:
        self._originals: list[tuple[Any, Any]] = []
        self._name, self._parameters, self._access = name, parameters, access

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        _, result, changed = self._call(m.Call(self._name, forbidden=self._access.forbidden), args, kwargs)
        for key, argument in by_key(args, kwargs).items():
            if key in changed:
                if getattr(getattr(argument, "flags", None), "writeable", True):
                    self._originals.append((argument, copy.deepcopy(argument)))
                try:
                    write_back(argument, changed[key])
                except Exception:
                    raise Failure(
                        "The call changed an argument that must stay as it is.", "argument replaced"
                    ) from None
        return result

    def restore_arguments(self) -> None:
        """A test may have passed data that it keeps for the next case, or the next student."""
        for argument, original in reversed(self._originals):
            write_back(argument, original)

    def call_on_copies(self, args: tuple[Any, ...], measure: bool = False) -> tuple[Any, int]:
        done, result, _ = self._call(m.Call(self._name, False, measure, self._access.forbidden), args, {})
        return result, done.peak_memory

    def _call(self, call: m.Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[m.Done, Any, Any]:
        self._access.record(Call(arguments := named(self._parameters, args, kwargs)))
        match self._access.ask(call, (args, kwargs)):
            case m.Done() as done, (result, dict(changed)):
                self._access.calls[-1] = Call(arguments, result)
                return done, result, changed
            case reply, _:
                self._access.fail(f"The result of {self._name}", reply)


def student_object(name: str, kind: str) -> Any:
    """For a variable that cannot cross, such as a fitted model. It is good only for `observe`."""

    def refuse(self: object, attribute: str) -> NoReturn:
        raise AttributeError(attribute) if attribute.startswith("__") else not_data(name, kind)

    return type(re.sub(r"^an? ", "", kind[:100]).replace("\0", ""), (), {"__getattr__": refuse})()


def not_data(what: str, kind: str) -> Failure:
    return Failure(
        f"{what} cannot be graded: expected numbers, text, arrays or tables, but got {kind[:100]}.", "not data"
    )
