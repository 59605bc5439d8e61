"""What passes between the page and the screen callback. The server keeps none of it between requests."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from pydantic import Field

from ..components.controls import Action
from ..components.figures.look import Look
from ..services.base.errors import InputError
from ..services.base.values import Editable
from ..services.recipes.analysis import Analysis, Token
from ..services.workspace.workspace import OpenAnalysis, Workspace

Dialog: TypeAlias = Literal["reading", "export", "share", "delete"]


class Session(Editable):
    """One browser tab."""

    analysis: Analysis | None = None
    address: str = ""
    """What the address bar shows, after the app's own path."""
    draft: Token | None = None
    """The id that this tab saves under."""
    continues: Token | None = None
    unsaved: bool = False
    settled: Analysis | None = None
    """While slow work runs: the last analysis that was drawn in full, which Cancel goes back to."""
    dialog: Dialog | None = None
    subject: Token | None = None
    """The link or the upload that the dialog is about."""
    refused: bool = False
    """Whether a file that could not be used is waiting for the user to take up an offer."""
    exact: bool = False
    standard: bool = False
    dialect: str = "duckdb"
    table: str = Field(default="", max_length=400)
    quoted: bool = False

    @property
    def open_analysis(self) -> Analysis:
        if self.analysis is None:
            raise InputError("Open a table first.")
        return self.analysis


class Request(Editable):
    number: int
    session: Session = Session()
    actions: list[dict[str, Any]] = Field(max_length=200)
    look: Look = Look()
    shown: dict[str, str] = Field(default_factory=dict)
    """A digest of what each area holds, so that only the areas that change are sent."""
    typing: str | None = None
    """The area being typed in, which must not be redrawn under the user's hands."""
    origin: str = Field(default="", max_length=2000)
    """The app's address as the browser knows it."""


@dataclass
class Reply:
    """One request being answered."""

    workspace: Workspace
    session: Session
    origin: str
    stored: Analysis | None
    """The analysis that the address leads to, as far as is known."""
    problem: str = ""
    offers: list[tuple[str, Action]] = field(default_factory=list)
    download: str | None = None
    _scene: OpenAnalysis | None = field(default=None, repr=False)

    def change(self, **changes: Any) -> None:
        self.session = self.session.but(**changes)

    @property
    def opened(self) -> OpenAnalysis:
        analysis = self.session.open_analysis
        if self._scene is None or self._scene.analysis != analysis:
            self._scene = self.workspace.open(analysis)
        return self._scene

    def save(self) -> None:
        session = self.session
        if session.analysis is not None and session.draft is not None:
            self.workspace.drafts.save(session.draft, session.analysis, session.continues)
            self.stored = session.analysis
            self.change(address=f"?analysis={session.draft}", unsaved=False)
