"""Files that could not be used. Each is marked, so that it is deleted even if its owner only reloads the page."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from .records import token
from .uploads import Uploads

_MARK = "refused"


@dataclass(frozen=True)
class Refused:
    uploads: Uploads
    owner: str

    def add(self, upload: str, extra: str | None) -> None:
        """Never someone else's file, or one that an analysis uses."""
        with suppress(InputError, OSError):
            if self.uploads.record(upload, extra).owner == self.owner and not self._in_use(upload, extra):
                self._mark(upload, extra).touch(mode=0o600)

    def take_back(self, upload: str, extra: str | None) -> None:
        self._mark(upload, extra).unlink(missing_ok=True)

    def delete(self, but: object) -> list[str]:
        """Returns the uploads that are gone."""
        gone = []
        for pattern in ("*", "*/extras/*"):
            for folder in [mark.parent for mark in self.uploads.root.glob(f"{pattern}/{_MARK}-{self.owner}")]:
                if folder.name == but:
                    continue
                if folder.parent != self.uploads.root:
                    shutil.rmtree(folder, ignore_errors=True)
                    continue
                with suppress(InputError):
                    self.uploads.delete(folder.name)
                    gone.append(folder.name)
        return gone

    def _mark(self, upload: str, extra: str | None) -> Path:
        return self.uploads.folder(upload, extra) / f"{_MARK}-{self.owner}"

    def _in_use(self, upload: str, extra: str | None) -> bool:
        if extra is None:
            return self.uploads.was_opened(upload)
        folder = self.uploads.folder(upload)
        records = (*folder.glob("drafts/*/*.json"), *folder.glob("links/*.json"))
        return any(token(extra).encode() in path.read_bytes() for path in records)
