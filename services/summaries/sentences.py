"""What a step did, in plain words."""

import math
from collections import Counter

import numpy as np

from ..base.wording import counted, exact, listing, number, pair, percent
from ..detection.rules.codes import Codes
from ..detection.rules.rolling import RollingRule
from ..detection.triage import triage
from ..engine.stage import Stage
from ..recipes.recipe import Step
from ..stats.distribution import Statistics
from .focus import Focus

LARGE_SHARE_OF_ROWS = 0.05
LARGE_SHARE_OF_TOTAL = 0.10

_DRAWN = 20_000
_NAMED, _CODES_NAMED = 2, 4
_KINDS = {"all": "", "train": "training ", "test": "test "}


def summary(focus: Focus) -> str:
    what = _all_steps(focus) if focus.whole else _model(focus) if focus.step.is_model else _rule(focus)
    return " ".join(filter(None, [what, _codes(focus), _effect(focus)]))


def caution(focus: Focus) -> str:
    """Speaks up when more than 5% of the rows or 10% of the column's total changes."""
    if focus.only_flags:
        return ""
    before, after = focus.before.statistics.total, focus.after.statistics.total
    causes = []
    if any(map(_touches_many_rows, focus.stages)):
        causes.append(f"over {percent(LARGE_SHARE_OF_ROWS)} of rows are affected")
    # A total has no meaningful share if it counts codes, or is near zero only because signs cancel.
    solid = abs(before) > 0.1 * focus.before.count * (focus.before.statistics.q3 - focus.before.statistics.q1)
    large = solid and abs(after - before) > LARGE_SHARE_OF_TOTAL * abs(before)
    if large and not triage(focus.table[focus.column]).codes:
        way = "rises" if after > before else "falls"
        causes.append(f"the total {way} by {percent(abs(after - before), abs(before))}")
    return f"A large change: {', and '.join(causes)}." if causes else ""


def step_title(step: Step) -> str:
    columns = listing(step.columns, 2) if len(step.columns) <= 2 else counted(len(step.columns), "column")
    within = f" within each {step.group_by}" if step.group_by else ""
    return f"{step.treatment.label}: {columns}, by {step.detector.label}{within}"


def _rule(focus: Focus) -> str:
    stage, step, name, kind = focus.stage, focus.step, focus.column, _KINDS[focus.part.name]
    if step.handling == "trim":
        return _trim(focus)
    others, treated = _elsewhere(stage, name), step.handling == "flag" or stage.changes(name)
    verb = "Treated" if step.handling == "cap" and _blanked_codes([stage]) else step.treatment.verb
    acted = f"{verb.lower()} {others}"
    if name not in step.columns:
        return f"This step does not check {name}. It {acted if others else 'finds no outliers'}."
    count, values = stage.counts[name], focus.before.count + focus.before.infinite
    among = f"{counted(values, f'{kind}value')} in {name}"
    if step.handling == "discretise" and treated:
        bins = counted(max(len(stage.fit.treatment_of(name).edges) - 1, 0), "bin")
        found = f"Put all {among} into {bins}{f', {count:,} of them {_where(focus)}' if count else ''}"
        return f"{found}, and {acted}." if others else f"{found}."
    if not count:
        rest = [other for other in step.columns if other != name and not stage.counts[other]]
        clean = f", or in {_columns(rest, 'other column')}" if 0 < len(rest) == len(step.columns) - 1 else ""
        return f"Found no outliers among the {among}{f', but {acted}' if others else clean}."
    found = f"{verb if treated else 'Found'} {count:,} of {among} {_where(focus)}"
    return f"{found} ({percent(count, values)}){f', and {others if treated else acted}' if others else ''}."


def _elsewhere(stage: Stage, name: str) -> str:
    """What the step acts on in other columns, such as "40 values in age and parch"."""
    others = [other for other in _touched(stage) if other != name]
    count = sum(stage.counts[other] for other in others)
    how_many = "every value" if stage.step.handling == "discretise" else counted(count, "value")
    return f"{how_many} in {_columns(others, 'other column')}" if others else ""


def _touched(stage: Stage) -> list[str]:
    """The columns in which the step flags or changes a value."""
    step = stage.step
    acting = [name for name in step.columns if stage.changes(name) or not step.treatment.changes_values]
    return [name for name in acting if step.handling == "discretise" or stage.counts[name]]


def _columns(names: list[str], noun: str = "column") -> str:
    return listing(names) if len(names) <= _NAMED else counted(len(names), noun)


def _blanked_codes(stages: list[Stage]) -> Counter[float]:
    moving = (stage for stage in stages if stage.step.treatment.needs_fences)
    return sum((Counter(stage.blanked_codes(name)) for stage in moving for name in _touched(stage)), Counter())


def _codes(focus: Focus) -> str:
    if not (codes := _blanked_codes(focus.stages)):
        return ""
    which = "a code" if len(codes) == 1 else "codes"
    some = ", ".join(exact(code) for code, _ in codes.most_common(_CODES_NAMED)) + ", …" * (len(codes) > _CODES_NAMED)
    return f"In all, {counted(codes.total(), 'cell')} with {which} for “not measured” ({some}) became blank."


def _trim(focus: Focus) -> str:
    stage, name = focus.stage, focus.column
    flagged, own = stage.flagged_count, stage.counts.get(name, 0)
    if not flagged:
        return f"Found no outliers among the {_rows(focus)}."
    found = f"{'Found' if stage.overrides.keeps_rows else 'Removed'} {flagged:,} of {_rows(focus)}"
    share = percent(flagged, stage.table.size)
    if own == flagged:
        found = f"{found} with {name} {_where(focus)} ({share})."
    else:
        found = f"{found} ({share}), {f'{own:,} of them for {name} {_where(focus)}' if own else f'none for {name}'}."
    return f"{found} Test rows are kept." if stage.overrides.keeps_rows else found


def _model(focus: Focus) -> str:
    stage, step = focus.stage, focus.step
    flagged, cutoff = stage.flagged_count, number(stage.fit.detection.cutoff)
    if not flagged:
        return f"Found no outliers: none of the {_rows(focus)} scores above {cutoff}."
    rows = f"{flagged:,} of {_rows(focus)} that score above {cutoff} ({percent(flagged, stage.table.size)})"
    if step.treatment.changes_values:
        cells = sum(count for name, count in stage.counts.items() if stage.changes(name))
        where = f", in {_columns(names)}" if (names := _touched(stage)) else ""
        return f"{step.treatment.verb} {counted(cells, 'value')} in {rows}{where}."
    if step.handling == "trim" and stage.overrides.keeps_rows:
        return f"Found {rows}. Test rows are kept."
    return f"{step.treatment.verb} {rows}."


def _all_steps(focus: Focus) -> str:
    stages, name = focus.stages, focus.column
    off = "" if focus.step.enabled else f"Step {focus.stage.index + 1} is switched off. "
    if not stages:
        return f"{off}Nothing changes."
    removed = sum(
        len(stage.removed) if stage.overrides.keeps_rows else stage.flagged_count
        for stage in stages
        if stage.removes_rows
    )
    changes = sum(stage.counts[name] for stage in stages if stage.changes(name))
    who = "The one step that is on" if len(stages) == 1 else f"Together, the {len(stages)} steps"
    treated = f"treated {counted(changes, 'outlier')} in {name}"
    changing = [stage for stage in stages if stage.step.treatment.changes_values]
    others = list(dict.fromkeys(other for stage in changing for other in _touched(stage) if other != name))
    also = f" Values in {_columns(others, 'other column')} changed too." if others else ""
    return f"{off}{who} removed {removed:,} of {_rows(focus)} and {treated}.{also}"


def _rows(focus: Focus) -> str:
    return counted(focus.table.size, f"{_KINDS[focus.part.name]}row")


def _where(focus: Focus) -> str:
    step, before = focus.step, focus.before
    if isinstance(step.detector, Codes):
        return f"equal to {listing(map(exact, step.params['codes'])).replace(' and ', ' or ')}"
    if isinstance(step.detector, RollingRule):
        return "far from their neighbours in time"
    if focus.fences is None:
        return f"outside the fences of their {step.group_by} group"
    lower, upper = focus.fences
    sides = {
        f"below {number(lower)}": before.rank(lower) > 0,
        f"above {number(upper)}": before.rank(upper, "right") < before.count,
        "infinite": before.infinite > 0,
    }
    found = " or ".join(side for side, crossed in sides.items() if crossed) or "marked by hand"
    return "that are infinite" if found == "infinite" else found


def _effect(focus: Focus) -> str:
    before, after = focus.before.statistics, focus.after.statistics
    if not any(stage.flagged_count if _by_row(stage) else stage.counts.get(focus.column) for stage in focus.stages):
        if _same(before, after):
            return ""
    elif focus.only_flags and after.count and not _same(before, after):
        moves = f"the mean of {focus.column} {_move(before.mean, after.mean)}"
        return f"No value changes. Without the flagged ones, {moves}; the median {_move(before.median, after.median)}."
    elif all(stage.step.handling == "flag" for stage in focus.stages):
        return "No value changes."
    if not after.count:
        return f"No value is left in {focus.column}." if before.count else ""
    named = f" of {focus.column}" if focus.whole or focus.step.is_model or len(focus.step.columns) > 1 else ""
    if _same(before, after):
        return f"The mean and the median{named} do not move."
    return f"The mean{named} {_move(before.mean, after.mean)}; the median {_move(before.median, after.median)}."


def _by_row(stage: Stage) -> bool:
    return stage.step.is_model or stage.step.handling == "trim"


def _same(before: Statistics, after: Statistics) -> bool:
    return bool(np.allclose([before.mean, before.median], [after.mean, after.median], 1e-12, 0, equal_nan=True))


def _move(before: float, after: float) -> str:
    if math.isclose(before, after, rel_tol=1e-12):
        return "does not move"
    old, new = pair(before, after)
    return "barely moves" if old == new else f"{'rises' if after > before else 'falls'} from {old} to {new}"


def _touches_many_rows(stage: Stage) -> bool:
    """Counts per column, or else a large draw of rows, settle nearly every case without a pass over all rows."""
    step, size = stage.step, stage.table.size
    if step.handling == "flag" or (step.handling == "trim" and stage.overrides.keeps_rows):
        return False
    if step.handling == "discretise":
        return True
    many = LARGE_SHARE_OF_ROWS * size
    if not _by_row(stage):
        if not max(stage.counts.values()) <= many < sum(stage.counts.values()):
            return max(stage.counts.values()) > many
        if size > 50 * _DRAWN:
            rows = np.random.default_rng(0).integers(size, size=_DRAWN)
            share = np.any([stage.verdict.flags(name, rows) for name in step.columns], axis=0).mean()
            if abs(share - LARGE_SHARE_OF_ROWS) > 0.015:  # over six standard errors, plus all that decisions can move
                return bool(share > LARGE_SHARE_OF_ROWS)
    return stage.flagged_count > many
