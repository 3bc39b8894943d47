"""Making `multiprocessing` work in a sandbox.

Its own locks are files in /dev/shm, which every sandbox would share, and its fork server needs a socket.
"""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
from typing import Any

_SemLock: Any = _multiprocessing.SemLock
_LIBC = ctypes.CDLL(None)
_KEPT: list[mmap.mmap] = []


class _Unnamed:
    """The same object, around a semaphore in memory that threads and forks share."""

    SEM_VALUE_MAX = _SemLock.SEM_VALUE_MAX

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        _KEPT.append(memory := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        _LIBC.sem_init(ctypes.c_void_p(address), 1, value)
        return _SemLock._rebuild(address, kind, maxvalue, None)


def fit_multiprocessing() -> None:
    vars(_multiprocessing)["SemLock"] = _Unnamed
    # Only the default changes: after `set_start_method`, a notebook's own call of that would raise.
    vars(vars(multiprocessing.context)["_default_context"])["_default_context"] = multiprocessing.get_context("fork")
