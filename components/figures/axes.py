"""Axes, and the fences that cross them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...services.base.values import Floats
from ...services.base.wording import Notation, number
from ...services.summaries.axis import Axis
from .look import Attributes, Look, plain, tint

FENCE_BEYOND = 0.2
"""How far into the margin a fence beyond the axis is drawn: short of the bar and the points there."""
_LETTER = 7.3
"""About how many pixels wide a character is."""
_ANCHORS = {0: "left", 0.5: "center", 1: "right"}
_ABOVE = {"textposition": "end", "textangle": 0, "yanchor": "bottom"}


def axis_style(look: Look, title: str = "", **others: Any) -> Attributes:
    text = plain(title, 28 if look.phone else 60)
    return {
        "title": {"text": text, "standoff": 6, "font": {"color": look.faint, "size": 13 * look.size}},
        "gridcolor": tint(look.faint, 0.16),
        "linecolor": tint(look.faint, 0.5),
        "tickfont": {"color": look.faint},
        "zeroline": False,
    } | others


def tick_format(notation: Notation) -> Attributes:
    """For an axis whose ticks Plotly chooses."""
    return {"separatethousands": True, "exponentformat": "B"} if notation.commas else {"tickformat": "~f"}


def value_axis(look: Look, axis: Axis, title: str, room: float | None = None, **others: Any) -> Attributes:
    """Ticks stop at the bins' ends, because the margins beyond them are not to scale. `room` is in pixels."""
    low, high, margin = axis.ends
    at, labels = ticks(axis, (room or _least_width(look)) / look.size)
    start, end = low - margin, high + margin
    marks = {"tickvals": at, "ticktext": labels, "tickangle": 0, "range": [start, end]}
    # A double click must not bring into view the ends of the lines that run off the edge.
    marks |= {"autorangeoptions": {"minallowed": start, "maxallowed": end}}
    return axis_style(look, f"{title} (log scale)" if axis.scale.log else title, type="linear", **marks, **others)


def ticks(axis: Axis, room: float) -> tuple[Floats, list[str]]:
    """The positions and labels of as many ticks as have room in so many pixels."""
    low, high, margin = axis.ends
    for most in (9, 6, 4, 3):
        values = axis.ticks(most)
        if most < 9 and len(values) < 2:  # one tick gives no scale, so the last set is thinned instead
            break
        at, labels = axis.scale.position(values), _tick_labels(axis, values.tolist())
        needed = _LETTER * (max(map(len, labels), default=0) + 1.5) / room * (high - low + 2 * margin)
        if (np.diff(at) >= needed).all():
            return at, labels
    every = int(np.ceil(needed / np.diff(at).min()))
    return at[::every], labels[::every]


def _least_width(look: Look) -> float:
    return 270 if look.phone else 560 * look.size


def _tick_labels(axis: Axis, values: list[float]) -> list[str]:
    digits = next((n for n in range(4, 16) if len({number(value, n) for value in values}) == len(values)), 16)
    short = digits == 4 and axis.notation.commas and 2e4 <= max(map(abs, values), default=0) < 1e15

    def label(value: float) -> str:
        for unit, name in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")) if short else ():
            if abs(value) >= unit:
                return f"{number(value / unit, 6)}{name}"
        return axis.notation(value, digits + 2)

    return [label(value) for value in values]


class Fence(NamedTuple):
    name: str
    """By which a drag of it is reported."""
    value: float
    label: str


def fence_lines(look: Look, axis: Axis, fences: Sequence[Fence], room: float | None = None) -> Attributes:
    """The layout for up to two lines across the figure, lowest first, with labels that stay in it and apart."""
    low, high, margin = axis.ends
    room = (room or _least_width(look)) / look.size
    at = axis.placed([fence.value for fence in fences], FENCE_BEYOND)
    texts = [
        f"← {f.label}" if x < low else f"{f.label} →" if x > high else f.label for f, x in zip(fences, at, strict=True)
    ]
    shares, widths = (at - low + margin) / (high - low + 2 * margin), np.array([_LETTER * len(t) / room for t in texts])

    def crowded(leftwards: Floats) -> bool:
        starts = shares - leftwards * widths
        return len(fences) == 2 and bool(starts[0] + widths[0] > starts[1])

    def within(leftwards: Floats) -> Floats:
        """The share of each label that lies left of its line, given the share wanted."""
        starts = shares - leftwards * widths
        inward = np.where(np.minimum(shares, 1 - shares) > widths / 2, 0.5, shares > 0.5)
        return np.where((starts < 0) | (starts + widths > 1), inward, leftwards)

    leftwards = within(np.full(len(fences), 0.5))
    leftwards = within(np.array([1, 0])) if crowded(leftwards) else leftwards
    stacked = crowded(leftwards)
    if stacked:
        texts[0] += "<br> "
    shapes = [
        {"type": "line", "name": fence.name, "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
        | {"line": {"color": look.ink, "width": 1.5 * look.size, "dash": "dash" if low <= x <= high else "dot"}}
        | {"label": {"text": text, "xanchor": _ANCHORS[left], **_ABOVE}}
        for fence, x, text, left in zip(fences, at.tolist(), texts, leftwards.tolist(), strict=True)
    ]
    sides = {"l": 76, "r": 12, "t": 43 if stacked else 26, "b": 44}
    return {"shapes": shapes, "margin": {side: pixels * look.size for side, pixels in sides.items()}}
