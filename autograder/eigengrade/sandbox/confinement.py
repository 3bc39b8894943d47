"""Taking away, for good, what a sandbox must not be able to do."""

import ctypes
import importlib
import os
import pwd
import resource
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from eigengrade.boundary.messages import Allowance, Start
from eigengrade.files import remove_tree
from eigengrade.sandbox.workers import fit_multiprocessing

# Its audit trail, which we do not use, would load pydantic into every sandbox: a tenth of a second and 12 MB.
sys.modules["nono_py.audit"] = ModuleType("nono_py.audit")
import nono_py  # noqa: E402

SYSTEM_READABLE = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/System/Library"),
    *("/usr/share/zoneinfo", "/etc/localtime", "/usr/share/fonts", "/etc/mime.types", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)
READABLE_WITH = {
    "network": (
        *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf", "/etc/services"),
        *("/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust"),
        "/usr/share/ca-certificates",
    ),
    "processes": (
        *("/bin", "/usr/bin", "/usr/local/bin", "/usr/libexec", "/dev/zero"),
        *(f"{sys.prefix}/bin", f"{sys.prefix}/pyvenv.cfg", f"{sys.base_prefix}/bin"),
    ),
}
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


class Confinement:
    """One of three modes.

    "paths": Landlock or Seatbelt allows a list of paths. "user": where there is neither, root becomes a user
    that owns nothing. "none": limits only.
    """

    def __init__(self, mode: str, readable: list[str]) -> None:
        if mode == "auto":
            mode = "user" if not nono_py.is_supported() and os.geteuid() == 0 else "paths"
        self.mode = mode
        self._readable = [path for path in (*readable, *SYSTEM_READABLE) if os.path.exists(path)]
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._syscalls: Any = None
        if sys.platform == "linux" and mode != "none":
            with suppress(RuntimeError):  # libseccomp is missing, which each sandbox then reports
                self._syscalls = importlib.import_module("eigengrade.sandbox.syscalls")
            fit_multiprocessing()
        self._since = time.time() - 1

    def apply(self, start: Start) -> None:
        parent = os.getppid()
        self._limit(start)
        if self.mode == "paths":
            self._allow_paths(start.folder, start.allow)
        elif self.mode == "user":
            self._switch_user(start.folder)
        if sys.platform == "linux":
            if self.mode != "none":
                self._drop_capabilities()
            self._libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that the supervisor finds orphans too
            self._libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # last, as a change of user clears it
            if os.getppid() != parent:
                os._exit(70)
            if self.mode != "none":
                if not self._syscalls:
                    raise OSError("libseccomp is not installed (on Debian and Ubuntu, install libseccomp2)")
                # Another user's processes, and those outside a new Landlock's scope, cannot be signalled anyway.
                signals = "processes" in start.allow and (self.mode == "user" or nono_py.detect_abi().has_scoping)
                self._syscalls.load_filter(frozenset(start.allow), signals)

    def clean_up_after(self, pid: int) -> None:
        """A user of its own can still write where everyone can, so remove what it left there."""
        if self.mode == "user":
            for folder in filter(os.path.isdir, SHARED_FOLDERS):
                for path in Path(folder).iterdir():
                    with suppress(OSError):
                        if (status := path.lstat()).st_uid == _user_for(pid) and status.st_ctime > self._since:
                            remove_tree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def _limit(self, start: Start) -> None:
        limits = {resource.RLIMIT_FSIZE: start.disk_mb << 20, resource.RLIMIT_CORE: 0, resource.RLIMIT_NOFILE: 256}
        if sys.platform == "linux":
            with suppress(OSError):
                Path("/proc/self/oom_score_adj").write_bytes(b"1000")  # in a full container, the judge survives
        elif self.mode != "none" and "processes" not in start.allow:
            limits[resource.RLIMIT_NPROC] = 0
        for limit, value in limits.items():
            ceiling = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (value if ceiling == resource.RLIM_INFINITY else min(value, ceiling),) * 2)

    def _allow_paths(self, folder: str, allow: list[Allowance]) -> None:
        if not nono_py.is_supported():
            raise OSError("this system has no Landlock, and only root can switch to another user")
        allowed = nono_py.CapabilitySet()
        own_process = [f"/proc/{os.getpid()}"] if sys.platform == "linux" else []
        extra = [path for allowance in allow for path in READABLE_WITH[allowance] if os.path.exists(path)]
        for path in (*self._readable, *own_process, *extra):
            (allowed.allow_path if os.path.isdir(path) else allowed.allow_file)(path, nono_py.AccessMode.READ)
        allowed.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
        allowed.allow_path(folder, nono_py.AccessMode.READ_WRITE)
        if sys.platform == "linux":
            nono_py.apply_landlock(allowed)  # the network is left to the seccomp filter, which covers UDP too
        else:
            if "network" not in allow:
                allowed.block_network()
            nono_py.apply(allowed)

    def _switch_user(self, folder: str) -> None:
        user = _user_for(os.getpid())
        for path in (Path(folder), *Path(folder).rglob("*")):
            os.chown(path, user, user, follow_symlinks=False)
        os.umask(0o077)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)

    def _drop_capabilities(self) -> None:
        header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this process
        if self._libc.capset(header, (ctypes.c_uint32 * 6)()):
            raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _user_for(pid: int) -> int:
    """An id that no account has. It differs between sandboxes that run at the same time."""
    user = 40_000 + pid % 20_000
    with suppress(KeyError):
        while pwd.getpwuid(user):
            user += 1
    return user
