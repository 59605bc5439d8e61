"""Uploaded files. All that stems from one upload lies in its folder, so removing the folder removes it all.

uploads/ID/original, file.json   the bytes as they came, and their record
uploads/ID/extras/ID/            a test file or a saved recipe, laid out the same way
uploads/ID/tables/, results/     computed from the originals, and rebuilt when missing
uploads/ID/drafts/, links/       analyses of this upload
"""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..analysis import new_token
from ..errors import InputError
from ..files import writing
from ..settings import MB, Settings
from .records import PRIVATE, Damaged, StoredFile, read_record, subfolder, token, write_record

_ABANDONED_AFTER = 3600
"""Seconds without a write, after which a half-received file counts as left behind by a killed process."""


class Uploads:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root, self._incoming, self._leaving = (
            subfolder(settings.data_dir, name) for name in ("uploads", "incoming", "leaving")
        )

    def folder(self, upload: str, extra: str | None = None) -> Path:
        folder = self.root / token(upload)
        return folder if extra is None else folder / "extras" / token(extra)

    def record(self, upload: str, extra: str | None = None) -> StoredFile:
        return read_record(self.folder(upload, extra) / "file.json", StoredFile, "file")

    def original(self, upload: str, extra: str | None = None) -> Path:
        """The path of the bytes, once they are known to be those that were uploaded."""
        record, path = self.record(upload, extra), self.folder(upload, extra) / "original"
        with suppress(FileNotFoundError), path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == record.sha256:
                return path
        raise Damaged(f"copy of {record.name}")

    def receive(self, source: IO[bytes], size: int, name: str, owner: str, beside: str | None = None) -> str:
        """Streams `size` bytes to disk as a new upload, or as an extra file `beside` one. Returns its id."""
        if size > self._settings.max_upload_mb * MB:
            raise InputError(self._settings.too_large)
        self.check_room(size)
        made = new_token()
        staging = subfolder(self._incoming, made)
        try:
            sha256 = _copy(source, staging / "original", size)
            record = StoredFile(name=_shown(name), owner=owner, size=size, sha256=sha256, created=time.time())
            write_record(staging / "file.json", record)
            staging.rename((self.root if beside is None else subfolder(self.folder(beside), "extras")) / made)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        return made

    def check_room(self, size: int) -> None:
        quota = self._settings.max_disk_mb
        if quota is not None and _bytes_in(self._settings.data_dir) + size > quota * MB:
            raise InputError(
                f"Storing this would pass the server's {quota:,.10g} MB disk limit. Delete some data first."
            )

    def delete(self, upload: str, extra: str | None = None) -> None:
        """Gone at once for every worker, even if removing the files is cut short."""
        leaving = self._leaving / new_token()
        with suppress(FileNotFoundError):
            self.folder(upload, extra).rename(leaving)
        shutil.rmtree(leaving, ignore_errors=True)

    def sweep(self) -> list[str]:
        """Clears what killed processes left. Deletes, and returns, uploads that expired or were never opened."""
        now = time.time()
        for folder in self._leaving.iterdir():
            shutil.rmtree(folder, ignore_errors=True)
        for folder in self._incoming.iterdir():
            with suppress(FileNotFoundError):
                if all(now - path.stat().st_mtime > _ABANDONED_AFTER for path in (folder, *folder.iterdir())):
                    shutil.rmtree(folder, ignore_errors=True)
        expired = []
        for folder in self.root.iterdir():
            with suppress(InputError):
                record = self.record(folder.name)
                never_opened = now - record.created > 24 * _ABANDONED_AFTER and not (folder / "drafts").exists()
                if never_opened or self.is_expired(record):
                    self.delete(folder.name)
                    expired.append(folder.name)
        return expired

    def expires(self, record: StoredFile) -> float | None:
        days = self._settings.retention_days
        return None if days is None else record.created + days * 86_400

    def is_expired(self, record: StoredFile) -> bool:
        end = self.expires(record)
        return end is not None and end < time.time()


def _copy(source: IO[bytes], path: Path, size: int) -> str:
    checksum, left = hashlib.sha256(), size
    with writing(path, durable=True, mode=PRIVATE) as file:
        while left and (block := source.read(min(left, MB))):
            file.write(block)
            checksum.update(block)
            left -= len(block)
        if left:
            raise InputError("The upload stopped before the end of the file. Try again.")
    return checksum.hexdigest()


def _shown(name: str) -> str:
    printable = "".join(character for character in name.replace("\\", "/").rsplit("/")[-1] if character.isprintable())
    return printable[-200:] or "table"


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total
