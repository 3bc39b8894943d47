"""Starting the warm process from which every sandbox is forked."""

import json
import os
import site
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

import eigengrade
from eigengrade.threads import ONE_THREAD

# A sandbox starts with the first tier that holds what its notebook imports, and with all earlier ones. The lists
# are fixed, so that what one student imports never changes what the next one finds.
TIERS = (
    ("numpy", "otter"),
    ("pandas", "scipy", "scipy.linalg", "eigengrade.boundary.tables"),
    (
        *("scipy.stats", "scipy.spatial", "matplotlib.pyplot", "matplotlib.backends.backend_agg", "IPython"),
        *("sklearn.decomposition", "sklearn.linear_model", "sklearn.pipeline", "sklearn.neighbors"),
    ),
)


def tier_for(modules: Iterable[str]) -> int:
    def tier(module: str) -> int:
        package = module.partition(".")[0]
        if package in sys.stdlib_module_names or package in TIERS[0]:
            return 0
        return 1 if package == "pandas" or module == "scipy" or module.startswith("scipy.linalg") else 2

    return max(map(tier, modules), default=0)


class WarmProcess:
    """A new interpreter, not a fork of ours: it inherits neither our memory nor our environment."""

    def __init__(self, workspace: Path, public: Path, preload: Iterable[str], confined: bool) -> None:
        pairs = [socket.socketpair() for _ in TIERS]
        self._controls = [ours for ours, _ in pairs]
        settings = {
            "mode": "auto" if confined else "none",
            "readable": [*library_folders(), str(public)],
            "controls": [theirs.fileno() for _, theirs in pairs],
            "tiers": [[], *TIERS[1:-1], [*TIERS[-1], *preload]],  # a sandbox has its own stand-in for Otter
            "workspace": str(workspace),
        }
        environment = {
            **ONE_THREAD,
            "PYTHONPATH": str(Path(eigengrade.__file__).parents[1]),
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PATH": os.defpath,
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
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno() for _, theirs in pairs],
            start_new_session=True,  # out of Ctrl-C's reach, so that it can clean up
        )
        for _, theirs in pairs:
            theirs.close()

    def fork(self, tier: int) -> tuple[socket.socket, socket.socket]:
        """A new sandbox's channel and lifeline."""
        (channel, their_channel), (lifeline, their_lifeline) = socket.socketpair(), socket.socketpair()
        with their_channel, their_lifeline:
            socket.send_fds(self._controls[tier], [b"!"], [their_channel.fileno(), their_lifeline.fileno()])
        return channel, lifeline

    def load_everything(self) -> None:
        """Ahead of need, for when a core would otherwise be idle."""
        self._controls[-1].send(b"!")

    def close(self) -> None:
        for control in self._controls:
            control.close()
        self._process.wait()


def library_folders() -> list[str]:
    """The standard library and installed packages. Not the rest of `sys.path`, which may hold a course."""
    standard = [sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")]
    return [*standard, *(path for path in sys.path if path.endswith(("site-packages", "dist-packages")))]
