"""A column along time, with its band and what became of the flagged values."""

import numpy as np

from ...services.base.values import Floats, Ints
from ...services.summaries.series import Line, Series
from ...services.tables.calendar import DAY
from .axes import axis_style, tick_format
from .look import Attributes, Figure, Look, figure, legend, tint
from .scores import flagged_marker, row_points

_LARGEST_DRAWN = 1e300
_GAP = 5
"""In long steps. No line is drawn across more."""
_AROUND_A_MOMENT = 3
"""In days, years or steps, on each side of a series that has only one time."""
_LONE_BAND = 0.005
"""The share of the axis that the band takes on each side of a value with no neighbour."""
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
    span, changed = _span(series), series.new != series.flagged.y
    old, new, kept = (
        [series.notation(value, 6) for value in side] for side in (series.flagged.y, series.new[changed], series.kept.y)
    )
    # A thinned line fills the space between its extremes, so it is faint and the expected one shows through.
    own = {"color": tint(look.before, 0.4 if series.thinned else 1), "width": look.size}
    usual = {"color": tint(look.ink, 0.7), "width": look.size, "dash": "solid" if series.thinned else "dot"}
    ring = {"color": look.ink, "size": 9 * look.size, "symbol": "circle-open"}
    data = [
        *_band(series, line, span, look),
        line | {"name": "Before" if changed.any() else "Values", "line": own} | _broken(series.values, own, look),
        *[line | {"name": "Expected", "line": usual} | _broken(series.expected, usual, look)]
        * bool(np.isfinite(series.expected.values).any()),
        *[row_points(series.kept, "Kept", ring, kept)] * bool(kept),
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
    first, last = _period(series)
    moment: Attributes = {"range": [first, last]} if len(np.unique(series.values.times)) == 1 else {}
    return figure(
        look,
        data,
        xaxis=axis_style(look, series.time_name, automargin=True, **_TIME_AXES[series.unit], **moment),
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
    # One outline for each unbroken part, since a fill to the line below would cross the gaps.
    times = series.expected.times[fenced]
    parts = np.split(np.array([times, lower[fenced], upper[fenced]]), _gaps(times), axis=1)
    first, last = _period(series)
    sides = _LONE_BAND * (last - first) * np.array([[-1, 1], [0, 0], [0, 0]])
    parts = [part if np.ptp(part[0]) else part[:, [0, -1]] + sides for part in parts]
    x = np.concatenate([[*at, *at[::-1], np.nan] for at, _, _ in parts])
    y = np.concatenate([[*low, *high[::-1], np.nan] for _, low, high in parts])
    filled = {"name": "Accepted band", "fill": "toself", "fillcolor": tint(look.faint, 0.2), "line": {"width": 0}}
    return [line | filled | {"x": x, "y": y}]


def _period(series: Series) -> tuple[float, float]:
    """Of the x axis. Left to itself, Plotly spreads one moment over two milliseconds."""
    times = series.values.times
    first, last = (float(times[0]), float(times[-1])) if len(times) else (0.0, 0.0)
    room = _AROUND_A_MOMENT * (DAY if series.unit == "date" else 1) * (first == last)
    return first - room, last + room


def _gaps(times: Floats) -> Ints:
    """The places of the times that follow a gap."""
    steps = np.diff(times)
    return np.flatnonzero(steps > _GAP * np.quantile(steps, 0.9)) + 1 if len(steps) else np.empty(0, int)


def _broken(line: Line, style: Attributes, look: Look) -> Attributes:
    """A value with no neighbour makes no line, so it gets a dot."""
    gaps = _gaps(line.times)
    x, y = np.insert(line.times, gaps, line.times[gaps]), np.insert(line.values, gaps, np.nan)
    joined = np.pad(np.isfinite(y[1:]) & np.isfinite(y[:-1]) & ((np.diff(x) != 0) | (y[1:] != y[:-1])), 1)
    lone = np.isfinite(y) & ~(joined[1:] | joined[:-1])
    dots = {"color": style["color"], "size": 6 * look.size * lone, "opacity": 1, "line": {"width": 0}}
    return {"x": x, "y": y} | ({"mode": "lines+markers", "marker": dots} if lone.any() else {})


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
