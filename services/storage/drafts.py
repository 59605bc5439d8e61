"""Each person's analyses. A tab saves under an id of its own, so two tabs never overwrite each other."""

import time
from contextlib import suppress
from dataclasses import dataclass

from ..analysis import Analysis, new_token
from ..errors import InputError
from .records import Draft, NotAvailable, read_record, subfolder, token, write_record
from .uploads import Uploads


@dataclass(frozen=True)
class Drafts:
    uploads: Uploads
    owner: str

    def save(self, draft_id: str, analysis: Analysis, continues: str | None) -> None:
        folder = subfolder(self.uploads.folder(analysis.upload), "drafts", self.owner)
        draft = Draft(analysis=analysis, revision=new_token(), continues=continues, saved=time.time())
        write_record(folder / f"{token(draft_id)}.json", draft, durable=False)

    def load(self, draft_id: str) -> Draft:
        for path in self.uploads.root.glob(f"*/drafts/{self.owner}/{token(draft_id)}.json"):
            return read_record(path, Draft, "analysis")
        raise NotAvailable

    def latest(self) -> list[tuple[str, Draft]]:
        """Newest first, without those that another tab has carried on from."""
        drafts = []
        for path in self.uploads.root.glob(f"*/drafts/{self.owner}/*.json"):
            with suppress(InputError):
                drafts.append((path.stem, read_record(path, Draft, "analysis")))
        continued = {draft.continues for _, draft in drafts}
        return sorted((item for item in drafts if item[1].revision not in continued), key=lambda item: -item[1].saved)

    def remove(self, upload: str) -> None:
        for path in self.uploads.folder(upload).glob(f"drafts/{self.owner}/*.json"):
            path.unlink(missing_ok=True)
