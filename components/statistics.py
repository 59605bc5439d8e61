"""Before and after statistics as rows of text, for the page and the report alike."""

import math

from ..services.base.wording import Notation
from ..services.stats.distribution import Statistics
from ..services.summaries.boxes import BeforeAfter

_STATISTICS = {
    "Mean": "mean",
    "SD": "sd",
    "Min": "minimum",
    "Lower quartile": "q1",
    "Median": "median",
    "Upper quartile": "q3",
    "Max": "maximum",
    "Skew": "skew",
}
_NOT_VALUES = ("count", "total", "sd", "skew")
"""These do not lie among the column's values, so they are not written in its notation."""
_PLAIN = Notation()


def statistics_rows(compared: BeforeAfter) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row each for before and after."""
    before, after = compared.before.box.statistics, compared.after.box.statistics
    counts = {"Count": "count", "Blank": "blank"} | ({"Infinite": "infinite"} if before.infinite else {})
    columns = [(f"{getattr(before, name):,}", f"{getattr(after, name):,}") for name in counts.values()]
    columns += [
        _notation(name, compared.axis.notation).pair(getattr(before, name), getattr(after, name))
        for name in _STATISTICS.values()
    ]
    rows = [[label, *(column[side] for column in columns)] for side, label in enumerate(compared.sides)]
    return ["", *counts, *_STATISTICS], rows


def upright(headings: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """A wide table turned on its side, to fit a phone."""
    first, *others = map(list, zip(headings, *rows, strict=True))
    return first, others


def both(sides: tuple[str, str], link: str = "and") -> str:
    return f" {link} ".join(sides).lower()


def shift(before: float, after: float, notation: Notation = _PLAIN) -> str:
    old, new = notation.pair(before, after)
    return old if old == new else f"{old} → {new}"


def accepted(fences: tuple[float, float], notation: Notation, digits: int = 4) -> str:
    """The range between two fences, either of which may be open."""
    lower, upper = (notation(fence, digits) for fence in fences)
    if math.isinf(fences[0]):
        return "none" if math.isinf(fences[1]) else f"up to {upper}"
    return f"from {lower}" if math.isinf(fences[1]) else f"{lower} to {upper}"


IMPACT_HEADINGS = ("Count", "Total", "Mean", "Median", "SD")


def impact_cells(before: Statistics, after: Statistics, notation: Notation) -> list[str]:
    names = ("count", "total", "mean", "median", "sd")
    return [shift(getattr(before, name), getattr(after, name), _notation(name, notation)) for name in names]


def _notation(statistic: str, column: Notation) -> Notation:
    return _PLAIN if statistic in _NOT_VALUES else column
