"""Small HTML tables."""

from collections.abc import Iterable, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from .controls import attributes

_ROOMY = 70
"""The most characters in a row that fit a laptop at the usual size."""


def html_table(label: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], kind: str = "") -> Component:
    """The first cell of each row names it. A table too wide for the screen scrolls by itself."""
    rows = list(rows)
    kind += " dense" * any(sum(len(cell) for cell in row[1:] if isinstance(cell, str)) > _ROOMY for row in rows)
    head = html.Thead(html.Tr([html.Th(text, scope="col") if text else html.Td() for text in headings]))
    body = html.Tbody([html.Tr([html.Th(row[0], scope="row"), *map(html.Td, row[1:])]) for row in rows])
    table = html.Table([head, body], className=f"figures {kind}")
    return html.Div(table, className="scrolls", role="group", tabIndex=0, **attributes(aria_label=label))
