"""One sandbox's life: confine itself, then do what the judge asks until it is killed."""

import builtins
import inspect
import os
import random
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np

from eigengrade.boundary import messages as m
from eigengrade.boundary.arguments import by_key, frozen, write_back
from eigengrade.boundary.channel import Channel, TooLarge
from eigengrade.boundary.values import CannotCross
from eigengrade.checks.calls import peak_memory
from eigengrade.checks.failures import describe
from eigengrade.checks.watching import forbidden_call, watch
from eigengrade.sandbox.answers import Answers, bare_definition
from eigengrade.sandbox.confinement import Confinement
from eigengrade.sandbox.shell import Shell

Answer = tuple[m.Reply, Any]


def serve(channel: Channel, confinement: Confinement) -> None:
    start, _ = channel.receive()
    try:
        os.chdir(os.path.join(start.folder, start.home))
        confinement.apply(start)
    except Exception as error:
        channel.send(m.Raised(type(error).__name__, str(error)))
        return
    os.environ.update(HOME=start.folder, TMPDIR=start.folder)
    tempfile.tempdir = start.folder
    random.seed(0)  # unseeded code still gets the same score every time
    np.random.seed(0)
    runner = Runner(channel, start)
    channel.send(m.Done())
    while True:
        runner.answer_next()


class Runner:
    def __init__(self, channel: Channel, start: m.Start) -> None:
        self._channel = channel
        self._shell = Shell(start.folder, start.output_mb)
        self._names = self._shell.names
        self._answers = Answers(self._names, start.functions, {name: self._borrow(name) for name in start.borrowed})
        self._borrowing = threading.Lock()

    def answer_next(self) -> None:
        try:
            request, value = self._channel.receive()
        except MemoryError:  # the rest of the message is still on its way, so no reply would make sense
            os._exit(m.OUT_OF_MEMORY)
        try:
            self._shell.output.take()
            self._channel.send(*self._answer(request, value))
        except (CannotCross, TooLarge) as error:
            self._channel.send(m.Refused(value=str(error)))
        except BaseException as error:
            builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            self._channel.send(m.Raised(*describe(error, self._shell.is_students), builtin.__name__))

    def _answer(self, request: m.Request, value: Any) -> Answer:
        match request:
            case m.Run():
                try:
                    self._shell.run(request.place, request.line, request.source)
                except NameError:
                    if not (bare := bare_definition(request.source, self._answers.functions)):
                        raise
                    self._shell.run(request.place, request.line, request.source, bare)
                finally:
                    self._answers.remember(request.blank)
                return m.Done(), None
            case m.Get(name):
                self._answers.restore()
                if name not in self._names:
                    return m.Missing(), None
                return (m.Function(), None) if callable(self._names[name]) else (m.Done(), self._names[name])
            case m.Call():
                return self._call(request, *value)
            case m.Doctest(sources):
                names = dict(self._names)  # as in doctest, what a case binds is gone afterwards
                return m.Done(), [self._run_example(source, names) for source in sources]
            case m.InsideTest(source, name):
                exec(compile(source, "<test>", "exec"), test := dict[str, Any]())
                wanted = inspect.signature(test[name]).parameters
                test[name](**{key: self._names if key == "env" else self._names.get(key) for key in wanted})
                return m.Done(), None
        raise ValueError(request)

    def _call(self, request: m.Call, args: list[Any], kwargs: dict[str, Any]) -> Answer:
        function = self._names[request.name]
        arguments = by_key(args, kwargs) if request.report_changes else {}
        before = list(map(frozen, arguments.values()))
        watching: Any = watch() if request.forbidden else nullcontext([])
        try:
            with watching as entries:
                if request.measure:
                    result, peak = peak_memory(lambda: function(*args, **kwargs))
                else:
                    result, peak = function(*args, **kwargs), 0
        except Exception:
            if not forbidden_call(entries, request.forbidden):
                raise
        if request.forbidden and (name := forbidden_call(entries, request.forbidden)):
            return m.Refused(forbidden=name), None
        changed = {key: now for (key, now), was in zip(arguments.items(), before, strict=True) if frozen(now) != was}
        return m.Done(peak), (result, changed)

    def _borrow(self, name: str) -> Callable[..., Any]:
        def borrowed(*args: Any, **kwargs: Any) -> Any:
            with suppress(KeyError, TypeError, ValueError):  # the student may have renamed the parameters
                bound = inspect.signature(self._answers.replaced[name]).bind(*args, **kwargs)
                args, kwargs = bound.args, bound.kwargs
            with self._borrowing:
                self._channel.send(m.Call(name), (args, kwargs))
                reply, value = self._channel.receive()
            if isinstance(reply, m.Raised):
                raise getattr(builtins, reply.builtin)(reply.text)
            result, changed = value
            for key, argument in changed.items():
                write_back(by_key(args, kwargs)[key], argument)
            return result

        return borrowed

    def _run_example(self, source: str, names: dict[str, Any]) -> tuple[str, str | None]:
        sys.stdout, sys.displayhook, error_text = self._shell.output, sys.__displayhook__, None
        try:
            exec(compile(source, "<test>", "single"), names)
        except BaseException as error:
            lines = traceback.format_exception_only(error)
            error_text = lines[-1] if isinstance(error, SyntaxError) else "".join(lines)
        return self._shell.output.take(), error_text
