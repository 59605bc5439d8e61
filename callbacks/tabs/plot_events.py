"""What a plot reports in `relayoutData`, `clickData` and `selectedData`."""

import re
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, RootModel

from ...services.base.errors import InputError
from ...services.base.parameters import parse_number


class Point(BaseModel):
    x: Any = None
    y: Any = None
    customdata: Any = None


class Picked(BaseModel):
    """A click, or a box dragged over the plot."""

    points: list[Point] = []
    range: dict[str, tuple[FiniteFloat, FiniteFloat]] = {}

    @property
    def meaning(self) -> Any:
        """What the first point stands for, if anything."""
        return self.points[0].customdata if self.points else None


class Relayout(RootModel[dict[str, Any]]):
    @property
    def dragged(self) -> tuple[int, float] | None:
        """The index of a line that was moved, and where it was let go. Grabbing an end moves only that end."""
        moved = [(match, at) for key, at in self.root.items() if (match := re.fullmatch(r"shapes\[(\d)]\.x[01]", key))]
        return (int(moved[-1][0][1]), parse_number(moved[-1][1], "A fence")) if moved else None

    @property
    def zooms(self) -> bool:
        return any(key.startswith("xaxis.") for key in self.root)

    def span(self, whole: tuple[float, float]) -> tuple[float, float] | None:
        """The ends of the x axis, with dates in milliseconds; None when zoomed out. An unmoved end is `whole`'s."""
        ends = [self.root.get(f"xaxis.range[{side}]") for side in (0, 1)]
        if ends == [None, None]:
            return None
        low, high = sorted(old if new is None else _position(new) for old, new in zip(whole, ends, strict=True))
        return low, high


def _position(end: Any) -> float:
    try:
        return float(np.datetime64(end, "ms").astype(np.int64)) if isinstance(end, str) else parse_number(end, "A zoom")
    except ValueError:
        raise InputError("The plot cannot be zoomed that far.") from None
