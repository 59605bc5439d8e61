"""The one or two thresholds of a step. They stay in the layout, so that any callback can listen to them."""

from typing import NamedTuple

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from ..services.base.parameters import Parameter
from ..services.recipes.recipe import Step
from .controls import Children, Props, hint, label_for, segmented
from .ids import ComponentId, Id


class Slot(NamedTuple):
    box: Id
    slider: Id


SLOTS = (Slot(Id.THRESHOLD, Id.THRESHOLD_SLIDER), Slot(Id.SECOND_THRESHOLD, Id.SECOND_THRESHOLD_SLIDER))


def threshold_fields() -> Component:
    """The box takes any value; the slider only covers the usual ones."""
    fields = [
        html.Div(
            [
                html.Div(id=Id.THRESHOLD_WORDS.of(place), className="words-of", disable_n_clicks=True),
                dbc.Input(id=slider, type="range"),
                dbc.Input(id=box, type="number", step="any", size="sm", autocomplete="off"),
            ],
            id=Id.THRESHOLD_FIELD.of(place),
            hidden=True,
            disable_n_clicks=True,
        )
        for place, (box, slider) in enumerate(SLOTS)
    ]
    return html.Div(fields, className="threshold-fields")


def takes_text(parameter: Parameter, step: Step) -> bool:
    """A browser reports a mistyped number as an empty box, which for a bound means "none"."""
    return parameter.kind == "numbers" or step.detector.stated


def slot_props(place: int, parameter: Parameter | None, step: Step) -> list[tuple[ComponentId, Props]]:
    """All but the value."""
    (box, slider), field = SLOTS[place], Id.THRESHOLD_FIELD.of(place)
    if parameter is None:
        return [(field, {"hidden": True})]
    named = label_for(slider, f"{parameter.label} slider", "visually-hidden")
    return [
        (field, {"hidden": False, "className": "field " + ("with-slider" if parameter.slider else "boxed")}),
        (Id.THRESHOLD_WORDS.of(place), {"children": [label_for(box, parameter.label), named, hint(parameter.help)]}),
        (slider, dict(zip(("min", "max", "step"), parameter.slider or (0, 1, "any"), strict=True))),
        (box, {"type": "text" if takes_text(parameter, step) else "number"}),
    ]


def whose_bounds(step: Step, column: str) -> Children:
    text = ["Bounds for ", html.Strong(column), ". Choose another column to set its own."]
    return [hint(text)] if step.detector.stated else []


def presets(step: Step) -> Children:
    """Short ones fit beside the threshold's label."""
    offered = step.detector.presets(step.params)
    choices = segmented("Presets", [(Id.PRESET.of(label), label, used) for label, used in offered.items()])
    return [html.Div(choices, className="corner") if len("".join(offered)) <= 20 else choices] if offered else []
