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
from ...services.workspace.workspace import OpenAnalysis
from ..session import Reply
from . import dialogs, headline, panels, sidebar

_AREAS: dict[Id, Callable[[OpenAnalysis, Look], Children]] = sidebar.AREAS | headline.AREAS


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


def draw(reply: Reply, look: Look) -> Drawing:
    drawing, analysis = Drawing(), reply.session.analysis
    if analysis is None:
        state = "empty"
        drawing.fill(Id.START, start_page(reply.workspace.earlier(), reply.workspace.settings))
    elif not analysis.recipe.steps:
        state = "empty"
        drawing.fill(Id.START, without_numbers())
    else:
        state = "working"
        drawing.fill(Id.START, [])
        drawing.props[Id.SETTINGS] = {"disabled": analysis.frozen is not None}
        for area, content in _AREAS.items():
            drawing.attempt(area, content, reply.opened, look)
        drawing.attempt(Id.PANEL, panels.panel, reply.opened, look)
    if state == "empty":
        for area in (*_AREAS, Id.PANEL):
            drawing.fill(area, [])
    drawing.fill(Id.TITLE, [] if analysis is None else title(reply.opened))
    drawing.fill(Id.DIALOG_TITLE, dialogs.TITLES.get(reply.session.dialog, ""))
    drawing.attempt(Id.DIALOG, dialogs.content, reply)
    drawing.props[Id.MODAL] = {"is_open": reply.session.dialog is not None}
    drawing.props[Id.APP] = {"className": state + " waiting" * (drawing.pending is not None)}
    return drawing
