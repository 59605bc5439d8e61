"""Keeps the store within its disk limit. What is still being written counts at its full size, for every worker."""

import errno
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...base.errors import InputError
from ...recipes.analysis import new_token
from ..settings import MB, Settings
from .records import NotAvailable, subfolder, write_private

SCRATCH = "outlierlab-scratch"
"""Whatever is old in here is swept, so its name is one that an existing folder of the operator's will not have."""
FOLDERS = ("uploads", "leaving", SCRATCH)
LEASE, LEASE_SECONDS = "file.json", 120
_CLAIM = re.compile(r"[a-z2-7]{24}-\d{1,20}")
_FOR_DATA = 0.99
"""The rest of the limit is for analyses and links, so that work on the data can go on when no more data fits."""
_KEPT_FREE = 16 * MB
"""On the disk itself, for the same reason."""
_RECOUNT_AFTER = 30.0


class NoRoom(InputError):
    def __init__(self, limit_mb: float) -> None:
        super().__init__(
            f"Storing this would pass the server's {limit_mb:,.10g} MB disk limit. Delete some data first."
        )


class Space:
    """A claim is a folder `incoming/ID-SIZE`. It lasts while its lock is held, which ends if its process dies.

    An upload's claim has to outlive each request, so it also lasts for `LEASE_SECONDS` after its `LEASE` was touched.
    """

    def __init__(self, settings: Settings) -> None:
        self._root, self._limit_mb = settings.data_dir, settings.max_disk_mb
        self._incoming = subfolder(self._root, "incoming")
        self._used, self._counted = 0, -_RECOUNT_AFTER

    @contextmanager
    def claim(self, size: int) -> Iterator[Path]:
        """Holds room for `size` bytes, and gives an empty folder that goes with the claim unless it is moved."""
        folder = self._incoming / f"{new_token()}-{size}"
        held = _lock_of(folder)
        try:
            with _lock_of(self._incoming):
                if size and self._count() + size > _FOR_DATA * self._limit_mb * MB:
                    raise NoRoom(self._limit_mb)
                if size and size + _KEPT_FREE > shutil.disk_usage(self._root).free:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                held.acquire()
                folder.mkdir(mode=0o700)
                self._used += size
            yield folder
        finally:
            held.release()
            self._counted = -_RECOUNT_AFTER  # what was stored brings records of its own, which no claim counts
            if not _is_leased(folder):
                drop(folder)

    def folder_of(self, claim: str) -> Path:
        if not _CLAIM.fullmatch(claim):
            raise NotAvailable
        return self._incoming / claim

    def write(self, path: Path, content: bytes, *, durable: bool) -> None:
        """Small files are written on every change, so they go by a recent count unless that would refuse them."""
        growth, limit = len(content) - _size(path), self._limit_mb * MB
        if growth > MB:
            with self.claim(growth):
                return write_private(path, content, durable=durable)
        if growth > 0 and (self._used + growth > limit or time.monotonic() - self._counted > _RECOUNT_AFTER):
            with _lock_of(self._incoming):
                if self._count() + growth > limit:
                    raise NoRoom(self._limit_mb)
        self._used += growth
        return write_private(path, content, durable=durable)

    def drop_abandoned(self) -> None:
        with _lock_of(self._incoming):
            self._claimed()

    def _count(self) -> int:
        # Claims first: one that is moved into place meanwhile then counts twice, rather than not at all.
        used = self._claimed() + sum(bytes_in(self._root / name) for name in FOLDERS)
        self._used, self._counted = used, time.monotonic()
        return used

    def _claimed(self) -> int:
        """The size of the live claims. The others are dropped."""
        total = 0
        for name in {path.stem for path in self._incoming.iterdir() if _CLAIM.fullmatch(path.stem)}:
            if _is_locked(folder := self._incoming / name) or _is_leased(folder):  # the lease begins under the lock
                total += int(name.rpartition("-")[2])
            else:
                drop(folder)
        return total


def bytes_in(folder: Path) -> int:
    return sum(_size(os.path.join(parent, name)) for parent, _, names in os.walk(folder) for name in names)  # noqa: PTH118


def _size(path: str | Path) -> int:
    try:
        return os.lstat(path).st_size
    except FileNotFoundError:
        return 0


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _is_locked(claim: Path) -> bool:
    with suppress(Timeout), _lock_of(claim).acquire(blocking=False):
        return False
    return True


def _is_leased(claim: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - (claim / LEASE).stat().st_mtime < LEASE_SECONDS
    return False


def drop(claim: Path) -> None:
    shutil.rmtree(claim, ignore_errors=True)
    with suppress(OSError):
        claim.with_suffix(".lock").unlink()
