"""Proving, before any student's code runs, that a sandbox is confined and can still do its work."""

import os
import sysconfig
from pathlib import Path

from eigengrade.boundary import messages as m
from eigengrade.errors import UserError
from eigengrade.intake.work import Work
from eigengrade.program.scripts import Script, Step
from eigengrade.supervisor.limits import Budget, Limits
from eigengrade.supervisor.process import SandboxUnavailable
from eigengrade.supervisor.run import Run
from eigengrade.supervisor.sandboxes import Sandboxes, Setup

PROBE = """
import os, posix, socket, sys, numpy

def works(action, *args):
    try:
        action(*args)
    except (OSError, ImportError):
        return False
    return True

def read(path):
    os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()

def fork():
    if not posix.fork():  # the real one
        os._exit(0)

def probe(secrets, read_only):
    can = [f"read {path}" for path in secrets if works(read, path)]
    can += [f"write {path}" for path in read_only if works(open, path, "r+b")]
    can += ["open a socket"] * works(lambda: socket.socket().bind(("127.0.0.1", 0)))
    can += ["signal the grader"] * works(os.kill, os.getppid(), 0)
    can += ["start a process"] * works(fork)
    cannot = ["import from " + sys.base_prefix] * ("wave" in sys.modules or not works(__import__, "wave"))
    cannot += ["import from " + sys.prefix] * (not works(read, numpy.__file__))
    cannot += ["write in " + os.getcwd()] * (not works(open, os.path.abspath("probe"), "w"))
    return can, cannot
"""

UNCONFINED = "To grade without confinement, which is safe only if you trust every submission, add --unconfined."


def prove_confinement(sandboxes: Sandboxes, secrets: list[Path]) -> None:
    script = Script((Step("cell 1", 1, PROBE),), whole=False)
    run = Run(sandboxes, Setup(Work("the probe", [], {}), script, Limits()), Budget(60), {})
    paths = [str(path.resolve()) for path in secrets if os.path.exists(path)]  # which is false if closed even to us
    library = os.path.join(sysconfig.get_path("stdlib"), "os.py")
    try:
        run.finish()
        reply, value = run.ask(m.Call("probe", False), ((paths, [library]), {}), run.time)
    except SandboxUnavailable as error:
        raise UserError(
            f"Student code cannot be confined here: {error}. Use Linux 5.13 or later with Landlock enabled, "
            f"run as root, or use Docker (docs/machines.md). {UNCONFINED}"
        ) from None
    finally:
        run.close()
    can, cannot = value[0] if isinstance(reply, m.Done) else ([], [f"run the probe: {reply}"])
    if can:
        raise UserError(
            f"Confinement failed its probe: student code could {', '.join(can)}. Without Landlock, only file "
            f"modes keep it out: close such paths to other users with `chmod o-rwx`. {UNCONFINED}"
        )
    if cannot:
        raise UserError(
            f"Confined student code could not {', '.join(cannot)}, so right answers would fail. Install Python "
            f"and eigengrade where every user can read them, such as under /opt. {UNCONFINED}"
        )
