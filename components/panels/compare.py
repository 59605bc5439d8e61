"""The Compare tab."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ...services.base.wording import Notation, number
from ...services.summaries.compare import Alternatives, HandlingResult, RuleResult
from ..controls import Children, button, hint
from ..figures.compare import fences_figure, sensitivity_figure
from ..figures.look import Look
from ..ids import ComponentId, Id
from ..statistics import accepted
from ..tables import html_table
from .plot import plot


def section(title: str, help: str, *content: Any) -> Component:
    return html.Section([html.H2(title), hint(help), *content])


def compare_panel(found: Alternatives, look: Look) -> Children:
    name, curve, notation = found.name, found.curve, found.axis.notation
    look = look.model_copy(update={"presenting": False})  # four parts leave no room for larger type
    fences = plot("fences", fences_figure(found, look), f"Each rule's fences on {name}")
    following, how = None, "This method has no threshold to vary."
    if curve is not None:
        how = "Flat: the choice matters little. Choose a point to use it."
        figure = sensitivity_figure(curve, notation, look)
        following = plot("sensitivity", figure, "Number flagged and mean at each threshold")
    ranges = f"The range of {name} that each rule accepts."
    if found.grouping:
        ranges = f"Each {found.grouping} group has its own fences, marked on the line."
    parts = [
        section("Other rules", ranges, fences),
        section(
            "What each would flag", "Shared: flagged now too. Mean left: without the flagged values.", _rules(found)
        ),
        section("Other thresholds", how, following),
        section("Other handlings", f"What {name} would look like afterwards.", _handlings(found.handlings, notation)),
    ]
    return [html.Div(parts, className="halves compare")]


def _use(label: str, current: bool, button_id: ComponentId) -> Any:
    return (
        html.Span("In use", className="in-use")
        if current
        else button("Use", button_id, "btn-quiet", aria_label=f"Use {label}")
    )


def _rules(found: Alternatives) -> Component:
    notation = found.axis.notation

    def fences(result: RuleResult) -> str:
        if not len(result.lower):
            return "over time"
        return "per group" if found.grouping else accepted((result.lower[0], result.upper[0]), notation)

    rows = [
        [
            *(r.rule.label, fences(r), f"{r.flagged:,}", f"{r.shared:,}", notation(r.mean)),
            _use(r.rule.label, r.current, Id.USE_RULE.of(r.rule.name)),
        ]
        for r in found.rules
    ]
    return html_table("Rules side by side", ["Rule", "Fences", "Flagged", "Shared", "Mean left", ""], rows)


def _handlings(results: list[HandlingResult], notation: Notation) -> Component:
    rows = [
        [
            *(r.handling.label, f"{r.rows:,}"),
            *(notation(r.statistics.mean), notation(r.statistics.median), number(r.statistics.sd)),
            _use(r.handling.label, r.current, Id.USE_HANDLING.of(r.handling.name)),
        ]
        for r in results
    ]
    return html_table("Handlings side by side", ["Handling", "Rows", "Mean", "Median", "SD", ""], rows)
