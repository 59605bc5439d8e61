"""Large arrays from Arrow's memory pool."""

import numpy as np

from .values import Floats

_LARGE = 2**16


def pooled(size: int) -> Floats:
    """Uninitialised. The pool reuses freed pages; the system clears new ones first, which takes as long as a sort."""
    if size < _LARGE:
        return np.empty(size)
    import pyarrow as pa

    return np.frombuffer(pa.allocate_buffer(8 * size))
