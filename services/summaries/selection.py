"""The rows that a user picked, and why a step finds one of them unusual."""

from dataclasses import dataclass

import numpy as np

from ..detection.explanations import Driver
from ..recipes.recipe import Decision
from .focus import Focus
from .rows import shown

_MOST_LABELS = 3


@dataclass(frozen=True)
class Selection:
    rows: tuple[int, ...]
    decisions: tuple[Decision, ...]
    label: str = ""
    """Of a single row: its first text cells."""
    why: str = ""
    drivers: tuple[Driver, ...] = ()


def selection(focus: Focus) -> Selection | None:
    rows, stage, source = focus.view.selected, focus.stage, focus.outcome.source
    rows = tuple(row for row in rows if row <= source.size)
    if not rows:
        return None
    decisions = tuple(decision for decision in focus.outcome.decisions if decision.row in rows)
    if len(rows) > 1:
        return Selection(rows, decisions)
    names = source.names("text", "date")[:_MOST_LABELS]
    label = " · ".join(filter(None, (shown(source[name], np.array(rows) - 1)[0][:60] for name in names)))
    position = stage.table.positions([rows[0] - 1])
    if not len(position) or not stage.step.enabled:
        return Selection(rows, decisions, label, "This step does not see the row.")
    why, drivers = stage.flags.explain(position, focus.column)
    return Selection(rows, decisions, label, why, tuple(drivers))
