"""The Over time tab: one series, and its worst events."""

from dash import html

from ...services.base.wording import counted
from ...services.summaries.series import MOST_EVENTS, Series
from ..controls import Children, button, hint, select
from ..figures.look import Look
from ..figures.series import series_figure
from ..ids import Id
from .plot import plot

_MOST_OFFERED = 300


def time_panel(series: Series, period: tuple[float, float] | None, look: Look) -> Children:
    choices = {name: f"{name} ({count:,} flagged)" if count else name for name, count in series.groups.items()}
    picker = [select(Id.VIEW.of("series"), series.grouping, choices, series.group)] if choices else []
    gestures = "" if look.touch else "Drag across the plot to zoom, or click a flagged value to see why."
    return [
        html.Div(picker, className="bar inline end"),
        plot("time", series_figure(series, look), f"{series.name} over time, with the flagged values marked"),
        *_events(series, period),
        hint(f"{gestures} {series.note}"),
    ]


def _events(series: Series, period: tuple[float, float] | None) -> Children:
    if not series.events:
        return []
    count = counted(series.event_count, "event")
    firsts = range(0, min(series.event_count, _MOST_OFFERED), MOST_EVENTS)
    pages = {
        str(n): f"{n + 1:,} to {min(n + MOST_EVENTS, series.event_count):,}".removesuffix(f" to {n + 1:,}")
        for n in firsts
    }
    paging = select(Id.VIEW.of("events"), f"{count}, worst first", pages, str(series.events_skipped))
    buttons = [
        button(
            [html.Span(event.when), html.Span(event.extent, className="hint")],
            Id.EVENT.of(place),
            "btn-quiet btn-sm",
            aria_pressed=around == period,
        )
        for place, (event, around) in enumerate(series.events)
    ]
    return [html.Div([paging if len(pages) > 1 else hint(count), *buttons], className="events inline")]
