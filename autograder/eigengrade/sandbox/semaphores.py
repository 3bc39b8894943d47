"""Locks for `multiprocessing`, whose own are files in /dev/shm, a folder that every sandbox would share."""

import _multiprocessing
import ctypes
import mmap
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


def use_unnamed_semaphores() -> None:
    vars(_multiprocessing)["SemLock"] = _Unnamed
