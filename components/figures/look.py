"""Colours, type and the layout that all figures share."""

import html
from typing import Any, TypeAlias

from ...services.base.values import Value

Figure: TypeAlias = dict[str, Any]
Attributes: TypeAlias = dict[str, Any]

CONFIG = {"displayModeBar": False, "showSendToCloud": False, "showTips": False, "doubleClick": "autosize"}
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"


class Look(Value):
    """Blue and orange are from Okabe and Ito's colour-blind-safe set, and match `assets/theme.css`."""

    dark: bool = False
    presenting: bool = False
    large_screen: bool = False
    phone: bool = False
    """The screen is narrow."""
    touch: bool = False
    """A swipe has to scroll the page, so nothing in a plot can be dragged."""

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
        return (1.4 if self.presenting and not self.phone else 1.0) * (1.2 if self.large_screen else 1.0)


def plain(text: str, most: int = 60) -> str:
    """Plotly renders markup and substitutes `%{...}`; this keeps a user's text as text."""
    short = text if len(text) <= most else f"{text[: most - 1]}…"
    return html.escape(short, quote=False).replace("%", "&#37;")


def tint(colour: str, opacity: float) -> str:
    return f"rgba({', '.join(str(int(colour[at : at + 2], 16)) for at in (1, 3, 5))}, {opacity})"


def figure(look: Look, data: list[Attributes], **layout: Any) -> Figure:
    shared = {
        "font": {"family": FONT, "size": 13 * look.size, "color": look.ink},
        "paper_bgcolor": look.paper,
        "plot_bgcolor": look.paper,
        "margin": {"l": 64 * look.size, "r": 12, "t": 26 * look.size, "b": 44 * look.size},
        "showlegend": False,
        "hovermode": "closest",
        "barmode": "overlay",
        "boxmode": "overlay",
    }
    if look.touch:
        fixed = {key: axis | {"fixedrange": True} for key, axis in layout.items() if key[1:].startswith("axis")}
        layout |= fixed | {"dragmode": False}
    return {"data": data, "layout": shared | layout}


def legend() -> dict[str, Any]:
    place = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    return {"showlegend": True, "legend": place | {"itemclick": False, "itemdoubleclick": False}}
