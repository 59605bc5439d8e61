"""The Expected tab: each value against what it should be, and the worst of them."""

from dash import html

from ...services.detection.explanations import about
from ...services.summaries.expected import Expectations
from ..controls import Children, button, columns_as_choices, hint, select
from ..figures.expected import expected_figure
from ..figures.look import Look
from ..ids import Id
from .plot import plot


def expected_panel(shown: Expectations, in_view: str, selected: tuple[int, ...], look: Look) -> Children:
    choices, worst, write = columns_as_choices(shown.choices, "Its expected value"), shown.worst, shown.up.notation
    buttons = [
        button(
            [html.Span(f"Row {row:,}"), html.Span(f"{write(value, 6)}, expected {write(usual)}", className="hint")],
            Id.WORST_ROW.of(row),
            "btn-plain btn-sm",
            aria_pressed=selected == (row,),
        )
        for row, value, usual in zip(
            worst.points.rows.tolist(), worst.points.y, about(worst.expected, write), strict=True
        )
    ]
    other = [html.Strong(f"{in_view} is not checked, so this is {shown.name}.")] * (in_view != shown.name)
    description = f"{shown.name} against {shown.across.name or 'its expected value'}, with the flagged values marked"
    return [
        html.Div(
            [*other, select(Id.VIEW.of("against"), "Against", choices, shown.across.name)], className="bar inline end"
        ),
        plot("expected", expected_figure(shown, look), description),
        *[html.Div([hint("Furthest off"), *buttons], className="events")] * bool(buttons),
        hint(f"Each row has a range of its own. {'Tap' if look.touch else 'Click'} a point to see it. {shown.note}"),
    ]
