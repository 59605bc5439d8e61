"""The files of one job, in its upload's `results` folder."""

import os
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ...base.errors import InputError
from ...base.runner import Made
from ...base.values import Value
from ..storage.records import PRIVATE, read_record, sealed, write_private
from ..storage.space import Space

UNWANTED_AFTER = 6.0
"""Seconds without a page asking, after which a job ends."""
_AFTER_CANCEL = 0.8
_RESULTS_KEPT = 24
"""Of each kind, so that the small results of a moving slider do not push out the fit that they come from."""


class Status(Value):
    done: float = 0.0
    note: str = ""
    failure: str | None = None
    starts: int = 0
    """A job that ends removes its status, so one that finds a status was cut short this many times."""


class NoResult(Exception):
    pass


@dataclass(frozen=True)
class Job:
    """`path` ends in KIND-KEY."""

    path: Path

    def want(self) -> None:
        self._file("wanted").touch(mode=PRIVATE)

    def cancel(self) -> None:
        """Leaves another page that wants the same result a moment to say so."""
        almost_stale = time.time() - UNWANTED_AFTER + _AFTER_CANCEL
        with suppress(OSError):
            os.utime(self._file("wanted"), (almost_stale, almost_stale))

    @property
    def wanted(self) -> bool:
        try:
            return time.time() - self._file("wanted").stat().st_mtime < UNWANTED_AFTER
        except FileNotFoundError:
            return False

    def take(self) -> FileLock | None:
        """Whoever holds the job's lock is running it. The system frees the lock of a process that dies."""
        lock = FileLock(self._file("lock"), thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock

    @property
    def status(self) -> Status:
        try:
            return read_record(self._file("status"), Status, "status")
        except (InputError, OSError):
            return Status()

    def report(self, status: Status) -> None:
        with suppress(InputError, OSError):
            write_private(self._file("status"), sealed(status), durable=False)

    def clear(self) -> None:
        with suppress(OSError):
            self._file("status").unlink()

    @property
    def finished(self) -> bool:
        return self._file("result").exists()

    def result(self, kind: type[Made]) -> Made:
        try:
            return kind.model_validate_json(zlib.decompress(self._file("result").read_bytes()))
        except FileNotFoundError:
            raise NoResult from None
        except (ValueError, zlib.error):
            self._file("result").unlink(missing_ok=True)
            raise NoResult from None

    def store(self, result: Value, space: Space) -> None:
        content = zlib.compress(result.model_dump_json().encode(), 0)  # level 0 adds a checksum and nothing else
        alike = self.path.parent.glob(f"{type(result).__name__}-*.result")
        with suppress(FileNotFoundError):
            for old in sorted(alike, key=os.path.getmtime)[: 1 - _RESULTS_KEPT]:
                old.unlink()
        space.write(self._file("result"), content, durable=False)

    def _file(self, suffix: str) -> Path:
        return self.path.with_suffix(f".{suffix}")
