"""The main figure: before and after boxplots above overlaid histograms."""

import math

from ...services.summaries.boxes import BeforeAfter
from .axes import Fence, axis_style, fence_lines, value_axis
from .histogram import bars, overflow_labels
from .look import Figure, Look, figure, tint
from .marks import box_traces


def distribution_figure(compared: BeforeAfter, look: Look, *, open_handles: bool = False) -> Figure:
    """`open_handles` draws a line to drag for an open fence too."""
    axis, before, after = compared.axis, compared.before, compared.after
    first, second = compared.sides
    data = [
        bars(axis, before.counts, first, tint(look.before, 0.42), 0.94),
        bars(axis, compared.after_stretches, second, look.after, 0.44),
        *box_traces(look, axis, [(1, before.box)], first, look.before, 0.46, yaxis="y2"),
        *box_traces(look, axis, [(0, after.box)], second, look.after, 0.46, yaxis="y2"),
    ]
    # The bars in the margins are cut off rather than allowed to flatten the rest; their labels give the count.
    tallest = max(int(before.counts[1:-1].max()), int(after.counts[1:-1].max()), 1)
    sides = ((second, look.after), (first, look.before))
    names = [f"<span style='color:{colour}'>■</span> {side.replace(' ', '<br>')}" for side, colour in sides]
    counts = {"range": [0, tallest * 1.14], "tickformat": "~s" if tallest >= 10_000 else ",d", "nticks": 6}
    return figure(
        look,
        data,
        xaxis=value_axis(
            look, axis, compared.name, showline=True, ticks="outside", tickcolor=look.faint, showgrid=False
        ),
        yaxis=axis_style(look, "Rows", domain=[0, 0.64], fixedrange=True, dtick=1 if tallest < 6 else None, **counts),
        yaxis2={"domain": [0.66, 1], "range": [-0.55, 1.4], "tickvals": [0, 1], "ticktext": names}
        | {"fixedrange": True, "showgrid": False, "zeroline": False},
        annotations=overflow_labels(look, axis, before.counts, 0.9 * tallest),
        dragmode="zoom",
        **fence_lines(look, axis, _fences(compared, open_handles)),
    )


def _fences(compared: BeforeAfter, open_handles: bool) -> list[Fence]:
    return [
        Fence(end, fence, f"fence {compared.axis.notation(fence)}" if math.isfinite(fence) else f"no {end} bound")
        for end, fence in zip(("lower", "upper"), compared.fences or (), strict=False)
        if math.isfinite(fence) or open_handles
    ]
