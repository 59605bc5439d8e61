"""What other choices would do to the column in focus: other rules, other thresholds, other handlings."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.parallel import each
from ..base.parameters import Parameter
from ..base.values import Floats, Ints
from ..detection.detector import Detector
from ..detection.registry import METHODS
from ..engine.preview import Preview
from ..handling.handling import Handling
from ..handling.registry import HANDLINGS
from ..handling.simple import Missing, Trim
from ..stats.distribution import Statistics
from ..tables.timeline import Time
from .axis import Axis
from .boxes import column_axis
from .focus import Focus

_POINTS = 16


@dataclass(frozen=True, eq=False)
class RuleResult:
    rule: Detector
    current: bool
    lower: Floats
    upper: Floats
    """The fences of each group that has values; without groups, the column's. Empty if they move in time."""
    flagged: int
    shared: int
    """Flagged by the step as it stands, too."""
    mean: float
    """Of the values that it leaves."""


@dataclass(frozen=True)
class SensitivityPoint:
    setting: float
    params: dict[str, Any]
    flagged: int
    mean: float


@dataclass(frozen=True)
class Sensitivity:
    label: str
    current: float | None
    points: list[SensitivityPoint]


@dataclass(frozen=True)
class HandlingResult:
    handling: Handling
    current: bool
    rows: int
    statistics: Statistics


@dataclass(frozen=True, eq=False)
class Alternatives:
    name: str
    grouping: str
    """Empty for a step without groups."""
    axis: Axis
    counts: Ints
    rules: list[RuleResult]
    curve: Sensitivity | None
    handlings: list[HandlingResult]


def alternatives(focus: Focus) -> Alternatives:
    """For the step in focus alone, on a column that it checks."""
    name = focus.column if focus.column in focus.step.columns else focus.step.columns[0]
    focus = Focus(focus.outcome, focus.view.but(whole=False, column=name))
    rules = rules_side_by_side(focus)
    fixed = [result for result in rules if len(result.lower)]
    axis = column_axis(focus, tuple(fence for result in fixed for fence in (result.lower.min(), result.upper.max())))
    counts = focus.before.histogram(axis.edges)
    return Alternatives(
        name, focus.step.grouping, axis, counts, rules, sensitivity(focus), handlings_side_by_side(focus)
    )


def rules_side_by_side(focus: Focus) -> list[RuleResult]:
    """Each rule at its default, and the step's own rule as it is set."""
    stage, step, name = _treating_all(focus.stage), focus.step, focus.column
    now = stage.flagged_cells(name)

    def result(rule: Detector) -> RuleResult:
        own = rule is step.detector
        if own and stage.fit.saved:  # a variant would learn afresh what the saved recipe has fixed
            other = replace(stage, fit=replace(stage.fit, step=step.but(handling=Missing.name, options={})))
        else:
            params = Time.of(step.params)._asdict() if rule.along_time else rule.default_params(stage.table, {})
            chosen = {} if own else {"method": rule.name, "params": params, "bounds": {}}
            other = stage.variant(**chosen, **_blanking(stage, name))
        flagged, mean = _without_flagged(other, name)
        shared = len(other.flagged_cells(name, now))
        return RuleResult(rule, own, *_fences(other, name), flagged, shared, mean)

    rules = [m for m in METHODS.values() if m.compared and (not m.stated or m is step.detector)]
    if step.detector.along_time:  # a slow one is not fitted merely to be compared
        rules += [m for m in METHODS.values() if m.along_time and (not m.slow or m is step.detector)]
    return each(result, rules, worthwhile=stage.table.size > 100_000)


def sensitivity(focus: Focus) -> Sensitivity | None:
    """The number flagged, and the mean without them, along the step's slider."""
    stage, step, name = _treating_all(focus.stage), focus.step, focus.column
    sliders = [p for p in step.detector.thresholds if p.slider]
    if not sliders:
        return None

    def point(setting: float) -> SensitivityPoint:
        params = _params_at(sliders, setting)
        alone = {"handling": Trim.name, "options": {}} if step.detector.by_row else _blanking(stage, name)
        other = stage.variant(**step.detector.edited(step, params, name, stage.table) | alone)
        return SensitivityPoint(setting, params, *_without_flagged(other, name))

    start, end, size = sliders[0].slider or (0, 0, 0)
    settings = np.unique(np.round(np.round(np.linspace(start, end, _POINTS) / size) * size, 9)).tolist()
    label = "Share cut from each end" if len(sliders) > 1 else sliders[0].label
    points = each(point, settings, worthwhile=stage.table.size > 100_000)
    return Sensitivity(label, step.params[sliders[0].name], points)


def handlings_side_by_side(focus: Focus) -> list[HandlingResult]:
    stage, step, name = focus.stage, focus.step, focus.column

    def result(handling: Handling) -> HandlingResult:
        own = handling is step.treatment
        alone = {} if step.detector.by_row or handling.effect == "removes" else _alone(stage, name)
        options = handling.completed({}, step.detector, focus.before)
        other = stage if own else stage.variant(handling=handling.name, options=options, **alone)
        return HandlingResult(handling, own, stage.table.size - len(other.removed), other.after(name).statistics)

    suited = [handling for handling in HANDLINGS.values() if handling.unsuited_to(step.detector) is None]
    return each(result, suited, worthwhile=stage.table.size > 100_000)


def _treating_all(stage: Preview) -> Preview:
    """The mean without the flagged values is wanted for test rows too, which a step itself would spare."""
    marked = stage.overrides.marked if len(stage.marked) else ()
    return replace(stage, overrides=replace(stage.overrides, marked=marked, spared=(), untouched=None))


def _alone(stage: Preview, name: str) -> dict[str, Any]:
    """Leaves out the other columns, unless they bear on this one, as they do on which cell of a marked row counts."""
    return {} if stage.overrides.marked or stage.step.detector.columns_interact else {"columns": [name]}


def _blanking(stage: Preview, name: str) -> dict[str, Any]:
    return _alone(stage, name) | {"handling": Missing.name, "options": {}}


def _fences(stage: Preview, name: str) -> tuple[Floats, Floats]:
    flags = stage.flags
    if stage.step.detector.along_time:
        return np.empty(0), np.empty(0)
    if stage.step.group_by and (fences := flags.group_fences(name)):
        filled = flags.groups.sorted(stage.table[name]).counts > 0
        if filled.any():
            return fences[0][filled], fences[1][filled]
    overall = flags.learned_fences(name)
    assert overall is not None
    return np.array([overall.lower]), np.array([overall.upper])


def _params_at(sliders: list[Parameter], setting: float) -> dict[str, Any]:
    """Two sliders, as for quantiles, move in mirror image."""
    return dict(zip((slider.name for slider in sliders), (setting, round(1 - setting, 9)), strict=False))


def _without_flagged(stage: Preview, name: str) -> tuple[int, float]:
    """For a variant that blanks, or one that trims whole rows."""
    return stage.flagged_count if stage.step.detector.by_row else stage.count(name), stage.after(name).statistics.mean
