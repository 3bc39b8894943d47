"""The judge's handle on one running sandbox: asking it things, and holding it to its limits."""

import math
import os
import signal
import socket
import struct
import time
from contextlib import suppress
from typing import Any

import psutil

from eigengrade.boundary import messages as m
from eigengrade.boundary.channel import Channel, Malformed, new_window
from eigengrade.supervisor.limits import Budget, OutOfMemory, Stopped
from eigengrade.supervisor.warm import WarmProcess

TICK = 0.05
MAX_FOLDER_ENTRIES = 20_000


class SandboxUnavailable(Exception):
    """Never the student's fault: none of their code has run yet."""


class SandboxProcess:
    def __init__(self, warm: WarmProcess, start: m.Start, tier: int, given_bytes: int = 0) -> None:
        self._start, self._disk_limit = start, (start.disk_mb << 20) + given_bytes
        self._budget, self._cpu, self._watched = Budget(0), 0.0, math.inf  # no limit applies until it has started
        with new_window() as window:
            connection, self._lifeline = warm.fork(tier, window.fileno())
            self._channel = Channel(connection, window.fileno(), self._watch, TICK)
        try:
            if (pid := self._next_number()) is None:
                raise SandboxUnavailable("the warm process has ended")
            self._process = psutil.Process(pid)
            self._channel.send(start)
            reply, _ = self._channel.receive()
            if isinstance(reply, m.Raised):
                raise SandboxUnavailable(reply.text)
        except BaseException:
            self.close()
            raise
        self._watched, self._memory_at_start = time.monotonic(), self.memory_mb()

    def ask(self, message: m.Request | m.Reply, value: Any, budget: Budget) -> tuple[Any, Any]:
        """After Stopped, this sandbox is of no more use."""
        self._budget = budget
        try:
            self._channel.send(message, value)
            return self._channel.receive()
        except EOFError:
            if (status := self.close()) == m.OUT_OF_MEMORY:
                raise OutOfMemory(f"it used up the memory limit of {self._start.memory_mb} MB") from None
            raise Stopped(f"it crashed: {_cause(status)}") from None
        except Malformed:
            raise Stopped("it sent the grader something that is not a result") from None

    def memory_mb(self) -> float:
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
            status = self._next_number()
        self._lifeline.close()
        self._channel.close()
        return status

    def _next_number(self) -> int | None:
        data = self._lifeline.recv(8, socket.MSG_WAITALL)
        return struct.unpack("<q", data)[0] if data else None

    def _watch(self) -> None:
        if (elapsed := time.monotonic() - self._watched) < TICK:
            return
        with suppress(psutil.NoSuchProcess):
            used = sum(self._process.cpu_times()[:2]) - self._cpu
            self._cpu += used
            asleep = self._process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
            # Capped, because a longer gap means that we were the ones kept waiting.
            self._budget.spend(used, max(min(elapsed, 2 * TICK) - used, 0) if asleep else 0)
        self._budget.check()
        if not psutil.LINUX and self.memory_mb() > self._memory_at_start + self._start.memory_mb:
            raise Stopped(f"it used more than the memory limit of {self._start.memory_mb} MB")
        if _too_full(self._start.folder, self._disk_limit):
            raise Stopped(f"it wrote more than the disk limit of {self._start.disk_mb} MB")
        self._watched = time.monotonic()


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
        except (FileNotFoundError, NotADirectoryError):  # removed while we looked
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
