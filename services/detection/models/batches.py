"""Runs row-by-row work in batches: on every core, in bounded memory, and cancellable between batches."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from numpy.typing import NDArray

from ...base.parallel import CORES, Progress, each

_WORK_PER_BATCH = 400_000_000
_CELLS_PER_BATCH = 250_000
_FEWEST_ROWS = 64


def in_batches(
    measure: Callable[[slice], Any], out: NDArray[Any], width: int, cost: int, progress: Progress
) -> NDArray[Any]:
    """`out`, filled by slices of its last axis: the rows, each having `width` cells and taking `cost` products."""
    rows = out.shape[-1]
    size = max(_FEWEST_ROWS, min(_WORK_PER_BATCH // cost, _CELLS_PER_BATCH // width, -(-rows // CORES)))
    lock = Lock()
    done = 0

    def run(start: int) -> None:
        nonlocal done
        stop = min(start + size, rows)
        out[..., start:stop] = measure(slice(start, stop))
        with lock:
            done += stop - start
            progress(done / rows)

    each(run, range(0, rows, size), worthwhile=rows * cost > 2_000_000)
    return out


def progress_span(progress: Progress, start: float, end: float) -> Progress:
    """Reports one part of a job as the stretch from `start` to `end` of the whole."""
    return lambda done: progress(start + (end - start) * done)
