"""Tiny pictures as SVG images. A page can hold a hundred of them, where as many Plotly figures would stall it."""

from urllib.parse import quote

import numpy as np

from ...services.base.values import Ints
from .look import Look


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
