"""Before and after boxes for each group, with the group's own fences."""

import numpy as np

from ...services.base.wording import percent
from ...services.summaries.axis import Axis
from ...services.summaries.by_group import GroupBoxes, Grouped
from ..statistics import accepted
from .axes import FENCE_BEYOND, value_axis
from .look import Attributes, Figure, Look, figure, legend, plain
from .marks import box_traces, symbols

_BOXES, _LINE, _GAP = 46, 17, 8
"""In pixels: a group's boxes, a line of the heading above them, and the space between groups."""


def groups_height(grouped: Grouped, look: Look) -> int:
    """The least at which the headings stay clear of the boxes."""
    return round((74 + (_BOXES + _heading_height(look)) * len(grouped.groups)) * look.size)


def groups_figure(grouped: Grouped, look: Look) -> Figure:
    """A group's boxes take one unit of height."""
    groups, axis, pitch = grouped.groups, grouped.axis, 1 + _heading_height(look) / _BOXES
    rows = [(-index * pitch, group) for index, group in enumerate(groups)]
    fences = [(height, fence) for height, group in rows for fence in group.fences or () if np.isfinite(fence)]
    data = [
        *box_traces(look, axis, [(h + 0.29, group.before) for h, group in rows], grouped.sides[0], look.before, 0.24),
        *box_traces(look, axis, [(h - 0.17, group.after) for h, group in rows], grouped.sides[1], look.after, 0.24),
        *_fence_traces(look, axis, fences),
    ]
    headings = [
        {"text": _heading(grouped, group, look), "xref": "paper", "x": 0, "y": height + 0.49, "showarrow": False}
        | {"xanchor": "left", "yanchor": "bottom", "align": "left", "bgcolor": look.paper, "borderpad": 0}
        for height, group in rows
    ]
    return figure(
        look,
        data,
        xaxis=value_axis(look, axis, grouped.name),
        yaxis={"range": [pitch * (1 - len(groups)) - 0.55, pitch - 0.5], "fixedrange": True, "visible": False},
        annotations=headings,
        margin={"l": 12, "r": 12, "t": 26 * look.size, "b": 44 * look.size},
        **legend(),
    )


def _heading_height(look: Look) -> int:
    return _LINE * (2 if look.phone else 1) + _GAP


def _heading(grouped: Grouped, group: GroupBoxes, look: Look) -> str:
    count, gap = group.before.statistics.count, "\u2003"
    share = "" if look.phone else f" ({plain(percent(group.flagged, count))})"
    flagged = f"{group.flagged:,} of {count:,} flagged{share}"
    short = len(grouped.by + group.label) < 18 and not group.label.startswith(grouped.by)
    named = f"{grouped.by} {group.label}" if short else group.label
    fences = "" if group.fences is None else f"fences: {accepted(group.fences, grouped.axis.notation)}"
    rest = f"<span style='color:{look.faint}'>{flagged}{'<br>' if look.phone else gap}{fences}</span>"
    return f"<b>{plain(named, 20 if look.phone else 28)}</b>{gap}{rest}"


def _fence_traces(look: Look, axis: Axis, fences: list[tuple[float, float]]) -> list[Attributes]:
    """A line for a fence on the axis, and a triangle in the margin for one beyond it."""
    heights, values = np.array(fences).reshape(-1, 2).T
    at, shapes = axis.placed(values, 2 * FENCE_BEYOND), np.array(symbols(axis, values, ""), dtype=str)
    texts, on = np.array([f"fence {axis.notation(value)}" for value in values.tolist()], dtype=str), shapes == ""
    shared = {"type": "scatter", "name": "Fence", "hoverinfo": "text"}
    lines = {
        **{"mode": "lines", "x": np.repeat(at[on], 4), "hovertext": np.repeat(texts[on], 4).tolist()},
        "y": (heights[on, None] + [-0.44, 0, 0.44, np.nan]).ravel(),
        "line": {"color": look.ink, "dash": "dot", "width": 1.5 * look.size},
    }
    triangles = {
        **{"mode": "markers", "x": at[~on], "y": heights[~on], "hovertext": texts[~on].tolist(), "showlegend": False},
        "marker": {"color": look.ink, "size": 8 * look.size, "symbol": [f"{shape}-open" for shape in shapes[~on]]},
    }
    return [shared | lines, shared | triangles]
