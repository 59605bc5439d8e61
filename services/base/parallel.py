"""Spreads work that releases the GIL (numpy, Arrow, `nogil` kernels) over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")

Progress: TypeAlias = Callable[[float], None]
"""Told the share of the work done, from 0 to 1. It raises to cancel the work."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def no_progress(done: float) -> None:
    """For callers that neither watch nor cancel."""


def each(work: Callable[[Item], Made], items: Iterable[Item], *, worthwhile: bool = True) -> list[Made]:
    """`work` on every item, in order. A pool per call lets calls nest, and keeps one user's queue from another's."""
    todo = list(items)
    if len(todo) < 2 or not worthwhile:
        return [work(item) for item in todo]
    with ThreadPoolExecutor(min(CORES, len(todo))) as pool:
        return list(pool.map(work, todo))
