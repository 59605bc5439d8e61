"""Edits to how the file is read. Going back to an earlier reading brings back all that was done on it."""

from ...base.values import checked
from ...reading.options import ColumnType, ReadOptions
from ...recipes.analysis import Analysis
from ...recipes.recipe import Step
from ...tables.table import Table
from ..runnable import can_run
from ..workspace import OpenAnalysis
from .decisions import carried_over
from .steps import opening_steps


def option(opened: OpenAnalysis, name: str, value: str | float | None) -> Analysis:
    """An empty value goes back to working it out."""
    if name == "sheet":
        return sheet(opened, str(value))
    changed = dict(opened.analysis.recipe.reading) | {name: None if value == "" else value}
    return _read_as(opened, checked(ReadOptions, changed))


def sheet(opened: OpenAnalysis, name: str) -> Analysis:
    """Each sheet is a table of its own, with its own header row and column types."""
    analysis, options = opened.analysis, opened.analysis.recipe.reading
    left = opened.table.account.used.sheet or ""
    readings = analysis.other_sheets | {left: options}
    wanted = readings.pop(name, None) or checked(ReadOptions, {"sheet": name, "earlier": options.earlier})
    return _read_as(opened, wanted).but(other_sheets=readings)


def column_type(opened: OpenAnalysis, name: str, value: ColumnType) -> Analysis:
    options = opened.analysis.recipe.reading
    return _read_as(opened, options.model_copy(update={"types": options.types | {name: value}}))


def other_reading(opened: OpenAnalysis, note: int) -> Analysis:
    """The one that a note of the reader offers."""
    notes, options = opened.table.account.notes, opened.analysis.recipe.reading
    if not 0 <= note < len(notes) or (switch := notes[note].switch) is None:
        return opened.analysis
    if switch.sheet is not None:
        return sheet(opened, switch.sheet)
    changes = switch.model_dump(exclude_defaults=True) | {"types": options.types | switch.types}
    return _read_as(opened, checked(ReadOptions, dict(options) | changes))


def _read_as(opened: OpenAnalysis, options: ReadOptions) -> Analysis:
    analysis, table = opened.analysis, opened.reread(options, opened.analysis.test_file)
    steps = analysis.recipe.steps if opened.frozen else _steps_for(analysis.recipe.steps, opened.table, table)
    running = [index for index, step in enumerate(steps) if can_run(step, table)]
    shown = analysis.view.step if analysis.view.step in running else next(iter(running), 0)
    later = carried_over(opened, analysis.but(recipe=analysis.recipe.but(reading=options, steps=steps)))
    return later.viewing(step=shown, zoom=None, period=None, selected=(), reason="", doubts_seen=False)


def _steps_for(steps: tuple[Step, ...], before: Table, table: Table) -> tuple[Step, ...]:
    """The analyst's steps all stay. A table on which none can run gets an opening step, for as long as it is unused."""
    if steps[-1:] == opening_steps(before) and not any(can_run(step, before) for step in steps[:-1]):
        steps = steps[:-1]
    return steps if any(can_run(step, table) for step in steps) else (*steps, *opening_steps(table))
