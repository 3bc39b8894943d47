"""Each job in a fork of its own, so that nothing passes from one student's judging to the next."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from eigengrade.judge.budget import Stopped

Key = TypeVar("Key")
Value = TypeVar("Value")

JUDGING_SECONDS = 60
_FORK = multiprocessing.get_context("fork")


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_forks(jobs: Iterable[tuple[Key, Callable[[], Value]]], at_once: int) -> Iterator[tuple[Key, Value | None]]:
    """Yields results as they finish, and None for a fork that died. Takes a job only when there is room."""
    running: dict[Any, tuple[Key, Any]] = {}
    pending = iter(jobs)

    def fill() -> None:
        while len(running) < at_once and (job := next(pending, None)):
            receiver, sender = _FORK.Pipe(duplex=False)
            process = _FORK.Process(target=_work, args=(job[1], sender))
            process.start()
            sender.close()
            running[receiver] = job[0], process

    try:
        fill()
        while running:
            receiver: Any = wait(list(running))[0]
            try:
                value = receiver.recv()
            except EOFError:
                value = None
            key, process = running.pop(receiver)
            receiver.close()
            process.join()
            fill()
            yield key, value
    finally:
        for _, process in running.values():
            process.kill()
            process.join()


def _work(job: Callable[[], Any], sender: Connection) -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    def give_up(*_: object) -> None:
        raise Stopped("checking its result took too long")

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, so no half-judged result is kept
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, JUDGING_SECONDS, JUDGING_SECONDS)
    threading.Thread(target=end_with_parent, daemon=True).start()
    sender.send(job())
    os._exit(0)
