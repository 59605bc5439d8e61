"""The `progress` of a job. It is also where slow work waits its turn, and where unwanted work ends."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from ...base.errors import InputError
from ..settings import Settings
from ..storage.records import subfolder
from .state import Job, Status

QUICK = 1.5
"""Seconds that work may run before it counts as slow, and needs one of the limited places."""
_LONGEST_STEP = 0.25
"""The most that one gap between reports counts for, so that a small fit is not slow for importing or compiling."""
_REPORT_EVERY = 0.15
WAITING_PER_SLOT = 8


class Cancelled(Exception):
    pass


def process_is_ending() -> bool:
    return not threading.main_thread().is_alive()


class FitSlots:
    """One lock file per slow fit that may run, shared by all workers. The queue for them is each worker's own."""

    def __init__(self, settings: Settings) -> None:
        self._folder, self._count = subfolder(settings.data_dir, "places"), settings.max_fits
        self._queue = threading.Semaphore(WAITING_PER_SLOT * settings.max_fits)

    def take(self, held: ExitStack, waiting: Callable[[str], None]) -> None:
        if not self._queue.acquire(blocking=False):
            raise InputError(f"Too many slow fits are waiting: the limit is {self._count} at a time. Try again soon.")
        try:
            while not any(self._try(slot, held) for slot in range(self._count)):
                waiting(f"Waiting its turn: the limit on slow fits is {self._count} at a time.")
                time.sleep(_REPORT_EVERY)
        finally:
            self._queue.release()

    def _try(self, slot: int, held: ExitStack) -> bool:
        with suppress(Timeout):
            held.enter_context(FileLock(self._folder / str(slot), thread_local=False).acquire(blocking=False))
            return True
        return False


class JobProgress:
    def __init__(self, job: Job, starts: int, slots: FitSlots, held: ExitStack) -> None:
        self._job, self._starts, self._slots, self._held = job, starts, slots, held
        self._note = "The server stopped during the last try, so it has begun again." if starts > 1 else ""
        self._spent, self._called, self._reported, self._has_slot = 0.0, time.monotonic(), 0.0, False
        self._one_at_a_time = threading.Lock()

    @property
    def slow(self) -> bool:
        return self._spent > QUICK

    def __call__(self, done: float) -> None:
        with self._one_at_a_time:
            now = time.monotonic()
            self._spent, self._called = self._spent + min(now - self._called, _LONGEST_STEP), now
            if self.slow and not self._has_slot and done < 1:
                self._slots.take(self._held, lambda note: self._tell(done, note))
                self._has_slot = True
            if now - self._reported > _REPORT_EVERY:
                self._tell(done, self._note)

    def _tell(self, done: float, note: str) -> None:
        if not self._job.wanted or process_is_ending():
            raise Cancelled
        self._job.report(Status(done=done, note=note, starts=self._starts))
        self._reported = time.monotonic()
