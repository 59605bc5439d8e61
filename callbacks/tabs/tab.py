"""What a tab declares."""

from collections.abc import Callable
from dataclasses import dataclass

from ...components.controls import Children
from ...components.figures.look import Look
from ...services.recipes.analysis import View
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page


@dataclass(frozen=True)
class Tab:
    name: str
    label: str
    draw: Callable[[OpenAnalysis, Look], Children]
    """Called only while the tab is open."""
    offered: Callable[[OpenAnalysis], bool] = lambda opened: True
    tools: Callable[[View], Children] = lambda view: []
    """They stand beside the row of tabs."""
    register: Callable[[Page], None] = lambda page: None
    """Adds the callbacks of its controls."""


def on_one_step(opened: OpenAnalysis) -> bool:
    """Whether one step that checks numbers is in view, and runs."""
    return not opened.focus.whole and opened.focus.step.detector.column_kinds == ("number",)
