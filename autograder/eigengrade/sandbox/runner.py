"""One sandbox's life: confine itself, then do what the judge asks until it is killed."""

import inspect
import io
import os
import pickle
import random
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from eigengrade.boundary import messages as m
from eigengrade.boundary.arguments import by_key, frozen
from eigengrade.boundary.arrays import CannotCross
from eigengrade.boundary.channel import Channel, TooLarge
from eigengrade.checks.calls import peak_memory
from eigengrade.checks.diagnosis import fingerprint
from eigengrade.checks.failures import describe
from eigengrade.checks.watching import can_call, forbidden_call, watch_for
from eigengrade.sandbox.confinement import Confinement
from eigengrade.sandbox.definitions import Definitions
from eigengrade.sandbox.denials import Denials
from eigengrade.sandbox.memory import MemoryLimit
from eigengrade.sandbox.shell import Shell, close_figures
from eigengrade.sandbox.solution import Solution

Response = tuple[m.Reply, Any]


def serve(channel: Channel, confinement: Confinement) -> None:
    start, _ = channel.receive()
    try:
        os.chdir(os.path.join(start.folder, start.home))
        memory = MemoryLimit(start.memory_mb)
        confinement.apply(start)
        os.environ.update(HOME=start.folder, TMPDIR=start.folder)
        tempfile.tempdir = start.folder
        random.seed(0)  # unseeded code still gets the same score every time
        np.random.seed(0)
        denials = Denials()
        if confinement.mode != "none":
            denials.watch(start.allow)
        runner = Runner(channel, start, memory, denials)
    except Exception as error:
        channel.send(m.Fault(str(error)))
        return
    channel.send(m.Done())
    runner.serve()


class Runner:
    def __init__(self, channel: Channel, start: m.Start, memory: MemoryLimit, denials: Denials) -> None:
        self._channel, self._memory, self._denials = channel, memory, denials
        self._shell = Shell(start, denials, self._pause_at_check)
        self._names = self._shell.names
        self._definitions = Definitions(self._names, start.functions, start.stubs)
        self._shell.after_statement = self._after_statement
        self._solution = Solution()
        self._place = ""  # of the step that is running, unless it waits at a check
        self._pid = os.getpid()

    def serve(self) -> None:
        """Until the judge says to resume a cell."""
        while True:
            try:
                request, value = self._channel.receive()
            except MemoryError:  # the rest of the message is still on its way, so no reply would make sense
                os._exit(m.OUT_OF_MEMORY)
            if isinstance(request, m.Resume):
                return
            self._shell.forget_output()
            try:
                self._send(*self._respond(request, value))
            except (CannotCross, TooLarge) as error:
                self._send(m.Refused(value=str(error)))
            except BaseException as error:
                # Sending a value may run the student's code, such as a generator's.
                theirs = self._describe(error)
                ours = not theirs.where and not isinstance(error, MemoryError)
                self._send(m.Fault(traceback.format_exc()) if ours else m.Raised(theirs))
            del value

    def _respond(self, request: m.Request, value: Any) -> Response:
        match request:
            case m.Run():
                self._place = request.place
                with watch_for(request.forbidden) as entries:
                    errors = self._memory.applied_to(lambda: self._shell.run(request))
                called = forbidden_call(entries, request.forbidden)
                reply = m.Done(errors=[self._describe(error) for error in errors[:10]], called=called)
                self._place = ""
                return reply, None
            case m.UseLastDefinitions():
                self._definitions.use_last()
                return m.Done(), None
            case m.Borrow(statements, names):
                for name, borrowed in self._solution.values(statements, names).items():
                    self._definitions.borrow(name, borrowed)
                return m.Done(), None
            case m.Get(name) if name not in self._names:
                return m.Missing(), None
            case m.Get(name):
                return (m.Function(), None) if callable(self._names[name]) else (m.Done(), self._names[name])
            case m.CanCall(forbidden):
                return m.Done(), can_call(forbidden)
            case m.Call():
                return self._call(request, *value)
            case m.Observe(forbidden):
                failed, result = self._attempt(lambda: self._observe(value), forbidden, 2 * self._channel.last_size)
                return failed or m.Done(), result
            case m.Fingerprint(name):
                return m.Done(), self._attempt(lambda: fingerprint(self._names[name]), [])[1]
            case m.Doctest(sources, forbidden):
                failed, response = self._attempt(lambda: self._run_doctest(sources), forbidden)
                return (failed, None) if failed else response
            case m.InsideTest(source, name, forbidden):
                failed, _ = self._attempt(lambda: self._run_test(source, name), forbidden)
                return failed or m.Done(), None
        raise ValueError(request)

    def _attempt(self, action: Callable[[], Any], forbidden: list[str], ours: int = 0) -> tuple[m.Reply | None, Any]:
        """Run code that is, or calls, the student's. Returns what went wrong, or else its result."""
        failed: m.Reply | None = None
        with watch_for(forbidden) as entries:
            try:
                result = self._memory.applied_to(action, ours)
            except BaseException as error:
                failed, result = m.Raised(self._describe(error)), None
        if name := entries and forbidden_call(entries, forbidden):
            return m.Refused(forbidden=name), None
        return failed, result

    def _call(self, request: m.Call, args: list[Any], kwargs: dict[str, Any]) -> Response:
        def call() -> tuple[Any, int]:
            function = self._names[request.name]
            return peak_memory(lambda: function(*args, **kwargs)) if request.measure else (function(*args, **kwargs), 0)

        close_figures()  # or an answer that draws on the current axes would find the last call's lines there
        arguments = by_key(args, kwargs) if request.report_changes else {}
        before = list(map(frozen, arguments.values()))
        failed, outcome = self._attempt(call, request.forbidden, self._channel.last_size * (2 if arguments else 1))
        if failed:
            return failed, None
        changed = {key: now for (key, now), was in zip(arguments.items(), before, strict=True) if frozen(now) != was}
        return m.Done(outcome[1]), (outcome[0], changed)

    def _observe(self, pickled: bytes) -> Any:
        names = self._names

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, name: str) -> Any:
                return names[name]

        function, arguments = Unpickler(io.BytesIO(pickled)).load()
        close_figures()
        return function(*arguments)

    def _run_test(self, source: str, name: str) -> None:
        exec(compile(source, "<test>", "exec"), test := dict[str, Any]())
        wanted = inspect.signature(test[name]).parameters
        test[name](**{key: self._names if key == "env" else self._names.get(key) for key in wanted})

    def _run_doctest(self, sources: list[str]) -> Response:
        names = dict(self._names)  # as in doctest, what a case binds is gone afterwards
        outcomes, reply, streams = [], m.Done(), (sys.stdout, sys.displayhook)
        for source in sources:
            sys.stdout, sys.displayhook, error_text = self._shell.output, sys.__displayhook__, None
            try:
                exec(compile(source, "<test>", "single"), names)
            except BaseException as error:
                lines = traceback.format_exception_only(error)
                error_text = lines[-1] if isinstance(error, SyntaxError) else "".join(lines)
                reply.errors.append(self._describe(error))
            outcomes.append((self._shell.output.take(), error_text))
        sys.stdout, sys.displayhook = streams
        return reply, outcomes

    def _describe(self, error: BaseException) -> m.Error:
        lines = (n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == self._place)
        line = next(lines, (error.lineno or 0) if isinstance(error, SyntaxError) else 0)
        self._denials.explain(error, line)
        builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return m.Error(*describe(error, self._shell.is_students), builtin.__name__, line)

    def _send(self, reply: m.Reply, value: Any = None) -> None:
        self._end_if_forked()
        reply.denials = self._denials.take()
        self._channel.send(reply, value)

    def _after_statement(self) -> None:
        self._end_if_forked()
        self._definitions.after_statement()

    def _end_if_forked(self) -> None:
        if os.getpid() != self._pid:
            os._exit(0)

    def _pause_at_check(self, question: str) -> None:
        if self._place and threading.current_thread() is threading.main_thread():
            place, self._place = self._place, ""
            self._send(m.Check(question))
            self._memory.lifted_for(self.serve)
            self._place = place
