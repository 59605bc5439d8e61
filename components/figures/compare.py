"""Every rule's fences on one axis, and how the result follows the threshold."""

import numpy as np

from ...services.base.values import Ints
from ...services.base.wording import number
from ...services.summaries.axis import Axis
from ...services.summaries.compare import RuleResult, Sensitivity
from .look import Attributes, Figure, Look, axis_style, figure, placed, tint, value_axis
from .marks import bars


def fences_figure(name: str, axis: Axis, counts: Ints, results: list[RuleResult], look: Look) -> Figure:
    """A click on a rule's line adopts the rule: each point carries its action."""
    data = [bars(axis, counts, "Before", tint(look.before, 0.42), 0.94)]
    for height, result in enumerate(results):
        colour = look.after if result.current else look.faint
        beyond = [result.fences[0] < axis.edges[0], result.fences[1] > axis.edges[-1]]
        symbols = ["triangle-left" if beyond[0] else "line-ns", "triangle-right" if beyond[1] else "line-ns"]
        data.append(
            {"type": "scatter", "mode": "lines+markers", "yaxis": "y2", "meta": "actions", "hoverinfo": "text"}
            | {"x": placed(axis, result.fences), "y": [height, height]}
            | {"customdata": [{"do": "method", "value": result.rule.name}] * 2}
            | {"text": f"{result.rule.label} keeps {number(result.fences[0])} to {number(result.fences[1])}"}
            | {"line": {"color": colour, "width": (4 if result.current else 2) * look.size}}
            | {"marker": {"symbol": symbols, "size": 10, "color": colour, "line": {"color": colour, "width": 2}}}
        )
    labels = [f"<b>{r.rule.label}</b>" if r.current else r.rule.label for r in results]
    rules: Attributes = {"tickvals": list(range(len(results))), "ticktext": labels, "range": [len(results) - 0.5, -0.5]}
    return figure(
        look,
        data,
        xaxis=value_axis(look, axis, name, fixedrange=True),
        yaxis={"domain": [0, 0.3], "visible": False, "fixedrange": True},
        yaxis2=axis_style(look, domain=[0.32, 1], fixedrange=True, showgrid=False, automargin=True, **rules),
        margin={"l": 64, "r": 12, "t": 6, "b": 44 * look.size},
    )


def sensitivity_figure(curve: Sensitivity, look: Look) -> Figure:
    settings = np.array([point.setting for point in curve.points])
    actions = [{"do": "params", "values": point.params} for point in curve.points]

    def line(values: list[float], label: str, colour: str, on: str) -> Attributes:
        return (
            {"type": "scatter", "mode": "lines+markers", "x": settings, "y": values, "yaxis": on}
            | {"meta": "actions", "customdata": actions, "line": {"color": colour, "width": 2 * look.size}}
            | {"hovertemplate": f"{label} at %{{x}}: %{{y:,.6~r}}<br>Click to use this setting<extra></extra>"}
        )

    now: Attributes = {"type": "line", "x0": curve.current, "x1": curve.current, "yref": "paper", "y0": 0, "y1": 1}
    now |= {"line": {"color": look.ink, "dash": "dash", "width": 1}}
    now |= {"label": {"text": "now", "textposition": "end", "textangle": 0, "yanchor": "bottom"}}
    shared: Attributes = {"fixedrange": True, "automargin": True, "nticks": 4}
    return figure(
        look,
        [
            line([point.flagged for point in curve.points], "Flagged", look.flagged, "y2"),
            line([point.mean for point in curve.points], "Mean", look.after, "y"),
        ],
        xaxis=axis_style(look, curve.label, fixedrange=True),
        yaxis=axis_style(look, "Mean left", domain=[0, 0.46], **shared),
        yaxis2=axis_style(look, "Flagged", domain=[0.54, 1], rangemode="tozero", **shared),
        shapes=[] if curve.current is None else [now],
    )
