"""One file for each area of the screen: what it shows, and the callbacks of its controls."""

from collections.abc import Callable
from typing import Any

from ...components.figures.look import Look
from ...components.ids import Id
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from ..visit import Visit
from . import card, dialogs, files, header, headline, panel, sidebar, split, start, step_controls, thresholds

WORKING: dict[Id, Callable[[OpenAnalysis, Look], Any]] = {
    area: content
    for module in (sidebar, step_controls, thresholds, split, headline, panel, card)
    for area, content in module.AREAS.items()
}
"""The areas that are empty until there is a table with numbers."""
AROUND: dict[Id, Callable[[Visit], Any]] = header.AREAS | start.AREAS | dialogs.AREAS


def register(page: Page) -> None:
    for module in (header, start, files, sidebar, step_controls, thresholds, split, headline, panel, card, dialogs):
        module.register(page)
