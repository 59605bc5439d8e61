"""A figure on the page, with a description for those who cannot see it and buttons to save it."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from ..controls import attributes, button
from ..figures.look import CONFIG, Figure
from ..ids import Id

_RESIZED = {"autosize": True}
"""What Plotly reports each time it draws. A plot that starts with it calls nobody back for that."""


def plot(
    name: str,
    figure: Figure,
    description: str,
    *,
    draggable: bool = False,
    width: int | None = None,
    height: int | None = None,
) -> Component:
    """`name` is the figure's id and the stem of its saved file. A size is the least that it takes."""
    config: Any = CONFIG | {"edits": {"shapePosition": draggable}}
    graph = dcc.Graph(id=f"plot-{name}", figure=figure, responsive=True, config=config, relayoutData=_RESIZED)
    saves = [
        button(
            kind.upper(),
            Id.SAVE_PLOT.of(f"{name}.{kind}"),
            "btn-quiet",
            aria_label=f"Save the plot as {kind.upper()}",
        )
        for kind in ("png", "svg")
    ]
    picture = html.Div(graph, className="picture", role="img", **attributes(aria_label=description))
    style = {side: least for side, least in (("minWidth", width), ("minHeight", height)) if least}
    return html.Div([picture, html.Div(saves, className="saves")], className="plot", style=style)
