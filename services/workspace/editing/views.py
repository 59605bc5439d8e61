"""Edits to what is on screen. None of them changes a result."""

from typing import Any, Literal

import numpy as np

from ...base.errors import InputError
from ...recipes.analysis import MOST_SELECTED, Analysis
from ...summaries.axis import Scale
from ..workspace import OpenAnalysis

_UNDONE: dict[str, dict[str, Any]] = {
    "full_range": {"zoom": None},
    "series": {"period": None, "events": 0},
    "test_rows": {"selected": ()},
}
"""What a change of each setting makes pointless."""
_UNZOOMED: dict[str, Any] = {"zoom": None, "period": None, "events": 0}


def view(opened: OpenAnalysis, name: str, value: Any) -> Analysis:
    return opened.analysis.viewing(**{name: value} | _UNDONE.get(name, {}))


def show_column(opened: OpenAnalysis, value: str) -> Analysis:
    """Two tabs are about no one column, and make way."""
    tab = opened.analysis.view.tab
    return opened.analysis.viewing(
        column=value, tab="distribution" if tab in ("columns", "scores") else tab, **_UNZOOMED
    )


def show_step(opened: OpenAnalysis, index: int) -> Analysis:
    """The place after the last step is the whole recipe."""
    steps, column = opened.outcome.recipe.steps, opened.focus.column
    if not 0 <= index < len(steps):
        return opened.analysis.viewing(whole=True) if index >= 0 else opened.analysis
    if column in steps[index].columns:
        return opened.analysis.viewing(step=index, whole=False, column=column)
    return opened.analysis.viewing(step=index, whole=False, column=None, **_UNZOOMED)


def walk(opened: OpenAnalysis, by: Literal[-1, 1]) -> Analysis:
    """Through the steps that are switched on, ending on the whole recipe."""
    focus = opened.focus
    stops = [stage.index for stage in focus.part.active] + [len(focus.part.stages)] * (len(focus.part.stages) > 1)
    here = len(focus.part.stages) if focus.whole else focus.stage.index
    ahead = [stop for stop in stops[::by] if (stop - here) * by > 0]
    return show_step(opened, ahead[0]) if ahead else opened.analysis


def first_step(opened: OpenAnalysis) -> Analysis:
    return show_step(opened, next((stage.index for stage in opened.focus.part.active), 0))


def zoom(opened: OpenAnalysis, span: tuple[float, float] | None) -> Analysis:
    """`span` is in positions on the plot's axis; none zooms out."""
    focus = opened.focus
    return opened.analysis.viewing(zoom=span and sorted(Scale.of(focus.before, focus.view.log).value(span).tolist()))


def select(opened: OpenAnalysis, rows: list[int]) -> Analysis:
    """A decided row brings its reason. One that is being typed stays while the selection only grows or shrinks."""
    chosen, view = set(rows), opened.analysis.view
    if len(chosen) > MOST_SELECTED:
        raise InputError(f"That is {len(chosen):,} rows, more than the limit of {MOST_SELECTED:,} selected at a time.")
    reasons = {decision.reason for decision in opened.outcome.decisions if decision.row in chosen}
    typed = view.reason if chosen.intersection(view.selected) else ""
    return opened.analysis.viewing(
        selected=sorted(chosen), reason=typed or (reasons.pop() if len(reasons) == 1 else "")
    )


def select_value(opened: OpenAnalysis, value: float) -> Analysis:
    """A point of the boxplot stands for every row with its value."""
    table = opened.focus.table
    return select(opened, (table.rows[np.flatnonzero(table[opened.focus.column].values == value)] + 1).tolist())
