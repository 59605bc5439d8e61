"""Loads what the first upload and the Compare tab need while the user is reading, so that no click waits for it.

Models are left out: compiling all their kernels would hold up the page for seconds, and a fit shows its progress.
"""

import atexit
import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module

import numpy as np
import pyarrow as pa

from ..detection.rules import RULES
from ..engine import pipeline
from ..recipes.recipe import Recipe, Step
from ..tables.table import Table

_QUIET_SECONDS = 0.3
_LIBRARIES = ("pandas", "chardet", "..reading.reader")


class Warming:
    """It starts after the first request, and takes each of its steps only when the server has been quiet."""

    def __init__(self) -> None:
        self._busy, self._last = 0, 0.0
        self._lock = threading.Lock()
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._busy += 1
            if self._thread.ident is None:
                self._thread.start()
                atexit.register(self._end)
        try:
            yield
        finally:
            with self._lock:
                self._busy, self._last = self._busy - 1, time.monotonic()

    def _run(self) -> None:
        for step in _steps():
            while self._busy or time.monotonic() - self._last < _QUIET_SECONDS:
                if self._ending.wait(_QUIET_SECONDS / 3):
                    return
            if self._ending.is_set():
                return
            step()

    def _end(self) -> None:
        """A thread that is cut off inside a native library can crash the process as it exits."""
        self._ending.set()
        self._thread.join()


def _steps() -> Iterator[Callable[[], object]]:
    yield from (partial(import_module, library, __package__) for library in _LIBRARIES)
    yield from (partial(_try, rule.name) for rule in RULES)
    yield gc.collect
    yield gc.freeze  # or every full collection would walk all that the libraries hold, and stall a request


def _try(method: str) -> None:
    table = Table.from_arrow(pa.table({"x": np.random.default_rng(0).lognormal(size=4000)}))
    pipeline.fit(Recipe(steps=(Step(columns=("x",), method=method),)), table).fitted()
