"""Boxes and points. What lies beyond an axis runs off its edge, or is a triangle in the margin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...services.base.values import Floats
from ...services.summaries.axis import Axis
from ...services.summaries.boxes import Box
from .look import Attributes, Look, tint


def running_off(axis: Axis, values: ArrayLike) -> Floats:
    """Positions for the ends of lines. One beyond the axis lies past the margin, out of sight."""
    return axis.placed(values, 2)


def symbols(axis: Axis, values: ArrayLike, within: Any, ends: tuple[str, str] = ("left", "right")) -> list[str]:
    """For markers at `axis.placed(values)`: `within` on the axis, and beyond it a triangle that points the way."""
    (low, high, _), at = axis.ends, axis.scale.position(values)
    return list(np.where(at < low, f"triangle-{ends[0]}", np.where(at > high, f"triangle-{ends[1]}", within)).tolist())


def mean_text(axis: Axis, box: Box) -> str:
    return f"mean {axis.notation(box.statistics.mean)}, SD {axis.notation(box.statistics.sd)}"


def box_traces(
    look: Look, axis: Axis, boxes: Sequence[tuple[float, Box]], name: str, colour: str, width: float, **on: Any
) -> list[Attributes]:
    """Boxes at the given heights; their means, with one SD either side, beneath them; their far values as points."""
    boxes = [(height, box) for height, box in boxes if box.statistics.count]
    heights, stats = np.array([height for height, _ in boxes]), [box.statistics for _, box in boxes]
    numbers = {
        "lowerfence": [box.whiskers[0] for _, box in boxes],
        "q1": [s.q1 for s in stats],
        "median": [s.median for s in stats],
        "q3": [s.q3 for s in stats],
        "upperfence": [box.whiskers[1] for _, box in boxes],
    }
    line = {"color": colour, "width": 1.6 * look.size}
    body = {key: running_off(axis, values) for key, values in numbers.items()} | {
        **{"type": "box", "name": name, "orientation": "h", "y": heights, "width": width},
        **{"line": line, "fillcolor": tint(colour, 0.22), "whiskerwidth": 0.5, "boxpoints": False, "hoverinfo": "skip"},
    }
    spreads = {
        **{"type": "scatter", "mode": "lines", "showlegend": False, "hoverinfo": "skip"},
        "x": running_off(axis, [end for s in stats for end in (s.mean - s.sd, s.mean + s.sd, np.nan)]),
        "y": np.repeat(heights, 3) - 0.72 * width,
        "line": {"color": tint(colour, 0.6), "width": 1.2 * look.size},
    }
    means = [s.mean for s in stats]
    mean_marks = {
        **{"type": "scatter", "mode": "markers", "showlegend": False, "hoverinfo": "text"},
        **{"x": axis.placed(means), "y": heights - 0.72 * width},
        "marker": {"symbol": symbols(axis, means, "diamond"), "color": colour, "size": 8 * look.size},
        "hovertext": [f"{name}: {mean_text(axis, box)}" for _, box in boxes],
    }
    return [trace | on for trace in (body, spreads, mean_marks, _points(look, axis, boxes, name, colour))]


def _points(look: Look, axis: Axis, boxes: Sequence[tuple[float, Box]], name: str, colour: str) -> Attributes:
    """Those from before carry their value, by which a click finds their rows."""
    values = np.concatenate([np.empty(0), *(box.points for _, box in boxes)])
    return {
        **{"type": "scatter", "mode": "markers", "x": axis.placed(values), "showlegend": False, "hoverinfo": "text"},
        "y": np.repeat([height for height, _ in boxes], [len(box.points) for _, box in boxes]),
        "marker": {"color": colour, "size": 7 * look.size, "opacity": 0.65, "symbol": symbols(axis, values, "circle")},
        "hovertext": [f"{name}: {axis.notation(value, 8)}" for value in values.tolist()],
    } | ({"customdata": values} if colour == look.before else {})
