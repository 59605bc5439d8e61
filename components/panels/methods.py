"""The tabs that only some steps have: Scores for a model, Groups for a grouped step."""

from collections.abc import Sequence

from dash import html

from ...services.summaries.by_group import Grouped
from ...services.summaries.scatter import Scatter, ScoreHistogram
from ..controls import Children, columns_as_choices, hint, select, switch
from ..figures.groups import groups_figure, groups_height
from ..figures.look import Look
from ..figures.scores import scatter_figure, score_figure
from ..ids import Id
from ..statistics import both
from .plot import plot


def scores_panel(
    histogram: ScoreHistogram,
    scatter: Scatter,
    columns: Sequence[str],
    components: bool,
    look: Look,
    *,
    draggable: bool,
) -> Children:
    choices = columns_as_choices(columns)
    pickers = [
        select(Id.VIEW.of(axis), label, choices, name)
        for axis, label, name in zip("xy", ("Across", "Up"), scatter.names, strict=True)
        if not components and len(columns) > 2
    ]
    if len(columns) > 2:
        pickers.append(
            switch(Id.VIEW.of("components"), "All columns in two directions", components, "Principal components")
        )
    draggable = draggable and not look.touch
    gestures = "Tap a point to see why." if look.touch else "Click a point to see why, or drag across several."
    scores = plot("scores", score_figure(histogram, look), "Histogram of the rows' scores", draggable=draggable)
    points = plot(
        "scatter", scatter_figure(scatter, histogram.cutoff, look), "Scatter plot with the flagged rows marked"
    )
    return [
        html.Div(pickers, className="bar inline end"),
        html.Div([scores, points], className="halves fills"),
        hint(f"A higher score is stranger. {gestures} {scatter.note}"),
    ]


def groups_panel(grouped: Grouped, look: Look) -> Children:
    shown = len(grouped.groups)
    some = f"These are the {shown} of {grouped.total:,} groups with the highest share flagged." * (
        shown < grouped.total
    )
    description = f"Boxplots of {grouped.name} for each {grouped.by}, {both(grouped.sides)}"
    return [
        plot("groups", groups_figure(grouped, look), description, height=groups_height(grouped, look)),
        hint(f"Each {grouped.by} group is judged by its own values. A triangle lies beyond the axis. {some}"),
    ]
