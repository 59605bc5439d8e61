"""Where large arrays get their memory."""

import ctypes
import platform

import numpy as np

from .values import Floats

_LARGE = 2**16
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """For a server. By default glibc gives each thread a heap of its own, and each keeps what it has freed."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_ARENA_MAX, 1), (_MMAP_THRESHOLD, 2**25), (_TRIM_THRESHOLD, 2**27)):
            ctypes.CDLL(None).mallopt(option, value)


def pooled(size: int) -> Floats:
    """Uninitialised. The pool reuses freed pages; the system clears new ones first, which takes as long as a sort."""
    if size < _LARGE:
        return np.empty(size)
    import pyarrow as pa

    return np.frombuffer(pa.allocate_buffer(8 * size))
