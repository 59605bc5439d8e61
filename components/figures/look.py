"""Colours, type and the layout that all figures share."""

import html
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...services.base.values import Floats, Value
from ...services.base.wording import number
from ...services.summaries.axis import Axis

Figure: TypeAlias = dict[str, Any]
Attributes: TypeAlias = dict[str, Any]

CONFIG = {"displayModeBar": False, "showSendToCloud": False, "showTips": False, "doubleClick": "autosize"}
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"

_MARGIN = 0.05
"""The room at each end of an axis for what lies beyond it, as a share of its length."""


class Look(Value):
    """Blue and orange are from Okabe and Ito's colour-blind-safe set, and match `assets/theme.css`."""

    dark: bool = False
    presenting: bool = False
    large_screen: bool = False

    def pick(self, light: str, dark: str) -> str:
        return dark if self.dark else light

    @property
    def before(self) -> str:
        return self.pick("#0072b2", "#56b4e9")

    @property
    def after(self) -> str:
        return self.pick("#d55e00", "#e69f00")

    @property
    def flagged(self) -> str:
        return self.pick("#a3306f", "#f0a3d0")

    @property
    def ink(self) -> str:
        return self.pick("#1d2733", "#e6eaf0")

    @property
    def faint(self) -> str:
        return self.pick("#566270", "#a7b1be")

    @property
    def paper(self) -> str:
        return self.pick("#ffffff", "#171c23")

    @property
    def size(self) -> float:
        """A factor for type, lines and markers."""
        return (1.4 if self.presenting else 1.0) * (1.2 if self.large_screen else 1.0)


def plain(text: str, most: int = 60) -> str:
    """Plotly renders markup and substitutes `%{...}`; this keeps a user's text as text."""
    short = text if len(text) <= most else f"{text[: most - 1]}…"
    return html.escape(short, quote=False).replace("%", "&#37;")


def tint(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(int(colour[at : at + 2], 16)) for at in (1, 3, 5))}, {opacity})"


def figure(look: Look, data: list[Attributes], left: int = 64, **layout: Any) -> Figure:
    shared = {
        "font": {"family": FONT, "size": 13 * look.size, "color": look.ink},
        "paper_bgcolor": look.paper,
        "plot_bgcolor": look.paper,
        "margin": {"l": left * look.size, "r": 12, "t": 26 * look.size, "b": 44 * look.size},
        "showlegend": False,
        "hovermode": "closest",
        "barmode": "overlay",
        "boxmode": "overlay",
    }
    return {"data": data, "layout": shared | layout}


def legend() -> dict[str, Any]:
    place = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    return {"showlegend": True, "legend": place | {"itemclick": False, "itemdoubleclick": False}}


def axis_style(look: Look, title: str = "", **others: Any) -> Attributes:
    return {
        "title": {"text": plain(title), "standoff": 6, "font": {"color": look.faint, "size": 13 * look.size}},
        "gridcolor": tint(look.faint, 0.16),
        "linecolor": tint(look.faint, 0.5),
        "tickfont": {"color": look.faint},
        "zeroline": False,
    } | others


def value_axis(look: Look, axis: Axis, title: str, **others: Any) -> Attributes:
    """Ticks stop at the bins' ends, because the margins beyond them are not to scale."""
    low, high, margin = ends(axis)
    ticks = axis.ticks()
    digits = next((n for n in range(4, 16) if len({number(tick, n) for tick in ticks}) == len(ticks)), 16)
    labels = [_tick(tick, digits, float(np.abs(ticks).max())) for tick in ticks]
    marks = {"tickvals": axis.scale.position(ticks), "ticktext": labels, "range": [low - margin, high + margin]}
    return axis_style(look, f"{title} (log scale)" if axis.scale.log else title, type="linear", **marks, **others)


def _tick(value: float, digits: int, largest: float) -> str:
    if digits == 4 and 1e6 <= largest < 1e15:
        for unit, name in ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k")):
            if abs(value) >= unit:
                return f"{number(value / unit, 6)}{name}"
    return number(value, digits + 2)


def ends(axis: Axis) -> tuple[float, float, float]:
    low, high = axis.positions[[0, -1]].tolist()
    return low, high, (high - low) * _MARGIN


def placed(axis: Axis, values: ArrayLike, beyond: float = 0.6) -> Floats:
    """Positions on the axis. A value off either end is put `beyond` of the way into the margin there."""
    low, high, margin = ends(axis)
    at = axis.scale.position(values)
    return np.where(at < low, low - beyond * margin, np.where(at > high, high + beyond * margin, at))


def fence_line(look: Look, axis: Axis, name: str, value: float, label: str, anchor: str = "center") -> Attributes:
    """A line across the whole figure. `assets/plots.js` reports a drag of it by `name`."""
    low, high, _ = ends(axis)
    at = float(placed(axis, value, 0.14))
    text = f"← {label}" if at < low else f"{label} →" if at > high else label
    share = (at - low) / (high - low)
    anchor = "left" if share < 0.06 else "right" if share > 0.85 else anchor
    return {
        "type": "line",
        "name": name,
        **{"x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1},
        "line": {"color": look.ink, "width": 1.5 * look.size, "dash": "dash" if low <= at <= high else "dot"},
        "label": {"text": text, "textposition": "end", "textangle": 0, "xanchor": anchor, "yanchor": "bottom"},
    }
