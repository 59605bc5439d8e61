"""Uploaded files. All that stems from one upload lies in its folder, so removing the folder removes it all.

uploads/ID/original, file.json   the bytes as they came, and their record
uploads/ID/extras/ID/            a test file or a saved recipe, laid out the same way
uploads/ID/tables/, results/     computed from the originals, and rebuilt when missing
uploads/ID/drafts/, links/       analyses of this upload
uploads/ID/refused-OWNER         marks an upload, or an extra, that could not be used and is to be deleted
"""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...base.errors import InputError
from ...recipes.analysis import new_token
from ..settings import MB, Settings
from .records import Damaged, NotAvailable, StoredFile, read_record, sealed, subfolder, token, write_private
from .space import FOLDERS, LEASE, Space, drop

PART_BYTES = 8 * MB
_STOPPED = "The upload stopped before the end of the file. Try again."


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

    def begin(self, size: int, name: str, owner: str) -> str:
        """Holds room for a file that will come in parts, to any worker. Returns the claim to add them to."""
        if not 0 <= size <= self._settings.max_upload_mb * MB:
            raise InputError(self._settings.too_large if size > 0 else "An upload has to state its size.")
        record = StoredFile(name=_shown(name), owner=owner, size=size, sha256="", created=time.time())
        with self.space.claim(max(size, 1)) as folder:
            write_private(folder / "original", b"", durable=False)
            write_private(folder / LEASE, sealed(record), durable=False)
        return folder.name

    def add(self, claim: str, offset: int, part: bytes, owner: str, beside: str | None = None) -> str | None:
        """The last part makes it an upload, or an extra file `beside` one, and returns its id. A part may repeat."""
        folder, record = self._arriving(claim, owner)
        try:
            os.utime(folder / LEASE)
            with (folder / "original").open("r+b") as file:
                if not 0 <= offset <= min(file.seek(0, os.SEEK_END), record.size - len(part)):
                    raise InputError(_STOPPED)
                file.seek(offset)
                file.write(part)
                if offset + len(part) < record.size:
                    return None
                file.flush()
                os.fsync(file.fileno())
            whole = record.model_copy(update={"sha256": checksum_of(folder / "original"), "created": time.time()})
            write_private(folder / "file.json", sealed(whole), durable=True)
            parent = self.root if beside is None else subfolder(self.folder(beside), "extras")
            folder.rename(parent / (made := new_token()))
        except (InputError, OSError) as error:
            drop(folder)
            raise InputError(_STOPPED) if isinstance(error, FileNotFoundError) else error from None
        drop(folder)
        return made

    def cancel(self, claim: str, owner: str) -> None:
        with suppress(InputError):
            drop(self._arriving(claim, owner)[0])

    def _arriving(self, claim: str, owner: str) -> tuple[Path, StoredFile]:
        with suppress(NotAvailable):
            folder = self.space.folder_of(claim)
            if (record := read_record(folder / LEASE, StoredFile, "file")).owner == owner:
                return folder, record
        raise InputError(_STOPPED)

    def receive(self, source: IO[bytes], size: int, name: str, owner: str, beside: str | None = None) -> str:
        """Copies `size` bytes to a new upload, or to an extra file `beside` one. Returns its id."""
        claim = self.begin(size, name, owner)
        try:
            for offset in range(0, max(size, 1), PART_BYTES):
                if made := self.add(claim, offset, source.read(min(PART_BYTES, size - offset)), owner, beside):
                    return made
            raise InputError(_STOPPED)
        finally:
            self.cancel(claim, owner)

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


def _shown(name: str) -> str:
    printable = "".join(character for character in name.replace("\\", "/").rsplit("/")[-1] if character.isprintable())
    return printable[-200:] or "table"
