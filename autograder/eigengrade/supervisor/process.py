"""The judge's handle on one running sandbox: asking it things, and holding it to its limits."""

import math
import os
import signal
import socket
import time
from contextlib import suppress
from typing import Any

import psutil

from eigengrade.boundary import messages as m
from eigengrade.boundary.channel import Channel, Malformed
from eigengrade.errors import GraderFault
from eigengrade.supervisor.launch import WarmProcess, next_number
from eigengrade.supervisor.limits import (
    STARTING_SECONDS,
    WAITING_FACTOR,
    WALL_CLOCK_FACTOR,
    Budget,
    OutOfMemory,
    Stopped,
)

TICK = 0.05
MAX_FOLDER_ENTRIES = 20_000
MAX_PROCESSES = 32
# To receive a call, watch its arguments and send its result, the sandbox does up to this much of our own work again.
COPYING_FACTOR = 3


class SandboxUnavailable(GraderFault):
    """Never the student's fault: none of their code has run yet."""


class SandboxProcess:
    def __init__(self, warm: WarmProcess, start: m.Start, tier: int, given_bytes: int = 0) -> None:
        self.folder = start.folder
        self._watching = self._cpu = 0.0
        self._start, self._disk_limit = start, (start.disk_mb << 20) + given_bytes
        self._budget, self._watched = Budget(0), math.inf  # no limit applies until it has started
        self._born = time.monotonic()
        connection, self._lifeline, pid = warm.fork(tier)
        self._channel = Channel(connection, self._watch, TICK)
        try:
            if pid is None:
                raise SandboxUnavailable("the warm process has ended, or does not answer")
            self._process = psutil.Process(pid)
            self._channel.send(start)
            reply, _ = self._channel.receive()
            if isinstance(reply, m.Fault):
                raise SandboxUnavailable(reply.detail)
        except BaseException:
            self.close()
            raise
        self._watched, self._memory_at_start = time.monotonic(), self._memory_mb()

    def ask(self, message: m.Request, value: Any, budget: Budget) -> tuple[Any, Any]:
        """After Stopped, this sandbox is of no more use."""
        self._budget, self._watching, started = budget, 0.0, time.thread_time()
        try:
            self._channel.send(message, value)
            reply = self._channel.receive()
        except EOFError:
            if (status := self.close()) == m.OUT_OF_MEMORY:
                raise OutOfMemory(f"it used up the memory limit of {self._start.memory_mb} MB") from None
            raise Stopped(f"it crashed: {_cause(status)}") from None
        except Malformed:
            raise Stopped("it sent the grader something that is not a result") from None
        if isinstance(message, m.Call | m.Get):
            budget.spend(-COPYING_FACTOR * (time.thread_time() - started - self._watching))
        return reply

    def _memory_mb(self) -> float:
        """What the limit counts: address space on Linux, and resident memory where that cannot be limited."""
        try:
            sizes = self._process.memory_info()
        except psutil.NoSuchProcess:
            return 0
        return (sizes.vms if psutil.LINUX else sizes.rss) / 2**20

    def close(self) -> int | None:
        """Kill the sandbox, wait until it is gone, and return its exit status."""
        status = None
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
            status = next_number(self._lifeline)
        self._lifeline.close()
        self._channel.close()
        return status

    def _watch(self) -> None:
        if self._watched == math.inf and time.monotonic() - self._born > STARTING_SECONDS:
            raise SandboxUnavailable("a sandbox did not start")
        if (elapsed := time.monotonic() - self._watched) < TICK:
            return
        started = time.thread_time()
        with suppress(psutil.NoSuchProcess):
            children = self._process.children(recursive=True) if "processes" in self._start.allow else []
            cpu, asleep = _activity([self._process, *children])
            used, self._cpu = max(cpu - self._cpu, 0), max(cpu, self._cpu)
            # Capped, because a longer gap means that we were the ones kept waiting.
            self._budget.spend(used, waited(min(elapsed, 2 * TICK), used, asleep if psutil.LINUX else not used))
            _check_children(children, self._start.memory_mb)
        self._budget.check()
        if not psutil.LINUX and self._memory_mb() > self._memory_at_start + self._start.memory_mb:
            raise Stopped(f"it used more than the memory limit of {self._start.memory_mb} MB")
        if _too_full(self._start.folder, self._disk_limit):
            raise Stopped(f"it wrote more than the disk limit of {self._start.disk_mb} MB")
        self._watched, self._watching = time.monotonic(), self._watching + time.thread_time() - started


def waited(elapsed: float, used: float, asleep: bool) -> float:
    """Only Linux tells sleeping from waiting for a core, so elsewhere `asleep` is having used no CPU at all."""
    return max(elapsed - used if asleep else (elapsed / WALL_CLOCK_FACTOR - used) * WAITING_FACTOR, 0)


def _activity(processes: list[psutil.Process]) -> tuple[float, bool]:
    """The CPU time of these and of their finished children, and whether all of them are asleep."""
    cpu, asleep = 0.0, True
    for process in processes:
        with suppress(psutil.NoSuchProcess), process.oneshot():
            cpu += sum(process.cpu_times()[:4])
            asleep &= process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    return cpu, asleep


def _check_children(children: list[psutil.Process], memory_mb: int) -> None:
    if len(children) > MAX_PROCESSES:
        raise Stopped(f"it started more than the limit of {MAX_PROCESSES} processes at once")
    held = 0
    for child in children:
        with suppress(psutil.Error):
            held += child.memory_full_info().uss
    if held > memory_mb << 20:
        raise OutOfMemory(f"its processes used more than the memory limit of {memory_mb} MB")


def _too_full(folder: str, limit: int) -> bool:
    folders, size, count = [folder], 0, 0
    for parent in folders:
        try:
            with os.scandir(parent) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    size += entry.stat(follow_symlinks=False).st_size
                    count += 1
                    if size > limit or count > MAX_FOLDER_ENTRIES:
                        return True
        except FileNotFoundError, NotADirectoryError:  # removed while we looked
            continue
        except OSError:  # a folder made so that it cannot be measured
            return True
    return False


def _cause(status: int | None) -> str:
    if status is None:
        raise SandboxUnavailable("the warm process has ended")
    if status >= 0:
        return f"the process exited with code {status}"
    if status == -signal.SIGKILL:
        return "the process was killed, most likely for using too much memory"
    return f"the process ended with {signal.strsignal(-status)}"
