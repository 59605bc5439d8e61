"""Every rule's fences on one axis, and how the result follows the threshold."""

import numpy as np

from ...services.base.values import Floats
from ...services.base.wording import Notation
from ...services.summaries.compare import Alternatives, RuleResult, Sensitivity
from .axes import axis_style, tick_format, value_axis
from .histogram import bars
from .look import Attributes, Figure, Look, figure, tint
from .marks import symbols

_MOST_MARKED = 12
"""Of the groups' fences on one side."""


def fences_figure(found: Alternatives, look: Look) -> Figure:
    """Each point of a rule's line carries the rule's name."""
    axis, results = found.axis, [result for result in found.rules if len(result.lower)]
    data = [bars(axis, found.counts, "Before", tint(look.before, 0.42), 0.94)]
    data += [_rule_line(found, result, height, look) for height, result in enumerate(results)]
    labels = [f"<b>{r.rule.label}</b>" if r.current else r.rule.label for r in results]
    rules: Attributes = {"tickvals": list(range(len(results))), "ticktext": labels, "range": [len(results) - 0.5, -0.5]}
    return figure(
        look,
        data,
        xaxis=value_axis(look, axis, found.name, 210, fixedrange=True),
        yaxis={"domain": [0, 0.22], "visible": False, "fixedrange": True},
        yaxis2=axis_style(look, domain=[0.24, 1], fixedrange=True, showgrid=False, automargin=True, **rules),
        margin={"l": 64, "r": 12, "t": 2, "b": 42 * look.size},
    )


def _rule_line(found: Alternatives, result: RuleResult, height: int, look: Look) -> Attributes:
    axis, label, colour = found.axis, result.rule.label, look.after if result.current else look.faint
    sides = {"lower": _thinned(result.lower), "upper": _thinned(result.upper)}
    fences, whose = np.concatenate(list(sides.values())), "a group's " * bool(found.grouping)
    texts = [
        f"{label}: {whose}{side} fence is {axis.notation(fence) if np.isfinite(fence) else 'open'}"
        for side, values in sides.items()
        for fence in values.tolist()
    ]
    marker = {"symbol": symbols(axis, fences, "line-ns"), "size": 10, "color": colour}
    return (
        {"type": "scatter", "mode": "lines+markers", "yaxis": "y2", "hoverinfo": "text", "hovertext": texts}
        | {"x": axis.placed(fences), "y": [height] * len(fences), "customdata": [result.rule.name] * len(fences)}
        | {"line": {"color": colour, "width": (4 if result.current else 2) * look.size}}
        | {"marker": marker | {"line": {"color": colour, "width": 2}}}
    )


def _thinned(fences: Floats) -> Floats:
    different = np.unique(fences)
    return different[np.linspace(0, len(different) - 1, min(len(different), _MOST_MARKED)).round().astype(int)]


def sensitivity_figure(curve: Sensitivity, notation: Notation, look: Look) -> Figure:
    """Each point carries the parameters of its setting."""
    settings, params = np.array([point.setting for point in curve.points]), [point.params for point in curve.points]

    def line(values: list[float], write: Notation, label: str, colour: str, on: str) -> Attributes:
        return (
            {"type": "scatter", "mode": "lines+markers", "x": settings, "y": values, "yaxis": on}
            | {"customdata": params, "line": {"color": colour, "width": 2 * look.size}}
            | {"hovertext": [write(value, 6) for value in values]}
            | {"hovertemplate": f"{label} at %{{x}}: %{{hovertext}}<br>Click to use this setting<extra></extra>"}
        )

    now: Attributes = {"type": "line", "x0": curve.current, "x1": curve.current, "yref": "paper", "y0": 0, "y1": 1}
    now |= {"line": {"color": look.ink, "dash": "dash", "width": 1}}
    now |= {"label": {"text": "now", "textposition": "end", "textangle": 0, "yanchor": "bottom"}}
    shared: Attributes = {"fixedrange": True, "automargin": True, "nticks": 4}
    return figure(
        look,
        [
            line([point.flagged for point in curve.points], Notation(), "Flagged", look.flagged, "y2"),
            line([point.mean for point in curve.points], notation, "Mean", look.after, "y"),
        ],
        xaxis=axis_style(look, curve.label, fixedrange=True),
        yaxis=axis_style(look, "Mean", domain=[0, 0.46], **shared, **tick_format(notation)),
        yaxis2=axis_style(look, "Flagged", domain=[0.54, 1], rangemode="tozero", **shared),
        shapes=[] if curve.current is None else [now],
    )
