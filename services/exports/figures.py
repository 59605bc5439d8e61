"""A rule step as bare numbers, for code that runs without this package."""

import math
import textwrap
from dataclasses import dataclass
from typing import NamedTuple

from ..detection.rules.codes import Codes
from ..detection.rules.rolling import RollingRule
from ..engine.stage import Stage
from ..recipes.fitted import ColumnFences, ColumnTreatment


class Figures(NamedTuple):
    """An open fence is infinite, and a fill that blanks the cell is NaN."""

    lower: float
    upper: float
    fill: float


@dataclass(frozen=True)
class ColumnRule:
    overall: Figures
    groups: dict[str, Figures]
    """Only the groups whose figures differ from the overall ones."""
    extent: tuple[float, float]
    """Where a cap puts an infinity that has no fence on its side. NaN blanks it."""
    blanked: tuple[float, ...]
    """The missing-value codes that a cap blanks."""
    edges: tuple[float, ...]
    codes: tuple[float, ...] | None
    """The values to flag, for the rule that has no fences."""


def beyond_arithmetic(stage: Stage) -> str | None:
    """What keeps a step from being a few comparisons on each row, if anything."""
    step = stage.step
    if step.group_by and stage.table[step.group_by].is_duration:
        return "it groups by durations"
    if step.is_model:
        return "it scores rows with a fitted model"
    if isinstance(step.detector, RollingRule):
        return "it judges each row by its neighbours in time"
    if step.options.get("fill") == "knn":
        return "it fills cells from similar training rows"
    return None


def column_rule(stage: Stage, name: str) -> ColumnRule:
    detection, step = stage.fit.detection, stage.step
    fences = detection.fences.get(name, ColumnFences())
    learned = stage.fit.treatment.columns.get(name, ColumnTreatment())
    overall = Figures(fences.lower, fences.upper, math.nan if learned.fill is None else learned.fill)
    groups = {}
    for slot, label in enumerate(detection.groups if step.handling != "discretise" else ()):
        own = overall
        if fences.group_lower:
            own = own._replace(lower=fences.group_lower[slot], upper=fences.group_upper[slot])
        if learned.group_fill:
            fill = learned.group_fill[slot]
            own = own._replace(fill=math.nan if fill is None else fill)
        if own != overall:
            groups[label] = own
    codes = tuple(step.params["codes"]) if isinstance(step.detector, Codes) else None
    return ColumnRule(overall, groups, learned.extent or (math.nan, math.nan), learned.codes, learned.edges, codes)


def title(stage: Stage) -> str:
    return f"Step {stage.index + 1} ({stage.step.detector.label}, {stage.step.treatment.label.lower()})"


def heading(stage: Stage) -> str:
    step = stage.step
    describe = getattr(step.detector, "describe", None)
    rule = f": values {describe(step.params)}" if describe and not step.is_model else ""
    within = "" if step.group_by is None else f", within each {step.group_by}"
    return f"{title(stage)}{rule}{within}." + (f" Note: {step.note}" if step.note else "")


def comment(words: str, mark: str) -> list[str]:
    """Comment lines that nothing in `words` can break out of."""
    plain = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(words.split()))
    return [f"{mark} {line}" for line in textwrap.wrap(plain, 100)]
