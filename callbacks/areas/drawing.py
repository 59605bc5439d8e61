"""Draws the areas that are in view. Hidden tabs and closed dialogs compute nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...components.controls import Children
from ...components.figures.look import Look
from ...components.headline import title
from ...components.ids import Id
from ...components.start import start_page, without_numbers
from ...services.hosting.jobs import Pending
from ...services.workspace.workspace import Scene
from ..session import Turn
from . import dialogs, panels, sidebar
from . import headline as stage

_AREAS: dict[Id, Callable[[Scene, Look], Children]] = sidebar.AREAS | stage.AREAS


@dataclass
class Drawing:
    props: dict[Id, dict[str, Any]] = field(default_factory=dict)
    pending: Pending | None = None

    def fill(self, area: Id, children: Any) -> None:
        self.props[area] = {"children": children}

    def attempt(self, area: Id, content: Callable[..., Any], *arguments: Any) -> None:
        """An area that waits for slow work keeps what it shows."""
        try:
            self.fill(area, content(*arguments))
        except Pending as pending:
            self.pending = self.pending or pending


def draw(turn: Turn, look: Look) -> Drawing:
    drawing, analysis = Drawing(), turn.session.analysis
    if analysis is None:
        state = "empty"
        drawing.fill(Id.START, start_page(turn.desk.earlier(), turn.desk.bench.settings))
    elif not analysis.recipe.steps:
        state = "empty"
        drawing.fill(Id.START, without_numbers())
    else:
        state = "working"
        drawing.fill(Id.START, [])
        drawing.props[Id.SETTINGS] = {"disabled": analysis.frozen is not None}
        for area, content in _AREAS.items():
            drawing.attempt(area, content, turn.scene, look)
        drawing.attempt(Id.PANEL, panels.panel, turn.scene, look)
    if state == "empty":
        for area in (*_AREAS, Id.PANEL):
            drawing.fill(area, [])
    drawing.fill(Id.TITLE, [] if analysis is None else title(turn.scene))
    drawing.fill(Id.DIALOG_TITLE, dialogs.TITLES.get(turn.session.dialog, ""))
    drawing.attempt(Id.DIALOG, dialogs.content, turn)
    drawing.props[Id.MODAL] = {"is_open": turn.session.dialog is not None}
    drawing.props[Id.APP] = {"className": state + " waiting" * (drawing.pending is not None)}
    return drawing
