"""Before and after boxes for each group, with the group's own fences."""

import numpy as np

from ...services.base.wording import number, percent
from ...services.summaries.by_group import Grouped
from .look import Figure, Look, axis_style, figure, legend, placed, plain, value_axis
from .marks import box_traces


def groups_figure(grouped: Grouped, look: Look) -> Figure:
    groups, axis = grouped.groups, grouped.axis
    heights = [-index for index in range(len(groups))]
    rows = list(zip(heights, groups, strict=True))
    fences = [(height, fence) for height, group in rows for fence in group.fences or () if np.isfinite(fence)]
    data = [
        *box_traces(look, axis, [(h + 0.22, group.before) for h, group in rows], grouped.sides[0], look.before, 0.22),
        *box_traces(look, axis, [(h - 0.18, group.after) for h, group in rows], grouped.sides[1], look.after, 0.22),
        {
            **{"type": "scatter", "mode": "lines", "name": "Fence", "hoverinfo": "text"},
            "x": np.repeat(placed(axis, [fence for _, fence in fences], 0.14), 3),
            "y": [y for height, _ in fences for y in (height - 0.42, height + 0.42, None)],
            "text": [f"fence {number(fence)}" for _, fence in fences for _ in range(3)],
            "line": {"color": look.ink, "dash": "dot", "width": 1.5 * look.size},
        },
    ]
    labels = [
        f"<b>{plain(group.label, 24)}</b><br>{group.flagged:,} of {group.before.statistics.count:,} flagged "
        f"({plain(percent(group.flagged, group.before.statistics.count))})"
        for group in groups
    ]
    ticks = {"tickvals": heights, "ticktext": labels, "range": [0.45 - len(groups), 0.5]}
    return figure(
        look,
        data,
        xaxis=value_axis(look, axis, grouped.name),
        yaxis=axis_style(look, grouped.by, fixedrange=True, showgrid=False, automargin=True, **ticks),
        **legend(),
    )
