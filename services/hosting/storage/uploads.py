"""Uploaded files. All that stems from one upload lies in its folder, so removing the folder removes it all.

uploads/ID/original, file.json   the bytes as they came, and their record
uploads/ID/extras/ID/            a test file or a saved recipe, laid out the same way
uploads/ID/tables/, results/     computed from the originals, and rebuilt when missing
uploads/ID/drafts/, links/       analyses of this upload
uploads/ID/refused-OWNER         marks an upload, or an extra, that could not be used and is to be deleted
"""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...base.errors import InputError
from ...base.files import writing
from ...recipes.analysis import new_token
from ..settings import MB, Settings
from .records import PRIVATE, Damaged, NotAvailable, StoredFile, read_record, sealed, subfolder, token, write_private
from .space import FOLDERS, Space


class Uploads:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.space = Space(settings)
        self.root, self.leaving, self.scratch = (subfolder(settings.data_dir, name) for name in FOLDERS)

    def folder(self, upload: str, extra: str | None = None) -> Path:
        folder = self.root / token(upload)
        return folder if extra is None else folder / "extras" / token(extra)

    def record(self, upload: str, extra: str | None = None) -> StoredFile:
        return read_record(self.folder(upload, extra) / "file.json", StoredFile, "file")

    def original(self, upload: str, extra: str | None = None) -> Path:
        """The path of the bytes, once they are known to be those that were uploaded."""
        record, path = self.record(upload, extra), self.folder(upload, extra) / "original"
        with suppress(FileNotFoundError):
            if checksum_of(path) == record.sha256:
                return path
        raise Damaged(f"copy of {record.name}")

    def receive(self, source: IO[bytes], size: int, name: str, owner: str, beside: str | None = None) -> str:
        """Streams `size` bytes to disk as a new upload, or as an extra file `beside` one. Returns its id."""
        if size > self._settings.max_upload_mb * MB:
            raise InputError(self._settings.too_large)
        made = new_token()
        with self.space.claim(max(size, 1)) as staging:
            sha256 = _copy(source, staging / "original", size)
            record = StoredFile(name=_shown(name), owner=owner, size=size, sha256=sha256, created=time.time())
            write_private(staging / "file.json", sealed(record), durable=True)
            staging.rename((self.root if beside is None else subfolder(self.folder(beside), "extras")) / made)
        return made

    def was_opened(self, upload: str) -> bool:
        return any((self.folder(upload) / name).exists() for name in ("drafts", "links"))

    def delete(self, upload: str) -> None:
        """Gone at once for every worker, even if removing the files is cut short."""
        leaving = self.leaving / new_token()
        try:
            self.folder(upload).rename(leaving)
        except FileNotFoundError:
            raise NotAvailable from None
        for _ in range(2):  # a write that was under way can add a file during the first pass
            shutil.rmtree(leaving, ignore_errors=True)

    def expires(self, record: StoredFile) -> float | None:
        return self._settings.expiry(record.created)

    def is_expired(self, created: float) -> bool:
        end = self._settings.expiry(created)
        return end is not None and end < time.time()


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _copy(source: IO[bytes], path: Path, size: int) -> str:
    checksum, left = hashlib.sha256(), size
    with writing(path, durable=True, mode=PRIVATE) as file:
        while left:
            block = _next_block(source, min(left, MB))
            file.write(block)
            checksum.update(block)
            left -= len(block)
    return checksum.hexdigest()


def _next_block(source: IO[bytes], size: int) -> bytes:
    with suppress(OSError):
        if block := source.read(size):
            return block
    raise InputError("The upload stopped before the end of the file. Try again.")


def _shown(name: str) -> str:
    printable = "".join(character for character in name.replace("\\", "/").rsplit("/")[-1] if character.isprintable())
    return printable[-200:] or "table"
