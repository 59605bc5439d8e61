"""One browser tab, as a callback sees it. The server keeps none of it between requests."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pydantic import Field

from ..components.ids import ComponentId, Id
from ..services.base.errors import InputError
from ..services.base.values import Editable
from ..services.hosting.storage.refused import Refused
from ..services.recipes.analysis import Analysis, Token, new_token
from ..services.recipes.recipe import Step
from ..services.workspace.workspace import OpenAnalysis, Workspace
from .web.downloads import ExportOptions

Dialog: TypeAlias = Literal["reading", "methods", "export", "share", "delete"]
Boxes: TypeAlias = tuple[float | str | None, float | str | None]


class Entry(Editable):
    """What is being typed in a threshold box, and the step as it was before its first key."""

    text: str
    before: Step


class Session(Editable):
    """What a tab holds beside its analysis."""

    origin: str = Field(default="", max_length=2000)
    """The app's address as the browser knows it."""
    address: str = ""
    """What the address bar shows, after the origin."""
    stored: str = ""
    """The digest of the analysis that the address leads to."""
    draft: Token | None = None
    """The id that this tab saves under."""
    continues: Token | None = None
    settled: Analysis | None = None
    """While slow work runs: the last analysis that was drawn in full, which Cancel goes back to."""
    boxes: Boxes = (None, None)
    """What the threshold boxes held when they were last read or written."""
    entry: Entry | None = None
    dialog: Dialog | None = None
    subject: Token | None = None
    """The upload that the dialog is about."""
    refused: Token | None = None
    """A file that could not be used, while it waits for the user to take up an offer."""
    export: ExportOptions = ExportOptions()


@dataclass
class Visit:
    """A callback changes `analysis` and `session`, which then go back to their stores."""

    workspace: Workspace
    analysis: Analysis | None
    session: Session
    problem: str = ""
    offers: list[tuple[str, ComponentId]] = field(default_factory=list)
    stale: Id | None = None
    """An area that the user has changed in place, so that it must be sent again. APP stands for all."""
    typed: bool = False
    """Whether a threshold box has changed since the last answer."""
    _opened: OpenAnalysis | None = field(default=None, repr=False)

    def change(self, **changes: Any) -> None:
        self.session = self.session.but(**changes)

    @property
    def opened(self) -> OpenAnalysis:
        if self.analysis is None:
            raise InputError("Open a table first.")
        if self._opened is None or self._opened.analysis != self.analysis:
            self._opened = self.workspace.open(self.analysis)
        return self._opened

    def begin(self, analysis: Analysis, address: str = "", continues: str | None = None) -> None:
        """Without an address, the analysis is new, and is saved once it has been drawn."""
        analysis = self.workspace.upgraded(analysis)
        self.workspace.open(analysis)
        self.leave()
        self.analysis = analysis
        self.change(address=address, stored=analysis.digest * bool(address), draft=new_token(), continues=continues)

    def leave(self) -> None:
        self.analysis, self.session = None, Session(origin=self.session.origin, boxes=self.session.boxes)

    def save(self) -> None:
        """The tab's own draft is written even if nothing seems new: a request whose answer was ignored may have."""
        analysis, session, drafts = self.analysis, self.session, self.workspace.drafts
        if analysis is None or session.draft is None:
            return
        own = f"?analysis={session.draft}"
        if analysis.digest == session.stored and session.address != own:
            return
        try:
            drafts.save(session.draft, analysis, session.continues)
        except (OSError, InputError):
            if not drafts.holds(session.draft, analysis):
                raise
        self.change(address=own, stored=analysis.digest)

    def drop_refused(self) -> None:
        for upload in Refused(self.workspace.uploads, self.workspace.visitor).delete(but=self.session.refused):
            self.workspace.cache.forget(upload)
