"""The threshold's presets, sliders and boxes. The boxes are Inputs of the redrawing; see `typing_in.py`."""

from itertools import zip_longest

from dash import ClientsideFunction, Input, Output

from ...components import thresholds
from ...components.controls import Props, as_typed
from ...components.ids import ComponentId, Id
from ...services.workspace.editing import steps
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from ..typing_in import shown_thresholds
from ..visit import Boxes

AREAS = {
    Id.PRESETS: lambda opened, _: thresholds.presets(opened.step),
    Id.THRESHOLD_NOTE: lambda opened, _: thresholds.whose_bounds(opened.step, opened.focus.column),
}


def props(opened: OpenAnalysis) -> list[tuple[ComponentId, Props]]:
    slots = zip_longest(range(len(thresholds.SLOTS)), shown_thresholds(opened))
    return [own for place, parameter in slots for own in thresholds.slot_props(place, parameter, opened.step)]


def in_force(opened: OpenAnalysis) -> Boxes:
    shown = shown_thresholds(opened).items()
    first, second, *_ = *(as_typed(v) if thresholds.takes_text(p, opened.step) else v for p, v in shown), None, None
    return first, second


def register(page: Page) -> None:
    page.edit(Input(Id.PRESET.each, "n_clicks"))(steps.preset)
    # Dash holds this back while a redrawing may still write the box, so a drag keeps one request in flight.
    for box, slider in thresholds.SLOTS:
        page.app.clientside_callback(
            ClientsideFunction("outlierlab", "mirror"),
            Output(box, "value", allow_duplicate=True),
            Output(slider, "value"),
            Input(box, "value"),
            Input(slider, "value"),
            prevent_initial_call=True,
        )
