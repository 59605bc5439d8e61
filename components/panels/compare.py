"""The Compare tab."""

import math
from typing import Any

from dash import html
from dash.development.base_component import Component

from ...services.base.wording import number
from ...services.summaries.compare import Alternatives, HandlingResult, RuleResult
from ..controls import Action, Children, button, do, hint
from ..figures.compare import fences_figure, sensitivity_figure
from ..figures.look import Look
from ..tables import html_table
from .plot import plot


def section(title: str, help: str, *content: Any) -> Component:
    return html.Section([html.H2(title), hint(help), *content])


def compare_panel(found: Alternatives, look: Look) -> Children:
    name, rules, curve, handlings = found.name, found.rules, found.curve, found.handlings
    fences = plot("fences", fences_figure(name, found.axis, found.counts, rules, look), f"Each rule's fences on {name}")
    following = hint("This method has no threshold to vary.")
    if curve is not None:
        following = plot("sensitivity", sensitivity_figure(curve, look), "Number flagged and mean at each threshold")
    parts = [
        section("Other rules", f"The range of {name} that each rule accepts.", fences),
        section(
            "What each would flag", "Shared: flagged now too. Mean left: without the flagged values.", _rules(rules)
        ),
        section(
            "Other thresholds", "A flat stretch means the choice matters little. Click a point to use it.", following
        ),
        section("Other handlings", f"What {name} would look like afterwards.", _handlings(handlings)),
    ]
    return [html.Div(parts, className="halves wider")]


def _use(label: str, current: bool, action: Action) -> Any:
    return (
        html.Span("In use", className="in-use")
        if current
        else button("Use", action, "btn-quiet", aria_label=f"Use {label}")
    )


def _fences(fences: tuple[float, float]) -> str:
    return "none" if all(map(math.isinf, fences)) else " to ".join(number(fence, 3) for fence in fences)


def _rules(results: list[RuleResult]) -> Component:
    rows = [
        [
            *(r.rule.label, _fences(r.fences), f"{r.flagged:,}", f"{r.shared:,}", number(r.mean)),
            _use(r.rule.label, r.current, do("method", value=r.rule.name)),
        ]
        for r in results
    ]
    return html_table("Rules side by side", ["Rule", "Fences", "Flagged", "Shared", "Mean left", ""], rows)


def _handlings(results: list[HandlingResult]) -> Component:
    rows = [
        [
            *(r.handling.label, f"{r.rows:,}", *map(number, (r.statistics.mean, r.statistics.median, r.statistics.sd))),
            _use(r.handling.label, r.current, do("handling", value=r.handling.name)),
        ]
        for r in results
    ]
    return html_table("Handlings side by side", ["Handling", "Rows", "Mean", "Median", "SD", ""], rows)
