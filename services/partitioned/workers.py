"""Runs Dask tasks on this machine's threads, or on a cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

from ..base.cluster import connected
from ..base.errors import InputError
from ..base.parallel import CORES

Compute: TypeAlias = Callable[[list[Any], Callable[[int], None]], list[Any]]
"""Gives the results of delayed tasks in order, and reports the position of each task as it ends."""


def delayed(value: Any) -> Any:
    try:
        import dask
    except ImportError:
        raise InputError(
            'Partitioned data needs Dask. Install it with: pip install ".[dask]" in the checkout.'
        ) from None
    return dask.delayed(value, traverse=False)


@contextmanager
def workers(scheduler: str | None) -> Iterator[Compute]:
    if scheduler is None:
        with ThreadPoolExecutor(CORES) as pool:  # leaving it waits for running tasks, so none writes afterwards
            yield partial(_on_threads, pool)
        return
    with connected(scheduler) as client:
        yield partial(_on_cluster, client)


def _on_threads(pool: ThreadPoolExecutor, tasks: list[Any], ended: Callable[[int], None]) -> list[Any]:
    import dask

    positions = {task.key: position for position, task in enumerate(tasks)}

    def after(key: Any, *_: Any) -> None:
        if key in positions:
            ended(positions[key])

    hooks = [(None, None, None, after, None)]  # as Callback, but without reaching other threads' computations
    return list(dask.compute(*tasks, scheduler="threads", pool=pool, callbacks=hooks, optimize_graph=False))


def _on_cluster(client: Any, tasks: list[Any], ended: Callable[[int], None]) -> list[Any]:
    from distributed import KilledWorker, as_completed

    futures = client.compute(tasks, optimize_graph=False)
    positions, results = {future.key: position for position, future in enumerate(futures)}, {}
    try:
        for future in as_completed(futures, loop=client.loop):
            results[future.key] = future.result()
            ended(positions[future.key])
    except KilledWorker:
        raise InputError("Dask workers kept dying on one part. Give each more memory, or fewer threads.") from None
    except CancelledError:
        raise InputError("The Dask scheduler went away or cancelled the work. Nothing was written.") from None
    return [results[key] for key in positions]
