"""The All columns tab: a small pair of boxplots for each checked column."""

from dash import html
from dash.development.base_component import Component

from ...services.summaries.overview import ColumnCard
from ..controls import Children, button, do, hint
from ..figures.look import Look
from ..figures.thumbnails import boxes_image
from ..statistics import shift


def columns_panel(cards: list[ColumnCard], sides: tuple[str, str], page: int, pages: int, look: Look) -> Children:
    key = [html.Span(sides[0], className="key before"), " above, ", html.Span(sides[1].lower(), className="key after")]
    parts = [
        hint([*key, " below. Each column has its own scale. Choose one to see it in full."]),
        html.Div([_card(card, look) for card in cards], className="cards"),
    ]
    if pages > 1:
        earlier = button("Previous", do("view", name="page", value=page - 1), disabled=page == 0)
        later = button("Next", do("view", name="page", value=page + 1), disabled=page == pages - 1)
        parts.append(html.Div([earlier, f"Page {page + 1} of {pages}", later], className="bar"))
    return parts


def _card(card: ColumnCard, look: Look) -> Component:
    means = shift(card.before.statistics.mean, card.after.statistics.mean)
    content = [
        html.Strong(card.name),
        html.Img(src=boxes_image(card, look), alt=""),
        f"{card.flagged:,} flagged\nMean {means}",
    ]
    return button(content, do("show_column", value=card.name), "card-button", title=card.name)
