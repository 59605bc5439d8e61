"""Slow work in the background. Its state lies in files, so any worker can report on it or take its result.

A job runs for as long as some page keeps asking for it. Cancelling, changing a setting and closing the tab all
end it the same way, and a result can never reach a page that has moved on.
"""

import os
import sys
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .cache import Shelf
from .errors import InputError
from .faults import describe_fault
from .files import writing
from .runner import Made, Runner
from .settings import Settings
from .storage.records import PRIVATE, subfolder
from .storage.uploads import Uploads
from .values import Value

QUICK = 1.0
"""Seconds that work may run before it counts as slow, and needs one of the limited places."""
_FIRST_WAIT, _LATER_WAIT = 0.6, 0.2
_UNWANTED_AFTER = 6.0
_RESULTS_KEPT = 24


class Status(Value):
    done: float = 0.0
    note: str = ""
    failure: str | None = None


class Pending(Exception):
    """The result is not ready. Ask again."""

    def __init__(self, label: str, job: str, status: Status) -> None:
        super().__init__(label)
        self.label, self.job, self.status = label, job, status


class _Unwanted(Exception):
    pass


class _Slow(Exception):
    pass


class Jobs(Runner):
    def __init__(self, uploads: Uploads, settings: Settings) -> None:
        self._uploads, self._settings = uploads, settings
        self._places = subfolder(settings.data_dir, "places")
        self._room = threading.Semaphore(4 * settings.max_fits + 8)

    def run(self, shelf: Shelf, label: str, work: Callable[..., Made], kind: type[Made]) -> Made:
        """The result if it comes within a moment; otherwise raises Pending."""
        if not shelf.holds("result"):
            job = subfolder(self._uploads.folder(shelf.root), "results") / shelf.key
            if (stored := _stored(job, kind)) is not None:
                return shelf.keep("result", lambda: stored)
            job.with_suffix(".wanted").touch(mode=PRIVATE)
            self._wait(shelf, job, label, _FIRST_WAIT if self._start(shelf, job, work) else _LATER_WAIT)
            if not shelf.holds("result"):
                return self.run(shelf, label, work, kind)
        return super().run(shelf, label, work, kind)

    def cancel(self, upload: str, job: str) -> None:
        """The job ends within a second, unless another page still asks for it."""
        if not job.isalnum():
            return
        almost_stale = time.time() - _UNWANTED_AFTER + 0.8
        with suppress(FileNotFoundError):
            os.utime(self._uploads.folder(upload) / "results" / f"{job}.wanted", (almost_stale, almost_stale))

    def _wait(self, shelf: Shelf, job: Path, label: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not shelf.holds("result") and not job.with_suffix(".result").exists():
            status = _status(job)
            if status.failure is not None:
                job.with_suffix(".status").unlink(missing_ok=True)
                raise InputError(status.failure)
            if time.monotonic() > deadline:
                raise Pending(label, job.name, status)
            time.sleep(0.005)

    def _start(self, shelf: Shelf, job: Path, work: Callable[..., Value]) -> bool:
        """Whoever holds the job's lock is running it. The system frees the lock of a process that dies."""
        lock = FileLock(job.with_suffix(".lock"), thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        finished = shelf.holds("result") or job.with_suffix(".result").exists() or _status(job).failure is not None
        if finished or not self._room.acquire(blocking=False):
            lock.release()
            if finished:
                return False
            raise InputError(
                f"Too many fits are waiting: the limit is {self._settings.max_fits} at a time. Try again soon."
            )
        note = "The server stopped during the last try, so it has begun again." if _has_status(job) else ""
        threading.Thread(target=self._work, args=(shelf, job, work, lock, note), daemon=True).start()
        return True

    def _work(self, shelf: Shelf, job: Path, work: Callable[..., Value], lock: FileLock, note: str) -> None:
        if sys.platform == "linux":  # where a priority belongs to the thread, and passes to the threads it starts
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
        with ExitStack() as held, suppress(OSError):
            held.callback(self._room.release)
            held.callback(lock.release)
            try:
                result = self._compute(work, _Reporter(job, note, self._places, self._settings, held))
                shelf.keep("result", lambda: result)
                _store(job, result)
            except _Unwanted:
                pass
            except Exception as error:
                _report(job, Status(failure=describe_fault(error)))
                return
            job.with_suffix(".status").unlink(missing_ok=True)

    def _compute(self, work: Callable[..., Value], progress: "_Reporter") -> Value:
        scheduler = self._settings.scheduler
        if scheduler is None:
            return work(progress=progress)

        def while_quick(done: float) -> None:
            if progress.slow:
                raise _Slow
            progress(done)

        with suppress(_Slow):
            return work(progress=while_quick)
        from .cluster import run_on_cluster

        return run_on_cluster(scheduler, work, progress)


class WaitsOnce(Runner):
    """For one request: several areas may need the same slow result, and only the first should wait for it."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._pending: dict[str, tuple[str, Status]] = {}

    def run(self, shelf: Shelf, label: str, work: Callable[..., Made], kind: type[Made]) -> Made:
        if shelf.key in self._pending:
            raise Pending(label, *self._pending[shelf.key])
        try:
            return self._jobs.run(shelf, label, work, kind)
        except Pending as pending:
            self._pending[shelf.key] = pending.job, pending.status
            raise


class _Reporter:
    """The `progress` of one job. It is also where slow work waits its turn, and where unwanted work ends."""

    def __init__(self, job: Path, note: str, places: Path, settings: Settings, held: ExitStack) -> None:
        self._job, self._note, self._held = job, note, held
        self._places = [FileLock(places / str(place), thread_local=False) for place in range(settings.max_fits)]
        self._started, self._reported, self._placed = time.monotonic(), 0.0, False
        self._one_at_a_time = threading.Lock()

    @property
    def slow(self) -> bool:
        return time.monotonic() - self._started > QUICK

    def __call__(self, done: float) -> None:
        with self._one_at_a_time:
            while self.slow and not self._placed and not self._take_place():
                self._tell(done, f"Waiting its turn: the limit is {len(self._places)} slow fits at a time.")
                time.sleep(0.2)
            if time.monotonic() - self._reported > 0.15:
                self._tell(done, self._note)

    def _take_place(self) -> bool:
        for place in self._places:
            with suppress(Timeout):
                self._held.enter_context(place.acquire(blocking=False))
                self._placed = True
                break
        return self._placed

    def _tell(self, done: float, note: str) -> None:
        try:
            wanted = time.time() - self._job.with_suffix(".wanted").stat().st_mtime < _UNWANTED_AFTER
        except FileNotFoundError:
            wanted = False
        if not wanted:
            raise _Unwanted
        _report(self._job, Status(done=done, note=note))
        self._reported = time.monotonic()


def _has_status(job: Path) -> bool:
    return job.with_suffix(".status").exists()


def _status(job: Path) -> Status:
    try:
        return Status.model_validate_json(job.with_suffix(".status").read_bytes())
    except (OSError, ValueError):
        return Status()


def _report(job: Path, status: Status) -> None:
    with suppress(OSError), writing(job.with_suffix(".status"), mode=PRIVATE) as file:
        file.write(status.model_dump_json().encode())


def _store(job: Path, result: Value) -> None:
    """zlib at level 0 adds a checksum and nothing else. A full disk only costs other workers a refit."""
    with suppress(OSError):
        with writing(job.with_suffix(".result"), mode=PRIVATE) as file:
            file.write(zlib.compress(result.model_dump_json().encode(), 0))
        for old in sorted(job.parent.glob("*.result"), key=lambda path: path.stat().st_mtime)[:-_RESULTS_KEPT]:
            old.unlink()


def _stored(job: Path, kind: type[Made]) -> Made | None:
    path = job.with_suffix(".result")
    try:
        return kind.model_validate_json(zlib.decompress(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, zlib.error):
        path.unlink(missing_ok=True)
        return None
