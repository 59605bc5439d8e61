"""The Distribution tab."""

from ...services.summaries.boxes import BeforeAfter
from ..controls import Children, hint
from ..figures.distribution import distribution_figure
from ..figures.look import Look
from ..statistics import both, statistics_rows, upright
from ..tables import html_table
from .plot import plot

_GUIDE = (
    "A box spans the middle half of the values. ◆ marks the mean, with one SD (the typical spread) either side. "
    "A triangle lies beyond the axis."
)


def distribution_panel(compared: BeforeAfter, look: Look, *, draggable: bool, open_handles: bool) -> Children:
    draggable = draggable and not look.touch
    figure = distribution_figure(compared, look, open_handles=open_handles and draggable)
    moves = "Drag a fence to move it, or drag" if draggable else "Drag"
    gestures = "" if look.touch else f" {moves} across the plot to zoom."
    statistics, label = statistics_rows(compared), f"Statistics of {compared.name}"
    return [
        plot(
            "distribution",
            figure,
            f"Boxplots and histograms of {compared.name}, {both(compared.sides)}",
            draggable=draggable,
        ),
        html_table(label, *upright(*statistics)) if look.phone else html_table(label, *statistics, kind="before-after"),
        hint(_GUIDE + gestures),
    ]
