"""Every method, with what it is for."""

from dash import html

from ...services.detection.registry import METHODS
from ..controls import Children, button, hint
from ..ids import Id

FAMILIES = {False: "One value at a time", True: "Whole rows, all columns together"}


def methods_dialog(chosen: str) -> Children:
    parts: Children = []
    for by_row, heading in FAMILIES.items():
        entries = [
            html.Li(
                [
                    html.Div([html.Strong(method.label), hint(method.help)]),
                    html.Span("In use", className="in-use")
                    if name == chosen
                    else button("Use", Id.USE_METHOD.of(name), aria_label=f"Use {method.label}"),
                ]
            )
            for name, method in METHODS.items()
            if method.by_row == by_row
        ]
        parts += [html.H3(heading), html.Ul(entries, className="offers")]
    return parts
