"""The steps, the columns, and the controls of the step in focus."""

from collections.abc import Callable

from ...components import sidebar, step_controls
from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...components.split_controls import split_controls
from ...services.summaries.by_group import may_group
from ...services.summaries.overview import column_entries
from ...services.summaries.remarks import left_out
from ...services.tables.groups import MOST_GROUPS, groups_of
from ...services.workspace.editing.data import split_choices
from ...services.workspace.workspace import OpenAnalysis


def _steps(opened: OpenAnalysis, look: Look) -> Children:
    return sidebar.step_bar(opened.focus, opened.frozen is not None)


def _column_tools(opened: OpenAnalysis, look: Look) -> Children:
    return sidebar.column_tools(
        len(opened.table.names("number")), opened.analysis.view.search, opened.frozen is not None
    )


def _columns(opened: OpenAnalysis, look: Look) -> Children:
    return sidebar.column_list(*column_entries(opened.focus), opened.focus.column, opened.frozen is not None, look)


def _threshold(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    step, flags = focus.step, (lambda: focus.stage.flags) if focus.step.enabled else None
    return step_controls.threshold_controls(step, focus.column, step.detector.controls(step, focus.column, flags))


def _more(opened: OpenAnalysis, look: Look) -> Children:
    return step_controls.more_controls(opened.focus.step, may_group(opened.table, MOST_GROUPS), opened.table.names)


def _split(opened: OpenAnalysis, look: Look) -> Children:
    recipe, table = opened.outcome.recipe, opened.table
    split = recipe.split
    values = groups_of(table[split.column]).names if split and split.kind == "column" and split.column else ()
    return split_controls(recipe, split_choices(table, split.kind if split else ""), values[:200], list(table.columns))


AREAS: dict[Id, Callable[[OpenAnalysis, Look], Children]] = {
    Id.STEPS: _steps,
    Id.COLUMN_TOOLS: _column_tools,
    Id.COLUMNS: _columns,
    Id.LEFT_OUT: lambda opened, _: sidebar.left_out_line(left_out(opened.table, [opened.focus.step])),
    Id.METHOD_AREA: lambda opened, _: step_controls.method_control(opened.focus.step),
    Id.PRESETS: lambda opened, _: step_controls.presets(opened.focus.step),
    Id.THRESHOLD_AREA: _threshold,
    Id.HANDLING_AREA: lambda opened, _: step_controls.handling_controls(opened.focus.step),
    Id.MORE_AREA: _more,
    Id.SPLIT_AREA: _split,
}
