"""Tiny pictures as SVG images. A page can hold a hundred of them, where as many Plotly figures would stall it."""

from urllib.parse import quote

import numpy as np

from ...services.base.values import Ints
from ...services.summaries.axis import Axis
from ...services.summaries.boxes import Box
from ...services.summaries.overview import ColumnCard
from .look import Look, ends, placed

_WIDTH = 200


def _image(view_box: str, content: str) -> str:
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{view_box}'>{content}</svg>"
    return "data:image/svg+xml," + quote(svg, safe=" '/=:<>.,")


def histogram_image(counts: Ints, look: Look) -> str:
    """Heights follow the square root of the counts, so that a thin tail shows."""
    heights = np.ceil(14 * np.sqrt(counts / max(counts.max(initial=0), 1)))
    step = 44 / max(len(counts), 8)
    path = "".join(f"M{(i + 0.5) * step:.1f} 14v-{height:.0f}" for i, height in enumerate(heights) if height)
    return _image(
        "0 0 44 14", f"<path d='{path}' stroke='{look.before}' stroke-width='{step * 0.8:.1f}' opacity='.7'/>"
    )


def boxes_image(card: ColumnCard, look: Look) -> str:
    boxes = _box(card.axis, card.before, 12, look.before) + _box(card.axis, card.after, 36, look.after)
    return _image(f"0 0 {_WIDTH} 48", boxes)


def _box(axis: Axis, box: Box, y: int, colour: str) -> str:
    statistics = box.statistics
    if not statistics.count:
        return ""
    low, high, margin = ends(axis)
    numbers = [box.whiskers[0], statistics.q1, statistics.median, statistics.q3, box.whiskers[1], *box.points]
    start, q1, median, q3, end, *points = (
        (placed(axis, numbers) - low + margin) / (high - low + 2 * margin) * _WIDTH
    ).round()
    lines = f"M{start:g} {y - 4}v8m0 -4H{q1:g}M{q3:g} {y}H{end:g}m0 -4v8M{median:g} {y - 8}v16"
    body = f"M{q1:g} {y - 8}H{q3:g}v16H{q1:g}z"
    dots = "".join(f"M{x:g} {y}h0" for x in points)
    return (
        f"<g stroke='{colour}' stroke-width='1.3'><path d='{lines}{body}' fill='{colour}' fill-opacity='.22'/>"
        f"<path d='{dots}' stroke-width='4' stroke-linecap='round' opacity='.65'/></g>"
    )
