"""Clears the store of what has expired, and of what killed processes left behind."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from ...base.errors import InputError
from .records import token
from .uploads import Uploads

_HOUR = 3600


def sweep(uploads: Uploads) -> None:
    uploads.space.drop_abandoned()
    for folder in uploads.leaving.iterdir():
        with suppress(InputError):
            shutil.rmtree(uploads.leaving / token(folder.name), ignore_errors=True)
    for folder in uploads.root.iterdir():
        with suppress(InputError, OSError):
            if _has_ended(uploads, folder):
                uploads.delete(folder.name)
    for path in (*uploads.scratch.iterdir(), *uploads.root.rglob(f".{'[0-9a-f]' * 16}.part")):
        with suppress(OSError):
            if all(_age(part) > _HOUR for part in (path, *path.rglob("*"))):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    for wanted in uploads.root.glob("*/results/*.wanted"):
        with suppress(OSError):
            if _age(wanted) > _HOUR:
                for suffix in (".lock", ".status", ".wanted"):
                    wanted.with_suffix(suffix).unlink(missing_ok=True)


def _has_ended(uploads: Uploads, folder: Path) -> bool:
    try:
        created = uploads.record(folder.name).created
    except InputError:
        # Taking a lock makes its folder, so a request that crosses a deletion can leave one that holds only caches.
        if all(part.name in ("tables", "results") for part in folder.iterdir()):
            return True
        created = (folder / "original").stat().st_mtime
    never_opened = time.time() - created > 24 * _HOUR and not uploads.was_opened(folder.name)
    return never_opened or uploads.is_expired(created)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
