"""The Impact tab."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...services.base.wording import number
from ...services.baseline import Comparison
from ...services.summaries.impact import Impact
from ..controls import Children, button, columns_as_choices, hint, select
from ..ids import Id
from ..impact import correlation_note, correlation_rows, groups_note, impact_table, rank_note, traits_note
from ..statistics import both
from ..tables import html_table
from .compare import section


def impact_panel(impact: Impact, choices: Sequence[str], model_check: Component | None) -> Children:
    by = select(Id.VIEW.of("impact_by"), "By", columns_as_choices(choices, "No groups"), impact.by)
    ranks = [html.P(note, className="remark warns")] if (note := rank_note(impact)) else []
    totals = section(
        f"{impact.name}, {both(impact.sides, '→')}",
        "A single figure means no change.",
        html.Div(by, className="inline corner"),
        *ranks,
        html_table(f"Totals, {both(impact.sides)}", *impact_table(impact)),
        *([hint(some)] if (some := groups_note(impact)) else []),
    )
    traits = [html.Ul([html.Li(str(trait)) for trait in impact.shared.traits])] if impact.shared.traits else []
    rows = correlation_rows(impact)
    shifts = [html_table("Correlations", ("Columns", *impact.sides), rows)] if rows else []
    halves = [
        section("What the flagged rows have in common", traits_note(impact), *traits),
        section("Correlations that moved most", correlation_note(impact), *shifts),
    ]
    return [totals, html.Div(halves, className="halves"), model_check]


def model_check(targets: Sequence[str], target: str | None, split: bool, result: Comparison | str | None) -> Component:
    """`result` is the comparison, a message in its place, or None before it is asked for."""
    picker = select(Id.CHECK_TARGET, "Column to predict", columns_as_choices(targets, "Choose…"), target)
    run = button("Compare" if split else "Split 70/30 and compare", Id.CHECK_MODEL, disabled=target is None)
    content: list[Any] = [
        html.Div([picker, *([] if isinstance(result, Comparison) else [run])], className="bar inline")
    ]
    if isinstance(result, Comparison):
        content += _comparison(result)
    elif result:
        content.append(html.P(result, role="status"))
    help = "Trains two standard models on raw and on handled training rows, and judges both on the same test rows."
    return section("Does it help the model?", help, *content)


def _comparison(result: Comparison) -> Children:
    rows = [
        [
            b.label,
            *map(number, (b.raw, b.handled)),
            f"{number(b.difference, 3)} ({number(b.interval[0], 3)} to {number(b.interval[1], 3)})",
            b.conclusion,
        ]
        for b in result.baselines
    ]
    headings = ["Model", "Raw", "Handled", "Difference (95% interval)", "Verdict"]
    about = f"{result.metric} on {result.test_rows:,} test rows. {result.metric_help}"
    return [html_table("Model comparison", headings, rows, kind="verdicts"), hint(" ".join([about, *result.notes]))]
