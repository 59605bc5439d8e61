"""The controls of one step, built from what its method and handling declare."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ..services.base.parameters import Parameter
from ..services.detection.registry import METHODS
from ..services.handling.registry import HANDLINGS
from ..services.recipes.recipe import LONGEST_NOTE, Step
from .controls import (
    Children,
    attributes,
    columns_as_choices,
    do,
    field,
    hint,
    number_box,
    parameter_field,
    segmented,
    select,
    switch,
)
from .ids import Id

_TAILS = {"both": "Both ends", "lower": "Low values only", "upper": "High values only"}


def method_control(step: Step) -> Children:
    options: list[dict[str, Any]] = []
    for heading, by_row in (("One column at a time", False), ("Whole rows, all columns together", True)):
        options.append({"value": heading, "label": f"— {heading} —", "disabled": True})
        options += [{"value": m.name, "label": m.label} for m in METHODS.values() if m.by_row == by_row]
    return [select("method", "Method", options, step.method, do("method"), step.detector.help)]


def threshold_controls(step: Step, column: str, shown: Mapping[Parameter, Any]) -> Children:
    """The first box always has the id `threshold`. Boxes that must fit together are sent together."""
    stated = step.detector.stated
    fields = [
        parameter_field(f"threshold-{parameter.name}" if index else Id.THRESHOLD, parameter, value, do("params"))
        for index, (parameter, value) in enumerate(shown.items())
    ]
    whose = [hint(["Bounds for ", html.Strong(column), ". Choose another column to set its own."])] if stated else []
    return [html.Div(fields, className="pair" if stated else "", **attributes(data_together=True)), *whose]


def presets(step: Step) -> Children:
    """Short ones fit beside the threshold's label."""
    offered = step.detector.presets(step.params)
    choices = segmented("Presets", [(label, used, do("preset", value=label)) for label, used in offered.items()])
    return [html.Div(choices, className="corner") if len("".join(offered)) <= 20 else choices] if offered else []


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
    fields = [select("handling", "Handling", options, step.handling, do("handling"), help)]
    for parameter in (parameter for parameter in chosen.parameters if parameter.matters(step.options)):
        name, value = parameter.name, step.options[parameter.name]
        offered = {
            k: v for k, v in parameter.choices.items() if not chosen.unsuited_to(method, step.options | {name: k})
        }
        fields.append(parameter_field(f"option-{name}", replace(parameter, choices=offered), value, do("options")))
    return fields


def more_controls(step: Step, groupable: Sequence[str], of_kinds: Callable[..., list[str]]) -> Children:
    settings = step.detector.settings
    fields = [
        parameter_field(f"param-{p.name}", p, step.params[p.name], do("params"), of_kinds(*p.column_kinds))
        for p in step.detector.parameters
        if p not in step.detector.thresholds and p.matters(step.params)
    ]
    if "scale" in settings:
        scale = switch("Scale columns", step.scale, do("setting", name="scale"))
        fields.append(
            html.Div([scale, hint("Keeps a column with large units from drowning the others.")], className="field")
        )
    if "seed" in settings:
        box = number_box("seed", step.seed)
        fields.append(field("seed", "Seed", box, "Fixes the model's random draws.", do("setting", name="seed")))
    if "tail" in settings:
        fields.append(
            select("tail", "Look at", _TAILS, step.tail, do("setting", name="tail"), "Which end can be an outlier.")
        )
    for place, chosen in enumerate([*step.group_by, None] if "group_by" in settings else []):
        names = [
            name for name in dict.fromkeys([*groupable, *step.group_by]) if name == chosen or name not in step.group_by
        ]
        choices, change = (
            columns_as_choices(names, "Nothing more" if place else "No groups"),
            do("group_by", place=place),
        )
        if place:
            fields.append(select(f"group-by-{place + 1}", "And each", choices, chosen, change))
        else:
            fields.append(
                select("group-by", "Within each", choices, chosen, change, "Judges a value against its own group.")
            )
    note = dbc.Textarea(id="note", value=step.note, size="sm", rows=2, maxlength=LONGEST_NOTE)
    return [
        *fields,
        field(
            "note", "Note", note, "Why this step? Shown when presenting and in the report.", do("setting", name="note")
        ),
    ]
