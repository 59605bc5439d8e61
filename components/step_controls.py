"""The controls of one step, built from what its method and handling declare."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ..services.detection.registry import METHODS
from ..services.handling.registry import HANDLINGS
from ..services.recipes.recipe import LONGEST_NOTE, Step
from .controls import Children, columns_as_choices, field, hint, number_box, parameter_field, select, switch
from .dialogs.methods import FAMILIES
from .ids import Id

MORE_METHODS = "more"
_TAILS = {"both": "Both ends", "lower": "Low values only", "upper": "High values only"}


def method_control(step: Step) -> Children:
    listed = [method for method in METHODS.values() if method.common or method is step.detector]
    options: list[dict[str, Any]] = []
    for by_row, heading in FAMILIES.items():
        options.append({"value": heading, "label": f"— {heading} —", "disabled": True})
        options += [{"value": method.name, "label": method.label} for method in listed if method.by_row == by_row]
    options.append({"value": MORE_METHODS, "label": "More…"})
    return [select(Id.METHOD, "Method", options, step.method, step.detector.help)]


def handling_controls(step: Step) -> Children:
    chosen, method = step.treatment, step.detector
    options = [
        {"value": name, "label": handling.label + " (not with this method)" * unsuited, "disabled": unsuited}
        for name, handling in HANDLINGS.items()
        for unsuited in [bool(handling.unsuited_to(method))]
    ]
    help = f"{chosen.advantage}, but {chosen.cost}."
    if method.by_row and chosen.effect == "changes":
        help += " Only the cells that make a row unusual change."
    fields = [select(Id.HANDLING, "Handling", options, step.handling, help)]
    for parameter in (parameter for parameter in chosen.parameters if parameter.matters(step.options)):
        name, value = parameter.name, step.options[parameter.name]
        offered = {
            k: v for k, v in parameter.choices.items() if not chosen.unsuited_to(method, step.options | {name: k})
        }
        fields.append(parameter_field(Id.OPTION.of(name), replace(parameter, choices=offered), value))
    return fields


def more_controls(step: Step, groupable: Sequence[str], of_kinds: Callable[..., list[str]]) -> Children:
    settings = step.detector.settings
    fields = [
        parameter_field(Id.PARAMETER.of(p.name), p, step.params[p.name], of_kinds(*p.column_kinds))
        for p in step.detector.parameters
        if p not in step.detector.thresholds and p.matters(step.params)
    ]
    if "scale" in settings:
        scale = switch(Id.SETTING.of("scale"), "Scale columns", step.scale)
        help = hint("Keeps a column with large units from drowning the others.")
        fields.append(html.Div([scale, help], className="field"))
    if "seed" in settings:
        fields.append(field("Seed", number_box(Id.SETTING.of("seed"), step.seed), "Fixes the model's random draws."))
    if "tail" in settings:
        fields.append(select(Id.SETTING.of("tail"), "Look at", _TAILS, step.tail, "Which end can be an outlier."))
    for place, chosen in enumerate([*step.group_by, None] if "group_by" in settings else []):
        names = [n for n in dict.fromkeys([*groupable, *step.group_by]) if n == chosen or n not in step.group_by]
        label, none, why = ("And each", "Nothing more", "") if place else _FIRST_GROUP
        fields.append(select(Id.GROUP_BY.of(place), label, columns_as_choices(names, none), chosen, why))
    return fields


_FIRST_GROUP = ("Within each", "No groups", "Judges a value against its own group.")


def note_control(step: Step) -> Children:
    note = dbc.Textarea(id=Id.NOTE, value=step.note, size="sm", rows=2, maxlength=LONGEST_NOTE, className="live")
    return [field("Note", note, "Why this step? Shown when presenting and in the report.")]
