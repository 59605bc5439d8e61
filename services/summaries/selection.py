"""The rows that a user picked, and why the steps in view find one of them unusual."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..detection.explanations import Driver
from ..engine.preview import Preview
from ..recipes.recipe import Decision
from .focus import Focus
from .row_fields import shown

_MOST_LABELS = 3


class Explanation(NamedTuple):
    """What one step says about a row."""

    step: str
    """Its name, if all steps are in view."""
    why: str
    drivers: tuple[Driver, ...] = ()


class RecordCell(NamedTuple):
    name: str
    text: str
    flagged: bool


@dataclass(frozen=True)
class Selection:
    rows: tuple[int, ...]
    decisions: tuple[Decision, ...]
    label: str = ""
    """Of a single row: its first text cells."""
    explanations: tuple[Explanation, ...] = ()
    record: tuple[RecordCell, ...] = ()
    """Of a single row: every cell, as it was read."""


def selection(focus: Focus) -> Selection | None:
    source = focus.outcome.source
    rows = tuple(row for row in focus.view.selected if row <= source.size)
    if not rows:
        return None
    decisions = tuple(decision for decision in focus.outcome.decisions if decision.row in rows)
    if len(rows) > 1:
        return Selection(rows, decisions)
    row = rows[0] - 1
    if not len(focus.part.table.positions([row])):  # it is on the other side of the split
        focus = Focus(focus.outcome, focus.view.but(test_rows=not focus.view.test_rows))
    record = _record(focus, row)
    labels = [cell.text[:60] for cell in record if source[cell.name].kind in ("text", "date")][:_MOST_LABELS]
    explanations = tuple(_explanation(focus, stage, row) for stage in focus.shown_stages)
    return Selection(rows, decisions, " · ".join(filter(None, labels)), explanations, record)


def _explanation(focus: Focus, stage: Preview, row: int) -> Explanation:
    step, position = stage.step, stage.table.positions([row])
    name = f"Step {stage.index + 1}: {step.treatment.label}, by {step.detector.means}" if focus.whole else ""
    if not len(position):
        return Explanation(name, "An earlier step removed the row.")
    why, drivers = stage.flags.explain(position, focus.column)
    return Explanation(name, why, tuple(drivers))


def _record(focus: Focus, row: int) -> tuple[RecordCell, ...]:
    source, at = focus.outcome.source, np.array([row])
    seen = [(stage, stage.table.positions([row])) for stage in focus.shown_stages]
    flagged = {name for stage, own in seen for name in stage.step.columns if len(stage.flagged_cells(name, own))}
    typed = {name: shown(texts, at)[0] for name, texts in source.as_typed.items()}
    return tuple(
        RecordCell(name, typed.get(name) or shown(column, at)[0], name in flagged)
        for name, column in source.columns.items()
    )
