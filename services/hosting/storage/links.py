"""Links to frozen snapshots, and the checks of who may open an upload and the files beside it."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...recipes.analysis import Analysis, new_token
from .records import Link, NotAvailable, StoredFile, read_record, sealed, subfolder, token
from .uploads import Uploads


@dataclass(frozen=True)
class Links:
    uploads: Uploads
    visitor: str

    def admit(self, upload: str, link: str | None) -> StoredFile:
        """The upload's record, for its owner or for someone who holds a live link to it."""
        record = self.uploads.record(upload)
        if self.uploads.is_expired(record.created):
            raise NotAvailable
        if record.owner != self.visitor:
            self._snapshot(upload, link)
        return record

    def admit_extra(self, upload: str, link: str | None, extra: str) -> StoredFile:
        """A test file or saved recipe is open to whoever added it, and through a link whose snapshot uses it."""
        record = self.uploads.record(upload, extra)
        if record.owner != self.visitor and extra not in _extras(self._snapshot(upload, link)):
            raise NotAvailable
        return record

    def share(self, analysis: Analysis) -> str:
        """The same snapshot shared twice gets the same link."""
        self.admit(analysis.upload, analysis.link)
        for extra in _extras(analysis):
            self.admit_extra(analysis.upload, analysis.link, extra)
        for existing, link in self.of(analysis.upload):
            if link.analysis == analysis:
                return existing
        made, link = new_token(), Link(analysis=analysis, maker=self.visitor, created=time.time())
        subfolder(self.uploads.folder(analysis.upload), "links")
        self.uploads.space.write(self._path(analysis.upload, made), sealed(link), durable=True)
        return made

    def open(self, link: str) -> Analysis:
        """A copy of the snapshot. It depends on the link unless all its files are the visitor's own."""
        for path in self.uploads.root.glob(f"*/links/{token(link)}.json"):
            upload = path.parents[1].name
            analysis = self._snapshot(upload, link)
            files = [self.admit(upload, link), *(self.uploads.record(upload, extra) for extra in _extras(analysis))]
            return analysis.but(link=None if all(file.owner == self.visitor for file in files) else link)
        raise NotAvailable

    def of(self, upload: str) -> list[tuple[str, Link]]:
        """Those that the visitor made, newest first. A viewer's link holds their notes and files, so it is theirs."""
        found = []
        for path in self.uploads.folder(upload).glob("links/*.json"):
            with suppress(InputError):
                link = read_record(path, Link, "link")
                if link.maker == self.visitor and self._snapshot(upload, path.stem):
                    found.append((path.stem, link))
        return sorted(found, key=lambda item: -item[1].created)

    def revoke(self, upload: str, link: str) -> None:
        if link not in dict(self.of(upload)):
            raise NotAvailable
        self._path(upload, link).unlink(missing_ok=True)

    def _snapshot(self, upload: str, link: str | None) -> Analysis:
        """What a live link shows. A link that a viewer made lasts only as long as the link they came by."""
        chain = []
        while link is not None:
            chain.append(read_record(self._path(upload, link), Link, "link").analysis)
            link = chain[-1].link
        if not chain:
            raise NotAvailable
        return chain[0]

    def _path(self, upload: str, link: str) -> Path:
        return self.uploads.folder(upload) / "links" / f"{token(link)}.json"


def _extras(analysis: Analysis) -> list[str]:
    return [extra for extra in (analysis.test_file, analysis.frozen) if extra is not None]
