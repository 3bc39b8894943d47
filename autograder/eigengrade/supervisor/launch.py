"""Starting the warm process from which every sandbox is forked."""

import json
import os
import site
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import eigengrade
from eigengrade.supervisor.libraries import TIERS, library_data, library_folders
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

    def fork(self, tier: int, window: int) -> tuple[socket.socket, socket.socket]:
        """A new sandbox's two sockets: its channel's, and its lifeline."""
        (channel, their_channel), (lifeline, their_lifeline) = socket.socketpair(), socket.socketpair()
        with their_channel, their_lifeline:
            socket.send_fds(self._controls[tier], [b"!"], [their_channel.fileno(), their_lifeline.fileno(), window])
        return channel, lifeline

    def load(self, tier: int) -> None:
        """Ahead of need, for when a core would otherwise be idle."""
        self._controls[tier].send(b"!")

    def close(self) -> None:
        for line in (self._stdin, *self._controls):
            line.close()
        self._process.wait()
