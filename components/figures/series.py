"""A column along time, with its band and what became of the flagged values."""

import numpy as np

from ...services.summaries.series import Series
from .axes import axis_style, tick_format
from .look import Attributes, Figure, Look, figure, legend, tint
from .scores import flagged_marker, row_points

_LARGEST_DRAWN = 1e300
_TIME_AXES: dict[str, Attributes] = {
    "date": {"type": "date"},
    "year": {"type": "linear", "tickformat": "~f"},
    "number": {"type": "linear"},
}


def series_caption(series: Series) -> str:
    group = f" in {series.group}" if series.group else ""
    events = "; ".join(f"{event.when} ({event.extent})" for event, _ in series.events)
    return f"{series.name} over time{group}." + f" The worst first: {events}." * bool(events)


def series_figure(series: Series, look: Look) -> Figure:
    line: Attributes = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    dotted, expects = (
        {"color": look.faint, "width": look.size, "dash": "dot"},
        bool(np.isfinite(series.expected.values).any()),
    )
    span = _span(series)
    changed = series.new != series.flagged.y
    old, new = ([series.notation(value, 6) for value in side] for side in (series.flagged.y, series.new[changed]))
    data = [
        *_band(series, line, span, look),
        *[line | {"name": "Expected", "line": dotted, "x": series.expected.times, "y": series.expected.values}]
        * expects,
        line
        | {"name": "Before", "line": {"color": look.before, "width": look.size}}
        | {"x": series.values.times, "y": series.values.values},
        row_points(series.flagged, "Flagged", flagged_marker(look), old),
        {
            "type": "scatter",
            "mode": "markers",
            "name": "After",
            "x": series.flagged.x[changed],
            "y": series.new[changed],
            "hovertext": new,
        }
        | {
            "marker": {"color": look.after, "size": 7 * look.size},
            "hovertemplate": "After: %{hovertext}<extra></extra>",
        },
    ]
    return figure(
        look,
        data,
        xaxis=axis_style(look, series.time_name, automargin=True, **_TIME_AXES[series.unit]),
        yaxis=axis_style(
            look, series.name, range=list(span), fixedrange=True, automargin=True, **tick_format(series.notation)
        ),
        **legend(),
    )


def _band(series: Series, line: Attributes, span: tuple[float, float], look: Look) -> list[Attributes]:
    fenced = np.isfinite(series.lower) | np.isfinite(series.upper)
    if not fenced.any():
        return []
    # An open side runs off the plot, and so does a fence far beyond it.
    least, most = 2 * span[0] - span[1], 2 * span[1] - span[0]
    lower, upper = np.fmax(series.lower, least), np.fmin(series.upper, most)
    edge = line | {"x": series.expected.times[fenced], "line": {"width": 0}}
    return [
        edge | {"y": lower[fenced], "showlegend": False},
        edge | {"y": upper[fenced], "name": "Accepted band", "fill": "tonexty", "fillcolor": tint(look.faint, 0.2)},
    ]


def _span(series: Series) -> tuple[float, float]:
    """Of the y axis: all values, and the band where it is not so far out that it would flatten them."""
    shown = np.concatenate([series.values.values, series.expected.values, series.flagged.y, series.new])
    if not len(shown := shown[np.abs(shown) < _LARGEST_DRAWN]):
        return 0.0, 1.0
    least, most = float(shown.min()), float(shown.max())
    room = (most - least or abs(most) or 1.0) / 2
    least = float(series.lower[series.lower > least - room].min(initial=least))
    most = float(series.upper[series.upper < most + room].max(initial=most))
    return least - room / 10, most + room / 10
