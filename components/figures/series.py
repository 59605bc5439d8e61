"""A column along time, with the rolling band and what became of the flagged values."""

import numpy as np

from ...services.summaries.series import Series
from .axes import axis_style, tick_format
from .look import Attributes, Figure, Look, figure, legend, tint
from .scores import flagged_marker, row_points


def series_figure(series: Series, look: Look) -> Figure:
    line: Attributes = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    # An open side of the band is drawn at the edge of the data.
    lower, upper = (
        np.where(np.isnan(series.lower), series.lowest, series.lower),
        np.where(np.isnan(series.upper), series.highest, series.upper),
    )
    band = line | {"x": series.times, "line": {"width": 0}, "connectgaps": True}
    changed = series.new != series.flagged.y
    old, new = ([series.notation(value, 6) for value in side] for side in (series.flagged.y, series.new[changed]))
    data = [
        band | {"y": lower, "showlegend": False},
        band | {"y": upper, "name": "Accepted band", "fill": "tonexty", "fillcolor": tint(look.faint, 0.2)},
        line
        | {"name": "Before", "line": {"color": look.before, "width": look.size}}
        | {"x": np.repeat(series.times, 2), "y": np.column_stack([series.lowest, series.highest]).ravel()},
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
        xaxis=axis_style(look, series.time_name, type="date" if series.dated else "linear"),
        yaxis=axis_style(look, series.name, fixedrange=True, automargin=True, **tick_format(series.notation)),
        **legend(),
    )
