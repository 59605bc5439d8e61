"""A model's two views: the histogram of its scores, and its rows on two axes."""

from itertools import compress

import numpy as np

from ...services.base.values import Mask
from ...services.base.wording import number
from ...services.summaries.axis import Axis
from ...services.summaries.boxes import Stretch
from ...services.summaries.scatter import Points, Scatter, ScoreHistogram
from .axes import Fence, axis_style, fence_lines, value_axis
from .histogram import bars, overflow_labels
from .look import Attributes, Figure, Look, figure, legend, tint
from .marks import symbols

_ROOM = 280
"""The fewest pixels that an axis of either plot gets, as they stand side by side."""


def score_figure(histogram: ScoreHistogram, look: Look) -> Figure:
    """Counts are on a log scale, or the few rows that matter would not show."""
    axis, counts = histogram.axis, histogram.ordinary + histogram.flagged
    cutoff, kept, marked = histogram.cutoff, histogram.kept, histogram.marked
    ordinary = [Stretch(histogram.ordinary - kept, upper=cutoff), Stretch(kept, lower=cutoff)]
    flagged = [Stretch(marked, upper=cutoff), Stretch(histogram.flagged - marked, lower=cutoff)]
    data = [
        bars(axis, ordinary, "Not flagged", tint(look.faint, 0.5), 0.94, "rows"),
        bars(axis, flagged, "Flagged", look.flagged, 0.6, "rows"),
    ]
    top = float(np.log10(max(counts.max(), 10)))
    return figure(
        look,
        data,
        xaxis=value_axis(look, axis, "Score", _ROOM, fixedrange=True, showgrid=False, showline=True),
        yaxis=axis_style(look, "Rows (log scale)", type="log", dtick=1, range=[-0.3, top + 0.2], fixedrange=True),
        annotations=[label | {"y": np.log10(label["y"])} for label in overflow_labels(look, axis, counts)],
        barmode="stack",
        **fence_lines(look, axis, [Fence("cutoff", cutoff, f"cut-off {number(cutoff)}")], _ROOM),
    )


def scatter_figure(scatter: Scatter, cutoff: float, look: Look) -> Figure:
    """A click on the density reports its place, without `customdata`; a click on a point reports its row."""
    across, up = scatter.axes
    data: list[Attributes] = [
        {
            **{"type": "heatmap", "x": across.edges, "y": up.edges, "showscale": False, "hoverinfo": "none"},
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
        data.extend(_points(scatter, scatter.ordinary, "Not flagged", {"color": look.faint, "size": 4 * look.size}))
    data.extend(_points(scatter, scatter.flagged, "Flagged", flagged_marker(look)))
    if len(scatter.selected.rows):
        data.extend(_points(scatter, scatter.selected, "Selected", selected_marker(look)))
    return figure(
        look,
        data,
        xaxis=value_axis(look, across, scatter.names[0], _ROOM if look.phone else 1.5 * _ROOM, fixedrange=False),
        yaxis=value_axis(look, up, scatter.names[1], automargin=True),
        dragmode="select",
        **legend(),
    )


def flagged_marker(look: Look) -> Attributes:
    return {"color": look.flagged, "size": 8 * look.size, "symbol": "x"}


def row_points(points: Points, name: str, marker: Attributes, values: list[str]) -> Attributes:
    """Points that stand for rows, and carry their numbers. `values` is what each says on hover."""
    trace = {"type": "scatter", "mode": "markers", "name": name, "marker": marker}
    where = {"x": points.x, "y": points.y, "customdata": points.rows, "hovertext": values}
    return trace | where | {"hovertemplate": "Row %{customdata:,}: %{hovertext}<extra></extra>"}


def selected_marker(look: Look) -> Attributes:
    return {"color": look.ink, "size": 15 * look.size, "symbol": "circle-open", "line": {"width": 2}}


def placed_points(
    across: Axis | None, up: Axis, points: Points, name: str, marker: Attributes, texts: list[str], **beyond: float
) -> list[Attributes]:
    """Those on the axes, and apart from them those beyond either, as triangles that `beyond` can restyle.

    The legend keeps the usual symbol, unless there are only triangles. Without `across`, any x has its place.
    """
    upright = symbols(up, points.y, "", ("down", "up"))
    shapes = np.array(symbols(across, points.x, upright) if across else upright, dtype=str)
    x, y = across.placed(points.x) if across else points.x, up.placed(points.y)

    def trace(chosen: Mask, style: Attributes) -> Attributes:
        return row_points(Points(points.rows[chosen], x[chosen], y[chosen]), name, style, [*compress(texts, chosen)])

    far, hollow = shapes != "", "-open" * marker.get("symbol", "").endswith("-open")
    triangles = marker | {"symbol": [shape + hollow for shape in shapes[far]], "size": marker["size"] + 2} | beyond
    return [
        *[trace(far, triangles) | {"showlegend": bool(far.all()), "cliponaxis": False}] * bool(far.any()),
        trace(~far, marker),
    ]


def _points(scatter: Scatter, points: Points, name: str, marker: Attributes) -> list[Attributes]:
    (across, up), pairs = scatter.axes, zip(points.x.tolist(), points.y.tolist(), strict=True)
    texts = [f"{across.notation(x, 6)}; {up.notation(y, 6)}" for x, y in pairs]
    return placed_points(across, up, points, name, marker, texts)
