"""A column against what is expected of it, with the usual band, and the own range of a few cells."""

import numpy as np

from ...services.base.values import Floats
from ...services.detection.explanations import about
from ...services.summaries.expected import Across, Expectations, Ranges
from ...services.summaries.scatter import Points
from .axes import axis_style, value_axis
from .look import Attributes, Figure, Look, figure, legend, plain, tint
from .marks import running_off
from .scores import flagged_marker, placed_points, selected_marker

_ROOM = 700


def expected_figure(shown: Expectations, look: Look) -> Figure:
    across, up, write = shown.across, shown.up, shown.up.notation
    flagged = shown.flagged
    texts = [
        f"{write(y, 6)}; expected {write(usual)}"
        for y, usual in zip(flagged.points.y, about(flagged.expected, write), strict=True)
    ]
    ring = selected_marker(look)
    dot = {"color": look.before, "size": 4.5 * look.size, "opacity": 0.45}
    data = [
        *_band(shown, look),
        *_points(shown, shown.ordinary, "Not flagged", dot, [write(y, 6) for y in shown.ordinary.y.tolist()]),
        *_own_ranges(shown, shown.selected if len(shown.selected.expected) else shown.worst, look),
        *_points(shown, flagged.points, "Flagged", flagged_marker(look), texts),
        *_points(shown, shown.selected.points, "Selected", ring, [write(y, 6) for y in shown.selected.points.y]),
    ]
    title = across.name or f"Expected {shown.name}"
    if across.axis:
        xaxis = value_axis(look, across.axis, title, None if look.phone else _ROOM)
    elif across.levels:
        ticks = {"tickvals": list(range(len(across.levels))), "ticktext": [plain(level, 16) for level in across.levels]}
        xaxis = axis_style(
            look, title, range=[-0.6, len(across.levels) - 0.4], showgrid=False, automargin=True, **ticks
        )
    else:
        xaxis = axis_style(look, title, type="date")
    yaxis = value_axis(look, up, shown.name, automargin=True, fixedrange=True)
    return figure(look, data, xaxis=xaxis | {"fixedrange": True}, yaxis=yaxis, hovermode="closest", **legend())


def _x(across: Across, values: Floats) -> Floats:
    return across.axis.placed(values) if across.axis else values


def _band(shown: Expectations, look: Look) -> list[Attributes]:
    x, lower, expected, upper = shown.band
    if shown.across.levels:
        x, (lower, expected, upper) = (x[:, None] + [-0.5, 0.5]).ravel(), np.repeat([lower, expected, upper], 2, axis=1)
    line: Attributes = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "x": _x(shown.across, x)}
    low, middle, high = (line | {"y": running_off(shown.up, y)} for y in (lower, expected, upper))
    name, fill = "Range of most rows" if shown.across.name else "Usual range", tint(look.faint, 0.2)
    return [
        low | {"line": {"width": 0}, "showlegend": False},
        high | {"line": {"width": 0}, "name": name, "fill": "tonexty", "fillcolor": fill},
        middle | {"line": {"color": look.faint, "width": 1.5 * look.size}, "name": "Expected"},
    ]


def _own_ranges(shown: Expectations, cells: Ranges, look: Look) -> list[Attributes]:
    """A bar over each cell's range, and a dotted line from its expected value to the cell."""

    def lines(low: Floats, high: Floats, **others: object) -> Attributes:
        y = np.column_stack([low, high, np.full(len(low), np.nan)]).ravel()
        return {
            "type": "scatter",
            "mode": "lines",
            "hoverinfo": "skip",
            "x": _x(shown.across, cells.points.x).repeat(3),
            "y": y,
        } | others

    if not len(cells.expected):
        return []
    lower, expected, upper = (running_off(shown.up, end) for end in (cells.lower, cells.expected, cells.upper))
    dotted = {"color": look.flagged, "width": look.size, "dash": "dot"}
    return [
        lines(expected, shown.up.placed(cells.points.y), line=dotted, showlegend=False),
        lines(lower, upper, line={"color": tint(look.flagged, 0.35), "width": 5 * look.size}, name="Its own range"),
    ]


def _points(shown: Expectations, points: Points, name: str, marker: Attributes, texts: list[str]) -> list[Attributes]:
    """Triangles are larger and bolder than dots, so that they cannot pass for them."""
    bolder = {"size": marker["size"] + 4, "opacity": 0.9}
    return placed_points(shown.across.axis, shown.up, points, name, marker, texts, **bolder) if len(points.rows) else []
