"""The controls of one step, built from what its method and handling declare."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ..services.detection.models.model import Model
from ..services.detection.registry import METHODS, SCORE_CUTOFF, SHARE_CUTOFF
from ..services.detection.rules.rule import Rule
from ..services.handling.catalogue import HANDLINGS, can_interpolate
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
    for heading, models in (("One column at a time", False), ("Whole rows, all columns together", True)):
        options.append({"value": heading, "label": f"— {heading} —", "disabled": True})
        options += [{"value": m.name, "label": m.label} for m in METHODS.values() if isinstance(m, Model) == models]
    return [select("method", "Method", options, step.method, do("method"), step.detector.help)]


def rule_thresholds(step: Step, column: str) -> Children:
    """The first box always has the id `threshold`. Boxes that must fit together are sent together."""
    stated = isinstance(step.detector, Rule) and step.detector.stated
    fields = [
        parameter_field(
            f"threshold-{parameter.name}" if index else Id.THRESHOLD,
            parameter,
            step.params_for(column)[parameter.name],
            do("params"),
        )
        for index, parameter in enumerate(step.detector.thresholds)
    ]
    whose = [hint(["Bounds for ", html.Strong(column), ". Choose another column to set its own."])] if stated else []
    return [html.Div(fields, className="pair" if stated else "", **attributes(data_together=True)), *whose]


def model_threshold(step: Step, cutoff: float, scores: tuple[float, float, float]) -> Children:
    if step.params["share"] is not None:
        return [parameter_field(Id.THRESHOLD, SHARE_CUTOFF, step.params["share"], do("params"))]
    shown = float(f"{cutoff:.4g}") if step.params["threshold"] is None else cutoff
    return [parameter_field(Id.THRESHOLD, replace(SCORE_CUTOFF, slider=scores), shown, do("params"))]


def presets(step: Step) -> Children:
    if step.is_model:
        mode = next((name for name in ("share", "threshold") if step.params[name] is not None), "automatic")
        modes = {"automatic": "Automatic", "share": "Share of rows", "threshold": "Score"}
        return [
            segmented("Cut-off", [(label, name == mode, do("cutoff", value=name)) for name, label in modes.items()])
        ]
    choices = [
        (label, step.params[parameter.name] == value, do("params", values={parameter.name: value}))
        for parameter in step.detector.thresholds
        for label, value in parameter.presets.items()
    ]
    return [html.Div(segmented("Presets", choices), className="corner")] if choices else []


def handling_controls(step: Step) -> Children:
    chosen, method = step.treatment, step.detector
    options = [
        {"value": name, "label": handling.label + (" (needs fences)" if reason else ""), "disabled": bool(reason)}
        for name, handling in HANDLINGS.items()
        for reason in [handling.unsuited_to(method)]
    ]
    help = f"{chosen.advantage}, but {chosen.cost}."
    if step.is_model and chosen.changes_values:
        help += " Only the cells that make a row unusual change."
    fields = [select("handling", "Handling", options, step.handling, do("handling"), help)]
    for parameter in chosen.parameters:
        offered = {
            key: text for key, text in parameter.choices.items() if key != "interpolate" or can_interpolate(method)
        }
        if parameter.matters(step.options):
            value = step.options[parameter.name]
            fields.append(
                parameter_field(f"option-{parameter.name}", replace(parameter, choices=offered), value, do("options"))
            )
    return fields


def more_controls(step: Step, groupable: Sequence[str], orderable: Sequence[str]) -> Children:
    fields = [
        parameter_field(f"param-{parameter.name}", parameter, step.params[parameter.name], do("params"), orderable)
        for parameter in step.detector.parameters
        if parameter not in step.detector.thresholds and parameter.matters(step.params)
    ]
    if isinstance(step.detector, Model):
        seed = field(
            "seed", "Seed", number_box("seed", step.seed), "Fixes the model's random draws.", do("setting", name="seed")
        )
        scale = switch("Scale columns", step.scale, do("setting", name="scale"))
        scaling = html.Div(
            [scale, hint("Keeps a column with large units from drowning the others.")], className="field"
        )
        fields += [seed] if step.detector.unit_free else [scaling, seed]
    else:
        groups = columns_as_choices(dict.fromkeys([*groupable, *filter(None, [step.group_by])]), "No groups")
        fields += [
            select("tail", "Look at", _TAILS, step.tail, do("setting", name="tail"), "Which end can be an outlier."),
            select(
                "group-by",
                "Within each",
                groups,
                step.group_by,
                do("group_by"),
                "Judges a value against its own group.",
            ),
        ]
    note = dbc.Textarea(id="note", value=step.note, size="sm", rows=2, maxlength=LONGEST_NOTE)
    return [
        *fields,
        field(
            "note", "Note", note, "Why this step? Shown when presenting and in the report.", do("setting", name="note")
        ),
    ]
