"""Judges in forked processes. One that dies costs only the job that it had."""

import gc
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Connection, wait
from typing import Any

from eigengrade.supervisor.limits import Stopped

JUDGING_SECONDS = 60
JOBS_PER_FORK = 200  # a new fork gives back the memory that its heap has crept up to
_FORK = multiprocessing.get_context("fork")


def all_cores() -> int:
    return os.process_cpu_count() or 1


def in_forks[Key, Job, Value](
    work: Callable[[Job], Value],
    jobs: Iterable[tuple[Key, Job]],
    at_once: int,
    state: Callable[[], object],
    seconds: float = 3600,
) -> Generator[tuple[Key, Value | None]]:
    """Yields results as they finish, and None where a fork died. Takes a job only when there is room for it.

    A fork takes another job only while `state()` is what it was at its start. No job outlasts `seconds`.
    """
    forks: dict[Any, Any] = {}
    busy: dict[Any, Key] = {}
    pending = iter(jobs)

    def fill() -> None:
        while len(busy) < at_once and (job := next(pending, None)):
            if not (line := next(iter(forks.keys() - busy.keys()), None)):
                line, theirs = _FORK.Pipe()
                forks[line] = _FORK.Process(target=_serve, args=(work, state, seconds, theirs))
                forks[line].start()
                theirs.close()
            busy[line] = job[0]
            line.send(job[1])

    def end(line: Any) -> None:
        forks[line].kill()
        forks.pop(line).join()
        line.close()

    try:
        fill()
        while busy:
            line: Any = wait(list(busy))[0]
            try:
                value, reusable = line.recv()
            except EOFError, ConnectionError:
                value, reusable = None, False
            key = busy.pop(line)
            if not reusable:
                end(line)
            fill()
            yield key, value
    finally:
        for line in list(forks):
            end(line)


def _serve(work: Callable[[Any], Any], state: Callable[[], object], seconds: float, line: Connection) -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    def give_up(*_: object) -> None:
        raise Stopped("checking its result took too long")

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, so no half-judged result is kept
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGVTALRM, give_up)
    threading.Thread(target=end_with_parent, daemon=True).start()
    at_start = state()
    for done in itertools.count(1):
        job = line.recv()
        signal.setitimer(signal.ITIMER_VIRTUAL, JUDGING_SECONDS, JUDGING_SECONDS)
        signal.alarm(int(min(seconds, 2**30)) + 1)
        value = work(job)
        signal.alarm(0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        line.send((value, done < JOBS_PER_FORK and state() == at_start))
        gc.collect()  # a failure's traceback holds the job's arrays, whose size does not hasten a collection
        gc.freeze()  # so that the next one looks only at the next job
