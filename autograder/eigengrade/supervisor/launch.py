"""Starting the warm process from which every sandbox is forked."""

import json
import os
import select
import site
import socket
import struct
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import eigengrade
from eigengrade.supervisor.libraries import TIERS, library_data, library_folders
from eigengrade.supervisor.limits import STARTING_SECONDS
from eigengrade.threads import ONE_THREAD


class WarmProcess:
    """A new interpreter, not a fork of ours: it inherits neither our memory nor our environment."""

    def __init__(self, workspace: Path, public: Path, confined: bool) -> None:
        pairs = [socket.socketpair() for _ in TIERS]
        self._controls = [ours for ours, _ in pairs]
        settings = {
            "mode": "auto" if confined else "none",
            "readable": [*library_folders(), *library_data(), str(public)],
            "controls": [theirs.fileno() for _, theirs in pairs],
            "workspace": str(workspace),
        }
        environment = {
            **ONE_THREAD,
            "PYTHONPATH": str(Path(eigengrade.__file__).parents[1]),
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PATH": f"{sys.prefix}/bin:/usr/local/bin:{os.defpath}",
            "USER": "student",
            "MPLBACKEND": "agg",
            "MATPLOTLIBRC": os.devnull,
            "IPYTHONDIR": str(workspace / "ipython"),
            "JOBLIB_MULTIPROCESSING": "0",
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # fewer page faults in each fork
            "MALLOC_ARENA_MAX": "1",  # each further arena would reserve 64 MB of the memory limit
            **{name: os.environ[name] for name in ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE") if name in os.environ},
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "eigengrade.sandbox.warm", json.dumps(settings)],
            env=environment,
            cwd=workspace,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno() for _, theirs in pairs],
            start_new_session=True,  # out of Ctrl-C's reach, so that it can clean up
        )
        self._stdin: Any = self._process.stdin
        for _, theirs in pairs:
            theirs.close()

    def serve(self, packages: Iterable[str]) -> None:
        """Apart from starting it, so that it can load its own code while we find out what the assignment needs."""
        with suppress(BrokenPipeError), self._stdin:
            self._stdin.write(json.dumps([*TIERS[:-1], [*TIERS[-1], *packages]]).encode())

    def fork(self, tier: int) -> tuple[socket.socket, socket.socket, int | None]:
        """A new sandbox's channel, its lifeline and its id."""
        (channel, their_channel), (lifeline, their_lifeline) = socket.socketpair(), socket.socketpair()
        lifeline.settimeout(STARTING_SECONDS)
        with their_channel, their_lifeline:  # open until the answer, as macOS can lose a file that is closed in transit
            socket.send_fds(self._controls[tier], [b"!"], [their_channel.fileno(), their_lifeline.fileno()])
            ready = select.select([lifeline, self._controls[tier]], [], [], STARTING_SECONDS)[0]
        return channel, lifeline, next_number(lifeline) if lifeline in ready else None

    def load(self, tier: int) -> None:
        """Ahead of need, for when a core would otherwise be idle."""
        self._controls[tier].send(b"!")

    def close(self) -> None:
        for line in (self._stdin, *self._controls):
            line.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STARTING_SECONDS)


def next_number(lifeline: socket.socket) -> int | None:
    data = lifeline.recv(8, socket.MSG_WAITALL)
    return struct.unpack("<q", data)[0] if data else None
