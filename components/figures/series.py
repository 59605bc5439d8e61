"""A column along time, with its band and what became of the flagged values."""

import numpy as np

from ...services.summaries.series import Series
from .axes import axis_style, tick_format
from .look import Attributes, Figure, Look, figure, legend, tint
from .scores import flagged_marker, row_points

_TIME_AXES: dict[str, Attributes] = {
    "date": {"type": "date"},
    "year": {"type": "linear", "tickformat": "~f"},
    "number": {"type": "linear"},
}


def series_figure(series: Series, look: Look) -> Figure:
    line: Attributes = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    dotted, expects = (
        {"color": look.faint, "width": look.size, "dash": "dot"},
        bool(np.isfinite(series.expected.values).any()),
    )
    changed = series.new != series.flagged.y
    old, new = ([series.notation(value, 6) for value in side] for side in (series.flagged.y, series.new[changed]))
    data = [
        *_band(series, line, look),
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
        xaxis=axis_style(look, series.time_name, **_TIME_AXES[series.unit]),
        yaxis=axis_style(look, series.name, fixedrange=True, automargin=True, **tick_format(series.notation)),
        **legend(),
    )


def _band(series: Series, line: Attributes, look: Look) -> list[Attributes]:
    fenced = np.isfinite(series.lower) | np.isfinite(series.upper)
    if not fenced.any():
        return []
    # An open side is drawn at the edge of the data, and so is a fence so far out that it would flatten them.
    known = np.concatenate([series.values.values, series.expected.values])
    least, most = np.fmin.reduce(known, initial=np.inf), np.fmax.reduce(known, initial=-np.inf)
    room = (most - least) / 2 if most > least else np.inf
    lower = np.where(np.isnan(series.lower), least, np.maximum(series.lower, least - room))
    upper = np.where(np.isnan(series.upper), most, np.minimum(series.upper, most + room))
    edge = line | {"x": series.expected.times[fenced], "line": {"width": 0}}
    return [
        edge | {"y": lower[fenced], "showlegend": False},
        edge | {"y": upper[fenced], "name": "Accepted band", "fill": "tonexty", "fillcolor": tint(look.faint, 0.2)},
    ]
