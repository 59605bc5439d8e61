"""The All columns tab: a pair of boxplots for each checked column."""

from dash import html

from ...services.summaries.column_boxes import ColumnCard
from ..controls import Children, button, hint
from ..figures.column_grid import grid_figure, grid_size
from ..figures.look import Look
from ..ids import Id
from ..statistics import both
from .plot import plot

_TURN = "btn-plain btn-sm repeats"
_GUIDE = "Each column has its own axis. ◆ marks the mean, with one SD either side. A triangle lies beyond the axis."


def columns_panel(cards: list[ColumnCard], sides: tuple[str, str], page: int, pages: int, look: Look) -> Children:
    if not cards:
        return [hint("No step checks a column of numbers.")]
    width, height = grid_size(len(cards), look)
    description = f"Boxplots of {', '.join(card.name for card in cards)}, {both(sides)}"
    foot = [hint(f"{_GUIDE} Choose a column to see it in full.")]
    if pages > 1:
        earlier = button("Previous", Id.PAGE.of(page - 1), _TURN, disabled=page == 0)
        later = button("Next", Id.PAGE.of(page + 1), _TURN, disabled=page == pages - 1)
        foot.append(html.Div([earlier, f"Page {page + 1} of {pages}", later], className="bar"))
    grid = plot("columns", grid_figure(cards, sides, look), description, width=width, height=height)
    return [grid, html.Div(foot, className="grid-foot")]
