"""Edits to the steps of a recipe."""

from typing import Any, Literal

import numpy as np

from ...base.errors import InputError
from ...base.parameters import parse_number
from ...base.wording import listing
from ...detection.models.model import Model
from ...detection.registry import method_named
from ...detection.rules.rule import End, Rule
from ...handling.catalogue import can_interpolate
from ...recipes.analysis import Analysis
from ...recipes.options import default_params
from ...recipes.recipe import Step
from ...summaries.axis import Scale
from ...summaries.remarks import columns_coded
from ...tables.table import Table
from ..workspace import OpenAnalysis


def opening_steps(table: Table) -> tuple[Step, ...]:
    return (Step(columns=tuple(table.measures)),) if table.names("number") else ()


def method(opened: OpenAnalysis, value: str) -> Analysis:
    step, chosen = opened.focus.step, method_named(value)
    changes: dict[str, Any] = {"method": value, "params": default_params(value, opened.table), "bounds": {}}
    if step.treatment.unsuited_to(chosen):
        changes |= {"handling": "flag" if isinstance(chosen, Model) else "missing", "options": {}}
    elif step.options.get("fill") == "interpolate" and not can_interpolate(chosen):
        changes["options"] = {}
    if isinstance(chosen, Model):
        changes |= {"group_by": None, "tail": "both"}
    analysis = _changed(opened, **changes)
    if opened.focus.tab in ("distribution", "scores", "time"):
        own = "scores" if isinstance(chosen, Model) else "time" if can_interpolate(chosen) else "distribution"
        return analysis.viewing(tab=own, period=None)
    return analysis


def params(opened: OpenAnalysis, values: dict[str, Any]) -> Analysis:
    step, name = opened.focus.step, opened.focus.column
    if isinstance(step.detector, Rule) and step.detector.stated:
        bounds = step.bounds | {name: {**step.params_for(name), **values}}
        return _changed(opened, bounds=bounds, columns=(*step.columns, name))
    if step.is_model and (cutoffs := values.keys() & {"threshold", "share"}):
        if all(values[cutoff] in ("", None) for cutoff in cutoffs):
            raise InputError("The cut-off is empty or half typed. Enter a number, or choose Automatic.")
        values = {"threshold": None, "share": None} | values
    return _changed(opened, params=step.params | values)


def cutoff(opened: OpenAnalysis, value: Literal["automatic", "share", "threshold"]) -> Analysis:
    """Another way of giving the cut-off starts from where the cut-off is."""
    stage = opened.outcome.parts[0].stages[opened.focus.stage.index]
    chosen: dict[str, float | None] = {"threshold": None, "share": None}
    if value == "threshold":
        chosen[value] = float(f"{stage.fit.detection.cutoff:.4g}")
    elif value == "share":
        chosen[value] = min(max(round(stage.flagged_count / max(stage.table.size, 1), 3), 0.01), 0.2)
    return _changed(opened, params=stage.step.params | chosen)


def drag(opened: OpenAnalysis, end: End | Literal["cutoff"], position: float) -> Analysis:
    """A fence or the cut-off was let go at `position` on the plot's axis."""
    focus, rule = opened.focus, opened.focus.step.detector
    position = parse_number(position, "A fence")
    if end == "cutoff" or not isinstance(rule, Rule):
        return params(opened, {"threshold": float(f"{position:.4g}")})
    name = focus.column
    ordered = opened.outcome.parts[0].stages[focus.stage.index].table[name].ordered
    if len(ordered.values) < 2:
        return opened.analysis
    value = float(Scale.of(focus.before, focus.view.log).value(position))
    return params(opened, {rule.moves[end]: rule.setting_for(ordered, focus.step.params_for(name), end, value)})


def handling(opened: OpenAnalysis, value: str) -> Analysis:
    along_time = value == "impute" and can_interpolate(opened.focus.step.detector)
    return _changed(opened, handling=value, options={"fill": "interpolate"} if along_time else {})


def options(opened: OpenAnalysis, values: dict[str, Any]) -> Analysis:
    chosen = opened.focus.step.options | values
    if values.get("binning") == "edges" and not chosen["edges"]:
        before = opened.focus.before
        quartiles = before.quantile([0.01, 0.25, 0.5, 0.75, 0.99]) if before.count else np.zeros(1)
        edges = sorted({float(f"{edge:.3g}") for edge in quartiles})
        chosen["edges"] = edges if len(edges) > 1 else [edges[0], edges[0] + max(abs(edges[0]), 1)]
    alone = {"columns": [opened.focus.column]} if values.get("binning") == "edges" else {}
    return _changed(opened, options=chosen, **alone)


def setting(opened: OpenAnalysis, name: Literal["tail", "scale", "seed", "note"], value: Any) -> Analysis:
    return _changed(opened, **{name: value})


def group_by(opened: OpenAnalysis, value: str) -> Analysis:
    columns = [name for name in opened.focus.step.columns if name != value]
    analysis = _changed(opened, group_by=value or None, columns=columns)
    return analysis.viewing(tab="groups") if value and opened.focus.tab == "distribution" else analysis


def check_column(opened: OpenAnalysis, name: str, value: bool) -> Analysis:
    chosen = {*opened.focus.step.columns, name} if value else {*opened.focus.step.columns} - {name}
    analysis = _changed(opened, columns=[column for column in opened.table.columns if column in chosen])
    hidden = not value and name == opened.focus.column
    return analysis.viewing(column=name if value else None, zoom=None) if value or hidden else analysis


def check_columns(opened: OpenAnalysis, which: Literal["all", "shown"]) -> Analysis:
    focus = opened.focus
    every = [name for name in opened.table.measures if name != focus.step.group_by]
    return _changed(opened, columns=every if which == "all" else [focus.column])


def add_step(opened: OpenAnalysis) -> Analysis:
    """It starts on the column in view, with nothing changed yet."""
    steps = opened.analysis.recipe.steps
    return _with_steps(opened, [*steps, Step(columns=(opened.focus.column,))], len(steps))


def remove_step(opened: OpenAnalysis) -> Analysis:
    index, steps = opened.focus.stage.index, list(opened.analysis.recipe.steps)
    if len(steps) == 1:
        raise InputError("A recipe needs at least one step.")
    del steps[index]
    return _with_steps(opened, steps, max(index - 1, 0))


def move_step(opened: OpenAnalysis, by: Literal[-1, 1]) -> Analysis:
    index, steps = opened.focus.stage.index, list(opened.analysis.recipe.steps)
    place = min(max(index + by, 0), len(steps) - 1)
    steps.insert(place, steps.pop(index))
    return _with_steps(opened, steps, place)


def enable_step(opened: OpenAnalysis, value: bool) -> Analysis:
    return _changed(opened, enabled=value)


def blank_code(opened: OpenAnalysis, value: float) -> Analysis:
    """A first step that blanks the code in every column where it looks like one, so no later step learns from it."""
    focus = opened.focus
    names = columns_coded(focus.table, value)
    step = Step.checked(
        {"columns": [*names, focus.column], "method": "code", "params": {"codes": [value]}, "handling": "missing"}
    )
    return _with_steps(opened, [step, *opened.analysis.recipe.steps], focus.stage.index + 1).viewing(
        column=focus.column
    )


def _changed(opened: OpenAnalysis, **changes: Any) -> Analysis:
    focus, analysis = opened.focus, opened.analysis
    step = focus.step.but(**changes)
    if step.options.get("binning") == "edges" and len(step.columns) > max(len(focus.step.columns), 1):
        raise InputError(f"These edges belong to {listing(focus.step.columns)}. Add a step to bin another column.")
    return analysis.but(recipe=analysis.recipe.with_step(focus.stage.index, step))


def _with_steps(opened: OpenAnalysis, steps: list[Step], shown: int) -> Analysis:
    analysis = opened.analysis.but(recipe=opened.analysis.recipe.but(steps=steps))
    same = opened.focus.column in steps[shown].columns
    return analysis.viewing(step=shown, whole=False, column=opened.focus.column if same else None, zoom=None)


EDITS = (
    *(method, params, cutoff, drag, handling, options, setting, group_by, check_column, check_columns),
    *(add_step, remove_step, move_step, enable_step, blank_code),
)
