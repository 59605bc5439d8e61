"""The Distribution tab."""

from ...services.summaries.boxes import BeforeAfter
from ..controls import Children, hint
from ..figures.distribution import distribution_figure
from ..figures.look import Look
from ..statistics import both, statistics_rows
from ..tables import html_table
from .plot import plot

_GUIDE = "A box spans the middle half of the values. ◆ marks the mean, with one SD (the typical spread) either side."


def distribution_panel(compared: BeforeAfter, look: Look, *, draggable: bool, open_handles: bool) -> Children:
    figure = distribution_figure(compared, look, open_handles=open_handles and draggable)
    moves = (
        "Drag a fence to move it, or drag across the plot to zoom." if draggable else "Drag across the plot to zoom."
    )
    statistics = statistics_rows(compared)
    return [
        plot(
            "distribution",
            figure,
            f"Boxplots and histograms of {compared.name}, {both(compared.sides)}",
            draggable=draggable,
        ),
        html_table(f"Statistics of {compared.name}", *statistics, kind="before-after"),
        hint(f"{_GUIDE} {moves}"),
    ]
