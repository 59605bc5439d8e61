"""Histograms, with a hatched bar in each margin for the values that lie beyond the axis."""

import math
from collections.abc import Sequence

import numpy as np

from ...services.base.values import Floats, Ints
from ...services.summaries.axis import Axis
from ...services.summaries.boxes import Stretch
from .axes import FENCE_BEYOND
from .look import Attributes, Look, tint

_THINNEST = 0.25
"""Of a bar that a fence cuts, as a share of its bin."""


def bars(
    axis: Axis, counts: Ints | Sequence[Stretch], name: str, colour: str, width: float, noun: str = "values"
) -> Attributes:
    """`width` is a share of a bin. The bars of a stretch stay between its ends."""
    drawn = [(Stretch(counts), np.arange(len(counts)))] if isinstance(counts, np.ndarray) else _filled(counts)
    spans = np.concatenate([np.empty((2, 0)), *(_spans(axis, part, width)[:, bins] for part, bins in drawn)], axis=1)
    hatching = ["/" if index in (0, len(axis.edges)) else "" for _, bins in drawn for index in bins]
    return {
        **{"type": "bar", "name": name, "x": spans[0], "width": spans[1]},
        "y": [count for part, bins in drawn for count in part.counts[bins].tolist()],
        "marker": {"color": colour, "pattern": {"shape": hatching, "solidity": 0.7}},
        "hovertext": [_bin_name(axis, part, index) for part, bins in drawn for index in bins.tolist()],
        "hovertemplate": f"{name}: %{{y:,}} {noun} %{{hovertext}}<extra></extra>",
    }


def overflow_labels(look: Look, axis: Axis, counts: Ints, highest: float = np.inf) -> list[Attributes]:
    low, high, margin = axis.ends
    sides = ((int(counts[0]), low - margin, "left", "lower"), (int(counts[-1]), high + margin, "right", "higher"))
    return [
        {"x": x, "y": min(count, highest), "xanchor": anchor, "yanchor": "bottom", "yshift": 4, "align": anchor}
        | {"text": f"{count:,}<br>{word}", "font": {"size": 12 * look.size, "color": look.faint}}
        | {"bgcolor": tint(look.paper, 0.85), "showarrow": False}
        for count, x, anchor, word in sides
        if count
    ]


def _filled(stretches: Sequence[Stretch]) -> list[tuple[Stretch, Ints]]:
    return [(part, np.flatnonzero(part.counts)) for part in stretches]


def _spans(axis: Axis, part: Stretch, share: float) -> Floats:
    """The middle and the width of each bin's bar."""
    low, high, margin = axis.ends
    at, ends = axis.positions, np.array([part.lower, part.upper])
    starts = np.array([low - 0.9 * margin, *at[:-1], high + 0.3 * margin])
    stops = np.array([low - 0.3 * margin, *at[1:], high + 0.9 * margin])
    first, last = np.where(np.isinf(ends), ends, axis.placed(ends, FENCE_BEYOND))
    room = np.minimum(stops, last) - np.maximum(starts, first)
    widths = room.clip(_THINNEST * (stops - starts), share * (stops - starts))
    if last > first:
        widths = widths.clip(max=last - first)
    return np.array([(starts / 2 + stops / 2).clip(first + widths / 2, last - widths / 2), widths])


def _bin_name(axis: Axis, part: Stretch, index: int) -> str:
    edges, write = axis.edges, axis.notation
    start, stop = edges[index - 1] if index else -math.inf, edges[index] if index < len(edges) else math.inf
    # A capped value need not be a whole number.
    whole = axis.whole and not any(math.isfinite(end) and start <= end <= stop for end in (part.lower, part.upper))
    inward = 0.5 * whole
    digits = 16 if whole else 3 if axis.scale.log and edges[-1] > 10 * abs(edges[0]) else 10
    if math.isinf(max(start, part.lower)):
        return f"below {write(min(stop + inward, part.upper), digits)}"
    if math.isinf(min(stop, part.upper)):
        return f"above {write(max(start - inward, part.lower), digits)}"
    first = write(part.lower) if part.lower > start else write(start + inward, digits)
    last = write(part.upper) if part.upper < stop else write(stop - inward, digits)
    return f"at {first}" if first == last else f"{'at' if whole else 'from'} {first} to {last}"
