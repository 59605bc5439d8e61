"""Runs one slow fit on a Dask cluster, with progress and cancelling."""

import pickle
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from .errors import InputError
from .faults import describe_fault
from .parallel import Progress
from .runner import Made

PATIENCE = 10.0
"""Seconds to wait for the scheduler to answer, and then for its first worker."""
_TOPIC = "outlierlab-progress"
_REPORT_EVERY = 0.2


def run_on_cluster(scheduler: str, work: Callable[..., Made], progress: Progress) -> Made:
    """When `progress` raises, or this process dies, the scheduler drops the task and the worker stops it."""
    key = f"outlierlab-fit-{secrets.token_hex(8)}"
    shares: dict[str, float] = {}
    with connected(scheduler) as client:
        from distributed import KilledWorker

        client.subscribe_topic(_TOPIC, lambda event: shares.update([event[1]]))
        try:
            sent = client.scatter(pickle.dumps(work), hash=False, timeout=PATIENCE)
            future = client.submit(_on_worker, key, sent, key=key)
            while not future.done():
                progress(shares.get(key, 0.0))
                time.sleep(0.05)
            result = future.result()
        except (KilledWorker, CancelledError, OSError):
            raise InputError(
                "The Dask cluster lost this fit: a worker or the scheduler stopped, perhaps short of memory. Try again."
            ) from None
        except (ImportError, RuntimeError):
            raise InputError("The Dask cluster cannot run this fit. Install the same OutlierLab on it.") from None
    if isinstance(result, InputError):
        raise result
    return result


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """A Dask client whose scheduler has at least one worker."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. Install it with: pip install ".[dask]" in the checkout.') from None
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address, and that it runs.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {scheduler} has no workers. Start some and try again.") from None
        yield client


def _on_worker(key: str, pickled: bytes) -> Any:
    """A failure is returned, because Dask logs a raised one with its text and the task's arguments."""
    from distributed import get_worker

    worker, reported = get_worker(), 0.0

    def progress(done: float) -> None:
        nonlocal reported
        if getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
            raise InputError("The fit was cancelled.")
        if time.monotonic() - reported > _REPORT_EVERY:
            reported = time.monotonic()
            worker.log_event(_TOPIC, (key, float(done)))

    try:
        return pickle.loads(pickled)(progress=progress)
    except Exception as error:
        return InputError(describe_fault(error))
