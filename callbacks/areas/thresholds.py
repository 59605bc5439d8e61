"""The threshold's presets, sliders and boxes. The boxes are Inputs of the redrawing; see `typing_in.py`."""

from itertools import zip_longest

from dash import Input, Output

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


def slots(opened: OpenAnalysis) -> tuple[list[tuple[ComponentId, Props]], Boxes]:
    """The properties of the fields, and the values in force."""
    shown, step = shown_thresholds(opened), opened.step
    places = zip_longest(range(len(thresholds.SLOTS)), shown)
    props = [own for place, parameter in places for own in thresholds.slot_props(place, parameter, step)]
    first, second, *_ = *(as_typed(v) if thresholds.takes_text(p, step) else v for p, v in shown.items()), None, None
    return props, (first, second)


def register(page: Page) -> None:
    page.edit(Input(Id.PRESET.each, "n_clicks"))(steps.preset)
    # Dash holds this back while a redrawing may still write the box, so a drag keeps one request in flight.
    for box, slider in thresholds.SLOTS:
        page.in_browser(
            "mirror",
            Output(box, "value", allow_duplicate=True),
            Output(slider, "value"),
            Input(box, "value"),
            Input(slider, "value"),
        )
