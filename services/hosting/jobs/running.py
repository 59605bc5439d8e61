"""Starts jobs, and waits a moment for them."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock

from ...base.cache import CacheScope
from ...base.cluster import run_on_cluster
from ...base.errors import InputError
from ...base.faults import describe_fault
from ...base.runner import Made, Runner
from ...base.values import Value
from ..settings import Settings
from ..storage.records import subfolder
from ..storage.uploads import Uploads
from .progress import Cancelled, FitSlots, JobProgress, process_is_ending
from .state import Job, NoResult, Status

_FIRST_WAIT, _LATER_WAIT = 0.6, 0.2
_MOST_STARTS = 2
"""A fit that takes its worker down, as by running out of memory, must not go on to take down every other."""


class Pending(Exception):
    """The result is not ready. Ask again."""

    def __init__(self, label: str, job: str, status: Status) -> None:
        super().__init__(label)
        self.label, self.job, self.status = label, job, status


class _Slow(Exception):
    pass


class Jobs(Runner):
    def __init__(self, uploads: Uploads, settings: Settings) -> None:
        self._uploads, self._scheduler, self._slots = uploads, settings.scheduler, FitSlots(settings)
        self._unreported: dict[Job, str] = {}
        """Failures that a full disk kept out of the job's status."""

    def run(self, cache: CacheScope, label: str, work: Callable[..., Made], kind: type[Made]) -> Made:
        """The result if it comes within a moment; otherwise raises Pending."""
        job = self._job(cache.root, f"{kind.__name__}-{cache.key}")
        with suppress(NoResult):
            return cache.keep("result", lambda: job.result(kind))
        subfolder(self._uploads.folder(cache.root), "results")
        if not job.wanted:
            self._failure(job)  # nobody stayed to read it, and its cause may have passed
        job.want()
        deadline = time.monotonic() + (_FIRST_WAIT if self._start(cache, job, work) else _LATER_WAIT)
        while True:
            with suppress(NoResult):
                return cache.keep("result", lambda: job.result(kind))
            if (failure := self._failure(job)) is not None:
                raise InputError(failure)
            if time.monotonic() > deadline:
                raise Pending(label, job.path.name, job.status)
            time.sleep(0.01)

    def cancel(self, upload: str, job: str) -> None:
        """The job ends within a second, unless another page still asks for it."""
        if re.fullmatch(r"\w+-\w+", job):
            self._job(upload, job).cancel()

    def _job(self, upload: str, name: str) -> Job:
        return Job(self._uploads.folder(upload) / "results" / name)

    def _failure(self, job: Job) -> str | None:
        """Told once, so that asking again tries again."""
        failure = self._unreported.pop(job, None) or job.status.failure
        if failure is not None:
            job.clear()
        return failure

    def _fail(self, job: Job, failure: str) -> None:
        job.report(Status(failure=failure))
        if job.status.failure is None and job.wanted:
            self._unreported[job] = failure

    def _start(self, cache: CacheScope, job: Job, work: Callable[..., Value]) -> bool:
        if (lock := job.take()) is None:
            return False
        with ExitStack() as unless_started:
            unless_started.callback(lock.release)
            status = job.status
            if cache.holds("result") or job.finished or status.failure or job in self._unreported:
                return False
            if status.starts >= _MOST_STARTS:
                self._fail(job, "The server stopped twice during this fit, perhaps short of memory. Try fewer columns.")
                return False
            job.report(Status(starts=status.starts + 1))
            # Not a daemon: a process that ends while a thread is inside BLAS can crash. The work ends itself instead.
            threading.Thread(target=self._work, args=(cache, job, work, lock, status.starts + 1), daemon=False).start()
            unless_started.pop_all()
        return True

    def _work(self, cache: CacheScope, job: Job, work: Callable[..., Value], lock: FileLock, starts: int) -> None:
        if sys.platform == "linux":  # where a priority belongs to the thread, and passes to the threads it starts
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
        with ExitStack() as held:
            held.callback(lock.release)
            try:
                self._keep(cache, job, self._compute(work, JobProgress(job, starts, self._slots, held)))
            except Cancelled:
                pass
            except Exception as error:
                if not process_is_ending():  # which makes thread pools refuse work
                    return self._fail(job, describe_fault(error))
            return job.clear()

    def _keep(self, cache: CacheScope, job: Job, result: Value) -> None:
        """A full disk only costs other workers a refit, as long as this one can hold the result."""
        if not job.path.parent.exists():
            raise Cancelled
        cache.keep("result", lambda: result)
        try:
            job.store(result, self._uploads.space)
        except (InputError, OSError):
            if not cache.holds("result"):
                raise

    def _compute(self, work: Callable[..., Value], progress: JobProgress) -> Value:
        """Work begins here even with a cluster, since a quick fit ends before its data could be sent."""
        if self._scheduler is None:
            return work(progress=progress)

        def while_quick(done: float) -> None:
            progress(done)
            if progress.slow and done < 1:
                raise _Slow

        with suppress(_Slow):
            return work(progress=while_quick)
        return run_on_cluster(self._scheduler, work, progress)


class WaitsOnce(Runner):
    """For one request: several areas may need the same slow result, and only the first should wait for it."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._pending: dict[str, tuple[str, Status]] = {}

    def run(self, cache: CacheScope, label: str, work: Callable[..., Made], kind: type[Made]) -> Made:
        if cache.key in self._pending:
            raise Pending(label, *self._pending[cache.key])
        try:
            return self._jobs.run(cache, label, work, kind)
        except Pending as pending:
            self._pending[cache.key] = pending.job, pending.status
            raise
