"""Loads the heavy libraries and compiles the kernels while the user is reading, so that no click waits for them."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import numpy as np
import pyarrow as pa

from . import pipeline
from .detection.registry import METHODS
from .recipe import Recipe, Step
from .table import Table

_QUIET_SECONDS = 0.3
_LIBRARIES = ("pandas", "chardet", "scipy.special", "numba", "sklearn.model_selection")


class Warming:
    """It starts after the first request, and takes each of its steps only when the server has been quiet."""

    def __init__(self) -> None:
        self._busy, self._last = 0, 0.0
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, daemon=True)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._busy += 1
            if self._thread.ident is None:
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._busy, self._last = self._busy - 1, time.monotonic()

    def _run(self) -> None:
        for library in _LIBRARIES:
            self._wait_for_quiet()
            import_module(library)
        values = np.random.default_rng(0).lognormal(size=(2, 4000))
        for method in METHODS:
            self._wait_for_quiet()
            table = Table.from_arrow(pa.table({"x": values[0], "y": values[1]}))
            pipeline.fit(Recipe(steps=(Step(columns=("x", "y"), method=method),)), table).fitted()
        self._wait_for_quiet()
        gc.collect()
        gc.freeze()  # or every full collection would walk all that the libraries hold, and stall a request

    def _wait_for_quiet(self) -> None:
        while self._busy or time.monotonic() - self._last < _QUIET_SECONDS:
            time.sleep(_QUIET_SECONDS / 3)
