"""Both sides are fresh forks that pass large arrays about, and touching memory is their largest overhead."""

import ctypes
import gc

import numpy as np

HEAP_MB = 31  # glibc adapts to blocks of up to 32 MB


def prepare_to_fork() -> None:
    gc.collect()
    gc.freeze()  # or a fork's first collection would copy every page of ours
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)  # a fork that reused our freed blocks would copy those too
    # Freeing a large block makes glibc serve that size from its heap. NumPy asks for huge pages for the second
    # block, and that outlives the array, so a fork's arrays reuse one stretch of huge pages.
    for _ in range(2):
        np.empty(HEAP_MB << 20, np.uint8)
