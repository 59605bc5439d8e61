"""An analysis: which data, which recipe, and what is on screen. It is all that a browser holds or a link freezes."""

import secrets
from typing import Annotated, TypeAlias

from pydantic import Field, FiniteFloat

from ..base.values import Editable
from ..reading.options import ReadOptions
from .recipe import Decision, Note, Recipe, Step

MOST_SELECTED = 1000
LONGEST_NAME = 80

Token: TypeAlias = Annotated[str, Field(pattern=r"^[a-z2-7]{24}$")]
Span: TypeAlias = tuple[FiniteFloat, FiniteFloat]


def new_token() -> str:
    """120 random bits, in letters that are safe in an address and on a file system that ignores case."""
    return "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz234567") for _ in range(24))


class View(Editable):
    """A choice that no longer fits the recipe or the table falls back on its default; see `Focus`."""

    tab: str = Field(default="distribution", max_length=40)
    step: int = Field(default=0, ge=0)
    whole: bool = False
    """Compare the file with the result of all steps, not one step's input with its output."""
    test_rows: bool = False
    all_rows: bool = False
    """List every row, and not only the flagged ones."""
    column: str | None = None
    search: str = Field(default="", max_length=200)
    page: int = Field(default=0, ge=0)
    log: bool = False
    full_range: bool = False
    zoom: Span | None = None
    period: Span | None = None
    series: str | None = None
    """The group that the time plot shows."""
    events: int = Field(default=0, ge=0)
    """How many of its worst events are passed over."""
    against: str | None = None
    """The column that expected values are plotted against."""
    x: str | None = None
    y: str | None = None
    components: bool = False
    impact_by: str | None = None
    model_check: bool = False
    doubts_seen: bool = False
    """The user has accepted the reader's guesses, so they no longer head the page."""
    selected: tuple[Annotated[int, Field(ge=1, lt=2**31)], ...] = Field(default=(), max_length=MOST_SELECTED)
    """Original row numbers."""
    reason: Note = ""
    """Typed for a decision on the selected rows."""


class FileDecision(Editable):
    """A decision whose row is counted in its file, and not in the table."""

    decision: Decision
    file: Token | None = None
    """The test file, or None for the upload itself."""
    sheet: str | None = None


class Analysis(Editable):
    upload: Token
    recipe: Recipe
    view: View = View()
    test_file: Token | None = None
    frozen: Token | None = None
    """A saved recipe whose fences and models are used as they are."""
    link: Token | None = None
    """The link through which a viewer has the data."""
    name: str = Field(default="", max_length=LONGEST_NAME)
    tried: tuple[dict[str, Step], ...] = ()
    """For each step, how it was set when the analyst last left each other method."""
    other_sheets: dict[str, ReadOptions] = Field(default_factory=dict)
    """How each sheet was read when the analyst left it."""
    waiting: tuple[FileDecision, ...] = ()
    """Decisions on rows that the table lacks as it is read now."""

    def viewing(self, **changes: object) -> "Analysis":
        return self.but(view=self.view.but(**changes))
