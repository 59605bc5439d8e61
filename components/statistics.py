"""Before and after statistics as rows of text, for the page and the report alike."""

from ..services.base.wording import number, pair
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


def statistics_rows(compared: BeforeAfter) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row each for before and after."""
    before, after = compared.before.box.statistics, compared.after.box.statistics
    counts = {"Count": "count", "Blank": "blank"} | ({"Infinite": "infinite"} if before.infinite else {})
    columns = [(f"{getattr(before, name):,}", f"{getattr(after, name):,}") for name in counts.values()]
    columns += [pair(getattr(before, name), getattr(after, name)) for name in _STATISTICS.values()]
    rows = [[label, *(column[side] for column in columns)] for side, label in enumerate(compared.sides)]
    return ["", *counts, *_STATISTICS], rows


def both(sides: tuple[str, str], link: str = "and") -> str:
    return f" {link} ".join(sides).lower()


def shift(before: float, after: float) -> str:
    old, new = pair(before, after)
    return number(before) if old == new else f"{old} → {new}"


IMPACT_HEADINGS = ("Count", "Total", "Mean", "Median", "SD")


def impact_cells(before: Statistics, after: Statistics) -> list[str]:
    return [shift(getattr(before, name), getattr(after, name)) for name in ("count", "total", "mean", "median", "sd")]
