"""The warm process: it imports the libraries once, then forks a sandbox whenever a judge asks.

A judge asks by sending two sockets over the control socket: a channel and a lifeline. The sandbox's id goes out on the
lifeline, and when the judge closes that, or dies, the sandbox is killed and its exit status goes out.
"""

import gc
import io
import json
import os
import select
import signal
import socket
import struct
import sys
from contextlib import redirect_stderr, suppress
from typing import NoReturn

from eigengrade.boundary.channel import Channel
from eigengrade.boundary.memory import prepare_to_fork
from eigengrade.files import remove_tree
from eigengrade.sandbox import runner
from eigengrade.sandbox.confinement import Confinement
from eigengrade.sandbox.practice import practise
from eigengrade.sandbox.preloading import import_as_in_jupyter

NUMBER = struct.Struct("<q")


def main() -> None:
    settings = json.loads(sys.argv[1])
    sys.path.append(sys.path.pop(0))  # PYTHONPATH found us, and must not come before the standard library
    confinement = Confinement(settings["mode"], settings["readable"])
    if tiers := sys.stdin.read():  # nothing comes if the zip was refused
        _serve_tiers([socket.socket(fileno=fd) for fd in settings["controls"]], json.loads(tiers), confinement)
    remove_tree(settings["workspace"])  # done here, because the grader may have been killed
    os._exit(0)


def _serve_tiers(controls: list[socket.socket], tiers: list[list[str]], confinement: Confinement) -> None:
    """Serve the first tier of libraries. A fork serves the next ones, and loads them only once they are asked for."""
    gc.disable()  # importing makes many objects and little garbage
    for module in tiers[0]:
        with suppress(Exception), redirect_stderr(io.StringIO()):
            import_as_in_jupyter(module)
    gc.freeze()
    gc.enable()
    for module in tiers[0]:
        practise(module)
    gc.freeze()  # or the next tier's collections would copy every page of this one
    if not (following := os.fork()):
        controls[0].close()
        if controls[1:] and any(c.recv(1, socket.MSG_PEEK) for c in select.select(controls[1:], [], [])[0]):
            _serve_tiers(controls[1:], tiers[1:], confinement)
        os._exit(0)
    for control in controls[1:]:
        control.close()
    _serve(controls[0], confinement)
    os.waitpid(following, 0)


def _serve(control: socket.socket, confinement: Confinement) -> None:
    prepare_to_fork()
    sandboxes: dict[socket.socket, int] = {}
    listening = [control]
    while listening or sandboxes:
        for ready in select.select([*listening, *sandboxes], [], [])[0]:
            if ready is not control:
                _end(ready, sandboxes.pop(ready), confinement)
            elif not (request := socket.recv_fds(control, 1, 2))[0]:
                listening = []
            elif fds := request[1]:  # without any, the judge only wanted the libraries loaded
                connection, lifeline = (socket.socket(fileno=fd) for fd in fds)
                if not (pid := os.fork()):
                    _become_sandbox(connection, confinement)
                connection.close()
                sandboxes[lifeline] = pid
                _tell(lifeline, pid)


def _become_sandbox(connection: socket.socket, confinement: Confinement) -> NoReturn:
    try:
        os.setsid()
        for stream in range(3):  # anything that sandboxes inherit, they share
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        os.closerange(3, connection.fileno())
        os.closerange(connection.fileno() + 1, 4096)
        runner.serve(Channel(connection), confinement)
    finally:
        os._exit(70)


def _end(lifeline: socket.socket, pid: int, confinement: Confinement) -> None:
    for kill in (os.kill, os.killpg):  # confined processes cannot leave the group
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    confinement.clean_up_after(pid)
    _tell(lifeline, status)
    lifeline.close()


def _tell(lifeline: socket.socket, number: int) -> None:
    with suppress(OSError):
        lifeline.sendall(NUMBER.pack(number))


if __name__ == "__main__":
    main()
