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
from ..workspace import Scene


def opening_steps(table: Table) -> tuple[Step, ...]:
    return (Step(columns=tuple(table.measures)),) if table.names("number") else ()


def method(scene: Scene, value: str) -> Analysis:
    step, chosen = scene.focus.step, method_named(value)
    changes: dict[str, Any] = {"method": value, "params": default_params(value, scene.table), "bounds": {}}
    if step.treatment.unsuited_to(chosen):
        changes |= {"handling": "flag" if isinstance(chosen, Model) else "missing", "options": {}}
    elif step.options.get("fill") == "interpolate" and not can_interpolate(chosen):
        changes["options"] = {}
    if isinstance(chosen, Model):
        changes |= {"group_by": None, "tail": "both"}
    analysis = _changed(scene, **changes)
    if scene.focus.tab in ("distribution", "scores", "time"):
        own = "scores" if isinstance(chosen, Model) else "time" if can_interpolate(chosen) else "distribution"
        return analysis.viewing(tab=own, period=None)
    return analysis


def params(scene: Scene, values: dict[str, Any]) -> Analysis:
    step, name = scene.focus.step, scene.focus.column
    if isinstance(step.detector, Rule) and step.detector.stated:
        bounds = step.bounds | {name: {**step.params_for(name), **values}}
        return _changed(scene, bounds=bounds, columns=(*step.columns, name))
    if step.is_model and (cutoffs := values.keys() & {"threshold", "share"}):
        if all(values[cutoff] in ("", None) for cutoff in cutoffs):
            raise InputError("The cut-off is empty or half typed. Enter a number, or choose Automatic.")
        values = {"threshold": None, "share": None} | values
    return _changed(scene, params=step.params | values)


def cutoff(scene: Scene, value: Literal["automatic", "share", "threshold"]) -> Analysis:
    """Another way of giving the cut-off starts from where the cut-off is."""
    stage = scene.outcome.parts[0].stages[scene.focus.stage.index]
    chosen: dict[str, float | None] = {"threshold": None, "share": None}
    if value == "threshold":
        chosen[value] = float(f"{stage.lesson.detection.cutoff:.4g}")
    elif value == "share":
        chosen[value] = min(max(round(stage.flagged_count / max(stage.table.size, 1), 3), 0.01), 0.2)
    return _changed(scene, params=stage.step.params | chosen)


def drag(scene: Scene, end: End | Literal["cutoff"], position: float) -> Analysis:
    """A fence or the cut-off was let go at `position` on the plot's axis."""
    focus, rule = scene.focus, scene.focus.step.detector
    position = parse_number(position, "A fence")
    if end == "cutoff" or not isinstance(rule, Rule):
        return params(scene, {"threshold": float(f"{position:.4g}")})
    name = focus.column
    sample = scene.outcome.parts[0].stages[focus.stage.index].table[name].sample
    if len(sample.values) < 2:
        return scene.analysis
    value = float(Scale.of(focus.before, focus.view.log).value(position))
    return params(scene, {rule.moves[end]: rule.setting_for(sample, focus.step.params_for(name), end, value)})


def handling(scene: Scene, value: str) -> Analysis:
    along_time = value == "impute" and can_interpolate(scene.focus.step.detector)
    return _changed(scene, handling=value, options={"fill": "interpolate"} if along_time else {})


def options(scene: Scene, values: dict[str, Any]) -> Analysis:
    chosen = scene.focus.step.options | values
    if values.get("binning") == "edges" and not chosen["edges"]:
        before = scene.focus.before
        quartiles = before.quantile([0.01, 0.25, 0.5, 0.75, 0.99]) if before.count else np.zeros(1)
        edges = sorted({float(f"{edge:.3g}") for edge in quartiles})
        chosen["edges"] = edges if len(edges) > 1 else [edges[0], edges[0] + max(abs(edges[0]), 1)]
    alone = {"columns": [scene.focus.column]} if values.get("binning") == "edges" else {}
    return _changed(scene, options=chosen, **alone)


def setting(scene: Scene, name: Literal["tail", "scale", "seed", "note"], value: Any) -> Analysis:
    return _changed(scene, **{name: value})


def group_by(scene: Scene, value: str) -> Analysis:
    columns = [name for name in scene.focus.step.columns if name != value]
    analysis = _changed(scene, group_by=value or None, columns=columns)
    return analysis.viewing(tab="groups") if value and scene.focus.tab == "distribution" else analysis


def check_column(scene: Scene, name: str, value: bool) -> Analysis:
    chosen = {*scene.focus.step.columns, name} if value else {*scene.focus.step.columns} - {name}
    analysis = _changed(scene, columns=[column for column in scene.table.columns if column in chosen])
    hidden = not value and name == scene.focus.column
    return analysis.viewing(column=name if value else None, zoom=None) if value or hidden else analysis


def check_columns(scene: Scene, which: Literal["all", "shown"]) -> Analysis:
    focus = scene.focus
    every = [name for name in scene.table.measures if name != focus.step.group_by]
    return _changed(scene, columns=every if which == "all" else [focus.column])


def add_step(scene: Scene) -> Analysis:
    """It starts on the column in view, with nothing changed yet."""
    steps = scene.analysis.recipe.steps
    return _with_steps(scene, [*steps, Step(columns=(scene.focus.column,))], len(steps))


def remove_step(scene: Scene) -> Analysis:
    index, steps = scene.focus.stage.index, list(scene.analysis.recipe.steps)
    if len(steps) == 1:
        raise InputError("A recipe needs at least one step.")
    del steps[index]
    return _with_steps(scene, steps, max(index - 1, 0))


def move_step(scene: Scene, by: Literal[-1, 1]) -> Analysis:
    index, steps = scene.focus.stage.index, list(scene.analysis.recipe.steps)
    place = min(max(index + by, 0), len(steps) - 1)
    steps.insert(place, steps.pop(index))
    return _with_steps(scene, steps, place)


def enable_step(scene: Scene, value: bool) -> Analysis:
    return _changed(scene, enabled=value)


def blank_code(scene: Scene, value: float) -> Analysis:
    """A first step that blanks the code in every column where it looks like one, so no later step learns from it."""
    focus = scene.focus
    names = columns_coded(focus.table, value)
    step = Step.checked(
        {"columns": [*names, focus.column], "method": "code", "params": {"codes": [value]}, "handling": "missing"}
    )
    return _with_steps(scene, [step, *scene.analysis.recipe.steps], focus.stage.index + 1).viewing(column=focus.column)


def _changed(scene: Scene, **changes: Any) -> Analysis:
    focus, analysis = scene.focus, scene.analysis
    step = focus.step.but(**changes)
    if step.options.get("binning") == "edges" and len(step.columns) > max(len(focus.step.columns), 1):
        raise InputError(f"These edges belong to {listing(focus.step.columns)}. Add a step to bin another column.")
    return analysis.but(recipe=analysis.recipe.with_step(focus.stage.index, step))


def _with_steps(scene: Scene, steps: list[Step], shown: int) -> Analysis:
    analysis = scene.analysis.but(recipe=scene.analysis.recipe.but(steps=steps))
    same = scene.focus.column in steps[shown].columns
    return analysis.viewing(step=shown, whole=False, column=scene.focus.column if same else None, zoom=None)


EDITS = (
    *(method, params, cutoff, drag, handling, options, setting, group_by, check_column, check_columns),
    *(add_step, remove_step, move_step, enable_step, blank_code),
)
