"""Edits to the steps of a recipe."""

from collections.abc import Sequence
from typing import Any, Literal

from ...base.errors import InputError
from ...base.parameters import Params, parse_number
from ...base.wording import listing
from ...detection.detector import Detector
from ...detection.flags import End, Flags
from ...detection.registry import method_named
from ...detection.rules.codes import Codes
from ...handling.registry import DEFAULT_HANDLING, handling_named
from ...handling.simple import Missing
from ...recipes.analysis import Analysis
from ...recipes.recipe import Step
from ...summaries.axis import Scale
from ...summaries.remarks import columns_coded
from ...tables.table import Table
from ..workspace import OpenAnalysis


def opening_steps(table: Table) -> tuple[Step, ...]:
    return (Step(columns=tuple(table.measures)),) if table.names("number") else ()


def method(opened: OpenAnalysis, value: str, afresh: bool = False) -> Analysis:
    """A method that the step had before comes back as it was set, unless `afresh`. What does not suit it gives way."""
    step, chosen, tried = opened.step, method_named(value), _tried(opened.analysis)
    if chosen is step.detector:
        return opened.analysis
    own = tried[opened.focus.stage.index]
    earlier, own[step.method] = own.pop(value, None), step
    changes: dict[str, Any] = {"method": value, "params": chosen.default_params(opened.table, {}), "bounds": {}}
    changes |= {name: Step.model_fields[name].default for name in ("tail", "group_by") if name not in chosen.settings}
    if "group_by" in chosen.settings and step.group_by in ((), _default_groups(opened, step.detector, step.params)):
        changes["group_by"] = _default_groups(opened, chosen, changes["params"])  # they come and go with the method
    if earlier and not afresh:
        changes |= {"params": earlier.params, "bounds": earlier.bounds}
        changes |= {"tail": earlier.tail} if "tail" not in step.detector.settings else {}
        if "group_by" not in step.detector.settings:
            changes["group_by"] = [name for name in earlier.group_by if name not in step.columns]
    if chosen.column_kinds != step.detector.column_kinds:
        changes["columns"] = earlier.columns if earlier else chosen.default_columns(opened.table)
    if step.treatment.unsuited_to(chosen, step.options):
        changes |= {
            "handling": DEFAULT_HANDLING if step.treatment.unsuited_to(chosen) else step.handling,
            "options": {},
        }
    analysis = _changed(opened, **changes).but(tried=tried)
    follows = analysis.view.tab in ("distribution", step.detector.view)
    return analysis.viewing(tab=chosen.view, period=None) if follows else analysis


def _default_groups(opened: OpenAnalysis, detector: Detector, params: Params) -> tuple[str, ...]:
    spoken_for = [*opened.step.columns, *filter(None, [opened.analysis.recipe.target])]
    return detector.default_groups(opened.table, params, spoken_for)


def params(opened: OpenAnalysis, values: dict[str, Any]) -> Analysis:
    step = opened.step
    return _changed(opened, **step.detector.edited(step, values, opened.focus.column, opened.table))


def preset(opened: OpenAnalysis, value: str) -> Analysis:
    step = opened.focus.step
    return _changed(opened, params=step.params | step.detector.preset(value, lambda: _training_flags(opened)))


def drag(opened: OpenAnalysis, end: End | Literal["cutoff"], position: float) -> Analysis:
    """A fence or the cut-off was let go at `position` on the plot's axis."""
    focus, position = opened.focus, parse_number(position, "A fence")
    if end == "cutoff":
        return params(opened, {"threshold": float(f"{position:.4g}")})
    value = float(Scale.of(focus.before, focus.view.log).value(position))
    return params(opened, _training_flags(opened).moved(focus.column, end, value))


def _training_flags(opened: OpenAnalysis) -> Flags:
    return opened.outcome.parts[0].stages[opened.focus.stage.index].flags


def handling(opened: OpenAnalysis, value: str) -> Analysis:
    focus = opened.focus
    return _changed(
        opened, handling=value, options=handling_named(value).completed({}, focus.step.detector, focus.before)
    )


def options(opened: OpenAnalysis, values: dict[str, Any]) -> Analysis:
    focus, step = opened.focus, opened.focus.step
    alone = {"columns": [focus.column]} if step.treatment.single_column(values) else {}
    return _changed(
        opened, options=step.treatment.completed(step.options | values, step.detector, focus.before), **alone
    )


def setting(opened: OpenAnalysis, name: Literal["tail", "scale", "seed", "note", "enabled"], value: Any) -> Analysis:
    return _changed(opened, **{name: value})


def group_by(opened: OpenAnalysis, place: int, value: str) -> Analysis:
    """`place` is that of the grouping column to change; an empty value takes it out."""
    step, place = opened.step, max(place, 0)
    groups = [*step.group_by[:place], *([opened.table[value].name] if value else []), *step.group_by[place + 1 :]]
    analysis = _changed(opened, group_by=groups, columns=[name for name in step.columns if name != value])
    return analysis.viewing(tab="groups") if value and analysis.view.tab == "distribution" else analysis


def check_column(opened: OpenAnalysis, name: str, value: bool) -> Analysis:
    if value:
        opened.table.of_kind(name, *opened.step.detector.column_kinds)
    chosen = {*opened.step.columns, name} if value else {*opened.step.columns} - {name}
    names = dict.fromkeys([*opened.table.columns, *opened.step.columns])
    analysis = _changed(opened, columns=[column for column in names if column in chosen])
    hidden = not value and name == opened.focus.column
    return analysis.viewing(column=name if value else None, zoom=None) if value or hidden else analysis


def drop_lacking_columns(opened: OpenAnalysis) -> Analysis:
    return _changed(opened, columns=opened.focus.step.columns)


def check_columns(opened: OpenAnalysis, which: Literal["all", "shown"]) -> Analysis:
    focus = opened.focus
    every = [name for name in focus.step.detector.default_columns(opened.table) if name not in focus.step.guides]
    return _changed(opened, columns=every if which == "all" else [focus.column])


def add_step(opened: OpenAnalysis) -> Analysis:
    """It starts on the column in view, with nothing changed yet."""
    count = len(opened.analysis.recipe.steps)
    return _with_steps(opened, [*range(count), Step(columns=(opened.focus.column,))], count)


def remove_step(opened: OpenAnalysis) -> Analysis:
    index, count = opened.focus.stage.index, len(opened.analysis.recipe.steps)
    if count == 1:
        raise InputError("A recipe needs at least one step.")
    return _with_steps(opened, [other for other in range(count) if other != index], max(index - 1, 0))


def move_step(opened: OpenAnalysis, by: Literal[-1, 1]) -> Analysis:
    index, order = opened.focus.stage.index, list(range(len(opened.editable.recipe.steps)))
    place = min(max(index + by, 0), len(order) - 1)
    order.insert(place, order.pop(index))
    return _with_steps(opened, order, place)


def blank_code(opened: OpenAnalysis, value: float) -> Analysis:
    """A first step that blanks the code in every column where it looks like one, so no later step learns from it."""
    focus = opened.focus
    names = columns_coded(focus.table, value)
    step = Step.checked(
        {
            "columns": [*names, focus.column],
            "method": Codes.name,
            "params": {"codes": [value]},
            "handling": Missing.name,
        }
    )
    order: list[int | Step] = [step, *range(len(opened.analysis.recipe.steps))]
    return _with_steps(opened, order, focus.stage.index + 1).viewing(column=focus.column)


def _changed(opened: OpenAnalysis, **changes: Any) -> Analysis:
    analysis, step = opened.editable, opened.step.but(**changes)
    guides = set(step.guides).difference(opened.step.guides)  # a column that now orders the rows is no measure
    if measures := guides and [name for name in step.columns if name not in guides]:
        step = step.but(columns=measures)
        analysis = analysis.viewing(column=None, zoom=None) if opened.focus.column in guides else analysis
    if len(step.columns) > len(opened.step.columns) and (tie := step.treatment.single_column(step.options)):
        raise InputError(f"{tie}, {listing(opened.step.columns)}. Add a step for another column.")
    return analysis.but(recipe=analysis.recipe.with_step(opened.focus.stage.index, step))


def _with_steps(opened: OpenAnalysis, order: Sequence[int | Step], shown: int) -> Analysis:
    """`order` holds the present steps, by their places, and any new ones."""
    analysis, tried = opened.editable, _tried(opened.analysis)
    steps = [analysis.recipe.steps[entry] if isinstance(entry, int) else entry for entry in order]
    analysis = analysis.but(
        recipe=analysis.recipe.but(steps=steps), tried=[tried[e] if isinstance(e, int) else {} for e in order]
    )
    same = opened.focus.column in steps[shown].columns
    return analysis.viewing(step=shown, whole=False, column=opened.focus.column if same else None, zoom=None)


def _tried(analysis: Analysis) -> list[dict[str, Step]]:
    """A copy, with an entry for every step."""
    count = len(analysis.recipe.steps)
    return [{**tried} for tried in (*analysis.tried, *[{}] * count)][:count]
