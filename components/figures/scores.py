"""A model's two views: the histogram of its scores, and its rows on two axes."""

import numpy as np

from ...services.base.wording import number
from ...services.summaries.scatter import Points, Scatter, ScoreHistogram
from .look import Attributes, Figure, Look, axis_style, fence_line, figure, legend, placed, tint, value_axis
from .marks import bars, overflow_labels


def score_figure(histogram: ScoreHistogram, look: Look) -> Figure:
    """Counts are on a log scale, or the few rows that matter would not show."""
    axis, counts = histogram.axis, histogram.ordinary + histogram.flagged
    data = [
        bars(axis, histogram.ordinary, "Not flagged", tint(look.faint, 0.5), 0.94, "rows"),
        bars(axis, histogram.flagged, "Flagged", look.flagged, 0.6, "rows"),
    ]
    top = float(np.log10(max(counts.max(), 10)))
    return figure(
        look,
        data,
        xaxis=value_axis(look, axis, "Score", fixedrange=True, showgrid=False, showline=True),
        yaxis=axis_style(look, "Rows (log scale)", type="log", dtick=1, range=[-0.3, top + 0.2], fixedrange=True),
        shapes=[fence_line(look, axis, "cutoff", histogram.cutoff, f"cut-off {number(histogram.cutoff)}")],
        annotations=[label | {"y": np.log10(label["y"])} for label in overflow_labels(look, axis, counts)],
    )


def scatter_figure(scatter: Scatter, cutoff: float, look: Look) -> Figure:
    across, up = scatter.axes
    data: list[Attributes] = [
        {
            **{"type": "heatmap", "x": across.edges, "y": up.edges, "showscale": False, "hoverinfo": "skip"},
            "z": np.log1p(scatter.density).round(1),
            "colorscale": [[0, tint(look.faint, 0)], [0.01, tint(look.faint, 0.12)], [1, tint(look.faint, 0.7)]],
            "zmin": 0,
            "zsmooth": "fast",
            "opacity": 1 if scatter.ordinary is None else 0.45,
        }
    ]
    if scatter.boundary is not None:
        level = {"coloring": "none", "start": cutoff, "end": cutoff, "size": 1}
        data.append(
            {"type": "contour", "name": "Boundary", "x": across.edges, "y": up.edges, "hoverinfo": "skip"}
            | {"z": scatter.boundary.astype(np.float32), "contours": level, "autocontour": False}
            | {"line": {"color": look.ink, "width": 1.5 * look.size, "dash": "dash"}}
        )
    if scatter.ordinary is not None:
        data.append(_points(scatter, scatter.ordinary, "Not flagged", {"color": look.faint, "size": 4 * look.size}))
    data.append(_points(scatter, scatter.flagged, "Flagged", flagged_marker(look)))
    if len(scatter.selected.rows):
        ring = {"color": look.ink, "size": 15 * look.size, "symbol": "circle-open", "line": {"width": 2}}
        data.append(_points(scatter, scatter.selected, "Selected", ring))
    return figure(
        look,
        data,
        xaxis=value_axis(look, across, scatter.names[0], fixedrange=False),
        yaxis=value_axis(look, up, scatter.names[1], automargin=True),
        dragmode="select",
        **legend(),
    )


def flagged_marker(look: Look) -> Attributes:
    return {"color": look.flagged, "size": 8 * look.size, "symbol": "x"}


def row_points(points: Points, name: str, marker: Attributes) -> Attributes:
    """Points that stand for rows; `assets/plots.js` selects them on a click or a drag."""
    trace = {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "meta": "rows"}
    where = {"x": points.x, "y": points.y, "customdata": points.rows}
    return trace | where | {"hovertemplate": "Row %{customdata:,}<extra></extra>"}


def _points(scatter: Scatter, points: Points, name: str, marker: Attributes) -> Attributes:
    across, up = scatter.axes
    return row_points(Points(points.rows, placed(across, points.x), placed(up, points.y)), name, marker)
