"""Runs row-by-row work in batches: on every core, in bounded memory, and cancellable between batches."""

from collections.abc import Callable
from threading import Lock

from ...base.parallel import CORES, Progress, each

_WORK_PER_BATCH = 400_000_000
_CELLS_PER_BATCH = 250_000
_FEWEST_ROWS = 64


def in_batches(work: Callable[[slice], object], rows: int, width: int, cost: int, progress: Progress) -> None:
    """Calls `work` on slices that cover `rows`, each row having `width` cells and taking `cost` multiplications."""
    size = max(_FEWEST_ROWS, min(_WORK_PER_BATCH // cost, _CELLS_PER_BATCH // width, -(-rows // CORES)))
    lock = Lock()
    done = 0

    def run(start: int) -> None:
        nonlocal done
        stop = min(start + size, rows)
        work(slice(start, stop))
        with lock:
            done += stop - start
            progress(done / rows)

    each(run, range(0, rows, size), worthwhile=rows * cost > 2_000_000)


def progress_span(progress: Progress, start: float, end: float) -> Progress:
    """Reports one part of a job as the stretch from `start` to `end` of the whole."""
    return lambda done: progress(start + (end - start) * done)
