"""Each person's analyses. A tab saves under an id of its own, so two tabs never overwrite each other."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...recipes.analysis import Analysis, new_token
from ...recipes.recipe import Recipe
from .records import Draft, NotAvailable, read_record, sealed, subfolder, token
from .uploads import Uploads


@dataclass(frozen=True)
class Drafts:
    uploads: Uploads
    owner: str

    def save(self, draft_id: str, analysis: Analysis, continues: str | None) -> None:
        draft = Draft(analysis=analysis, revision=new_token(), continues=continues, saved=time.time())
        self._write(draft_id, draft)

    def rename(self, draft_id: str, name: str) -> None:
        draft = self.load(draft_id)
        self._write(draft_id, draft.model_copy(update={"analysis": draft.analysis.but(name=name.strip())}))

    def newer_than(self, draft: Draft) -> tuple[str, Draft] | None:
        """The latest of those that were carried on from `draft`, if its work differs."""
        line, latest = {draft.revision}, None
        for draft_id, other in sorted(self._all(draft.analysis.upload), key=lambda item: item[1].saved):
            if other.continues in line:
                line.add(other.revision)
                latest = draft_id, other
        return latest if latest and latest[1].analysis.recipe != draft.analysis.recipe else None

    def load(self, draft_id: str) -> Draft:
        return read_record(self._find(draft_id), Draft, "analysis")

    def upload_of(self, draft_id: str) -> str:
        """Also of a draft that is damaged."""
        return self._find(draft_id).parents[2].name

    def holds(self, draft_id: str, analysis: Analysis) -> bool:
        """A page cannot know: its last save may have failed, or succeeded without an answer."""
        try:
            return self.load(draft_id).analysis == analysis
        except InputError:
            return False

    def latest(self) -> list[tuple[str, Draft]]:
        """Newest first, without those that another tab has carried on from, or that a newer one repeats."""
        drafts = self._all()
        continued = {draft.continues for _, draft in drafts}
        distinct: dict[str, tuple[str, Draft]] = {}
        for draft_id, draft in sorted(drafts, key=lambda item: -item[1].saved):
            if draft.revision not in continued:
                distinct.setdefault(draft.analysis.model_dump_json(), (draft_id, draft))
        return list(distinct.values())

    def remove(self, upload: str) -> None:
        for path in self.uploads.folder(upload).glob(f"drafts/{self.owner}/*.json"):
            path.unlink(missing_ok=True)

    def _find(self, draft_id: str) -> Path:
        for path in self.uploads.root.glob(f"*/drafts/{self.owner}/{token(draft_id)}.json"):
            return path
        raise NotAvailable

    def _all(self, upload: str = "*") -> list[tuple[str, Draft]]:
        drafts = []
        for path in self.uploads.root.glob(f"{upload}/drafts/{self.owner}/*.json"):
            with suppress(InputError, FileNotFoundError):
                drafts.append((path.stem, _listed(path)))
        return drafts

    def _write(self, draft_id: str, draft: Draft) -> None:
        folder = subfolder(self.uploads.folder(draft.analysis.upload), "drafts", self.owner)
        self.uploads.space.write(folder / f"{token(draft_id)}.json", sealed(draft), durable=False)


def _listed(path: Path) -> Draft:
    """A draft that cannot be read is listed without steps, or its data could never be found and deleted."""
    try:
        return read_record(path, Draft, "analysis")
    except InputError:
        empty = Analysis(upload=token(path.parents[2].name), recipe=Recipe(steps=()))
        return Draft(analysis=empty, revision=new_token(), saved=path.stat().st_mtime)
