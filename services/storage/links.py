"""Links to frozen snapshots, and the one check of who may open an upload."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..analysis import Analysis, new_token
from ..errors import InputError
from .records import Link, NotAvailable, StoredFile, read_record, subfolder, token, write_record
from .uploads import Uploads


@dataclass(frozen=True)
class Links:
    uploads: Uploads
    visitor: str

    def admit(self, upload: str, link: str | None) -> StoredFile:
        """The upload's record, for its owner or for someone who holds a live link to it."""
        record = self.uploads.record(upload)
        if self.uploads.is_expired(record) or (record.owner != self.visitor and not self._is_live(upload, link)):
            raise NotAvailable
        return record

    def share(self, analysis: Analysis) -> str:
        """The same snapshot shared twice gets the same link."""
        for existing, link in self.of(analysis.upload):
            if link.analysis == analysis and link.maker == self.visitor:
                return existing
        made = new_token()
        subfolder(self.uploads.folder(analysis.upload), "links")
        write_record(
            self._path(analysis.upload, made), Link(analysis=analysis, maker=self.visitor, created=time.time())
        )
        return made

    def open(self, link: str) -> Analysis:
        for path in self.uploads.root.glob(f"*/links/{token(link)}.json"):
            analysis = read_record(path, Link, "link").analysis
            owned = self.admit(analysis.upload, link).owner == self.visitor
            if self._is_live(analysis.upload, link):
                return analysis.but(link=None if owned else link)
        raise NotAvailable

    def of(self, upload: str) -> list[tuple[str, Link]]:
        """Newest first. The owner of the data sees every link to it; a viewer sees those they made."""
        owned = self.uploads.record(upload).owner == self.visitor
        found = []
        for path in self.uploads.folder(upload).glob("links/*.json"):
            with suppress(InputError):
                link = read_record(path, Link, "link")
                if (owned or link.maker == self.visitor) and self._is_live(upload, path.stem):
                    found.append((path.stem, link))
        return sorted(found, key=lambda item: -item[1].created)

    def revoke(self, upload: str, link: str) -> None:
        if link not in dict(self.of(upload)):
            raise NotAvailable
        self._path(upload, link).unlink(missing_ok=True)

    def _is_live(self, upload: str, link: str | None) -> bool:
        """A link that a viewer made lasts only as long as the link they came by."""
        while link is not None:
            try:
                link = read_record(self._path(upload, link), Link, "link").analysis.link
            except NotAvailable:
                return False
            if link is None:
                return True
        return False

    def _path(self, upload: str, link: str) -> Path:
        return self.uploads.folder(upload) / "links" / f"{token(link)}.json"
