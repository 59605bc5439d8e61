"""Boxes and bars, as several figures draw them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...services.base.values import Ints
from ...services.base.wording import number
from ...services.summaries.axis import Axis
from ...services.summaries.boxes import Box
from .look import Attributes, Look, ends, placed, tint


def box_traces(
    look: Look, axis: Axis, boxes: Sequence[tuple[float, Box]], name: str, colour: str, width: float, **on: Any
) -> list[Attributes]:
    """Boxes at the given heights; their far values as points; their means, with one SD either side, beneath them."""
    boxes = [(height, box) for height, box in boxes if box.statistics.count]
    heights, stats = [height for height, _ in boxes], [box.statistics for _, box in boxes]
    numbers = {
        "lowerfence": [box.whiskers[0] for _, box in boxes],
        "q1": [s.q1 for s in stats],
        "median": [s.median for s in stats],
        "q3": [s.q3 for s in stats],
        "upperfence": [box.whiskers[1] for _, box in boxes],
    }
    line = {"color": colour, "width": 1.6 * look.size}
    body = {key: placed(axis, values, 0) for key, values in numbers.items()} | {
        **{"type": "box", "name": name, "orientation": "h", "y": heights, "width": width},
        **{"line": line, "fillcolor": tint(colour, 0.22), "whiskerwidth": 0.5, "boxpoints": False, "hoverinfo": "skip"},
    }
    means = np.array([[s.mean - s.sd, s.mean, s.mean + s.sd, np.nan] for s in stats]).ravel()
    mean_marks = {
        **{"type": "scatter", "mode": "lines+markers", "x": placed(axis, means, 0), "showlegend": False},
        "y": np.repeat(heights, 4) - 0.72 * width,
        "line": {"color": tint(colour, 0.6), "width": 1.2 * look.size},
        "marker": {"symbol": "diamond", "color": colour, "size": [0, 8 * look.size, 0, 0] * len(stats), "opacity": 1},
        "text": [f"{name}: mean {number(s.mean)}, SD {number(s.sd)}" for s in stats for _ in range(4)],
        "hoverinfo": "text",
    }
    return [trace | on for trace in (body, mean_marks, _points(look, axis, boxes, name, colour))]


def _points(look: Look, axis: Axis, boxes: Sequence[tuple[float, Box]], name: str, colour: str) -> Attributes:
    low, high, _ = ends(axis)
    values = np.concatenate([np.empty(0), *(box.points for _, box in boxes)])
    x = placed(axis, values)
    symbols = np.where(x < low, "triangle-left", np.where(x > high, "triangle-right", "circle")).tolist()
    return {
        **{"type": "scatter", "mode": "markers", "x": x, "customdata": values, "showlegend": False},
        "y": np.repeat([height for height, _ in boxes], [len(box.points) for _, box in boxes]),
        "marker": {"color": colour, "size": 7 * look.size, "opacity": 0.65, "symbol": symbols},
        "hovertemplate": f"{name}: %{{customdata:,.8~r}}<extra></extra>",
        "meta": "values" if colour == look.before else None,
    }


def bars(axis: Axis, counts: Ints, name: str, colour: str, width: float, noun: str = "values") -> Attributes:
    """A histogram, with a hatched bar in each margin for the values that lie beyond the axis."""
    low, high, margin = ends(axis)
    at = axis.positions
    return {
        **{"type": "bar", "name": name, "y": counts},
        "x": np.array([low - 0.6 * margin, *(at[:-1] / 2 + at[1:] / 2), high + 0.6 * margin]),
        "width": width * np.array([0.6 * margin, *np.diff(at), 0.6 * margin]),
        "marker": {"color": colour, "pattern": {"shape": ["/", *[""] * (len(at) - 1), "/"], "solidity": 0.7}},
        "customdata": _bin_names(axis),
        "hovertemplate": f"{name}: %{{y:,}} {noun} %{{customdata}}<extra></extra>",
    }


def overflow_labels(look: Look, axis: Axis, counts: Ints, highest: float = np.inf) -> list[Attributes]:
    low, high, margin = ends(axis)
    sides = ((int(counts[0]), low - margin, "left", "lower"), (int(counts[-1]), high + margin, "right", "higher"))
    return [
        {
            "x": x,
            "y": min(count, highest),
            "xanchor": anchor,
            "yanchor": "bottom",
            "yshift": 4,
            "align": anchor,
            "showarrow": False,
        }
        | {"text": f"{count:,}<br>{word}", "font": {"size": 12 * look.size, "color": look.faint}}
        | {"bgcolor": tint(look.paper, 0.85)}
        for count, x, anchor, word in sides
        if count
    ]


def _bin_names(axis: Axis) -> list[str]:
    edges = axis.edges.tolist()
    digits = 3 if axis.scale.log and edges[-1] > 10 * abs(edges[0]) else 10
    if axis.whole:
        spans = [f"{a + 0.5:,.0f}" + ("" if b - a == 1 else f" to {b - 0.5:,.0f}") for a, b in pairwise(edges)]
        return [f"below {edges[0] + 0.5:,.0f}", *(f"at {span}" for span in spans), f"above {edges[-1] - 0.5:,.0f}"]
    named = [number(edge, digits) for edge in edges]
    return [f"below {named[0]}", *(f"from {a} to {b}" for a, b in pairwise(named)), f"above {named[-1]}"]
