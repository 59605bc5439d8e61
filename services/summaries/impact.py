"""What the change does to the numbers that people report."""

from dataclasses import dataclass

import numpy as np

from ..base.values import Floats, Ints
from ..base.wording import Notation
from ..stats.distribution import Statistics
from ..tables.groups import groups_of
from .by_group import grouping_columns, within_groups
from .focus import Focus
from .traits import Shared, common_traits

MOST_GROUPS = 30
CORRELATION_ROWS = 20_000
_CORRELATION_COLUMNS = 40


@dataclass(frozen=True)
class GroupImpact:
    label: str
    before: Statistics
    after: Statistics
    ranks: tuple[int, int]
    """By mean, before and after; 1 is the highest."""


@dataclass(frozen=True)
class CorrelationShift:
    names: tuple[str, str]
    before: float
    after: float


@dataclass(frozen=True)
class Impact:
    name: str
    notation: Notation
    sides: tuple[str, str]
    before: Statistics
    after: Statistics
    by: str | None
    groups: list[GroupImpact]
    group_count: int
    """How many there are; `groups` holds the largest."""
    correlations: list[CorrelationShift]
    sampled: bool
    shared: Shared


def impact(focus: Focus) -> Impact:
    by = impact_by(focus)
    groups, group_count = group_impacts(focus, _groupings(focus)[by]) if by else ([], 0)
    return Impact(
        name=focus.column,
        notation=focus.outcome.source[focus.column].notation,
        sides=focus.sides,
        before=focus.before.statistics,
        after=focus.after.statistics,
        by=by,
        groups=groups,
        group_count=group_count,
        correlations=correlation_shifts(focus),
        sampled=focus.table.size > CORRELATION_ROWS,
        shared=common_traits(focus),
    )


def impact_choices(focus: Focus) -> list[str]:
    """What to group by: the steps' own groups, then the columns with few values."""
    return list(_groupings(focus))


def impact_by(focus: Focus) -> str | None:
    """The view's choice, where an empty one means no groups; or else the steps' own, or a column that reads well."""
    groupings, source = _groupings(focus), focus.outcome.source
    if focus.view.impact_by == "" or focus.view.impact_by in groupings:
        return focus.view.impact_by or None
    own = [stage.step.grouping for stage in focus.stages if stage.step.grouping in groupings]
    return own[0] if own else min(groupings, key=lambda name: len(groups_of(source[name]).labels) > 8, default=None)


def group_impacts(focus: Focus, by: tuple[str, ...]) -> tuple[list[GroupImpact], int]:
    """The largest groups, highest mean first, and how many groups have a value."""
    groups = focus.table.groups(by)
    sizes = groups.sorted(focus.table[focus.column]).counts
    present = np.flatnonzero(sizes)
    codes = np.sort(present[np.argsort(-sizes[present], kind="stable")[:MOST_GROUPS]]).tolist()
    pairs = [(before.statistics, after.statistics) for before, after in within_groups(focus, focus.column, by, codes)]
    ranks = [_ranks(np.array([pair[side].mean for pair in pairs])) for side in (0, 1)]
    found = [
        GroupImpact(groups.name(code), *pairs[index], (int(ranks[0][index]), int(ranks[1][index])))
        for index, code in enumerate(codes)
    ]
    return sorted(found, key=lambda group: group.ranks[0]), len(present)


def _groupings(focus: Focus) -> dict[str, tuple[str, ...]]:
    own = {stage.step.grouping: stage.step.group_by for stage in focus.stages if stage.step.group_by}
    single = {name: (name,) for name in grouping_columns(focus.outcome.source, MOST_GROUPS)}
    return {label: names for label, names in (own | single).items() if focus.column not in names}


def correlation_shifts(focus: Focus, most: int = 4) -> list[CorrelationShift]:
    """Pearson correlations, over the rows where both values are there, that moved by 0.01 or more."""
    names = list(dict.fromkeys([focus.column, *focus.checked, *focus.outcome.source.measures]))[:_CORRELATION_COLUMNS]
    if len(names) < 2 or not focus.stages:
        return []
    last = focus.stages[-1]
    rows, weights = _weighted_rows(focus)
    first = focus.table.rows.searchsorted(rows)
    before = np.array([focus.table[name].values[first] for name in names])
    there = (
        last.table.rows.take(last.table.rows.searchsorted(rows), mode="clip") == rows if last.table.size else rows < 0
    )
    positions = last.table.rows.searchsorted(rows[there])
    after = np.full_like(before, np.nan)
    after[:, there] = [last.values_after(name, positions) for name in names]
    old, new = _correlations(before, weights), _correlations(after, weights)
    moved = np.triu(np.nan_to_num(np.abs(new - old)), 1)
    pairs = zip(*np.unravel_index(np.argsort(-moved, axis=None)[:most], moved.shape), strict=True)
    return [CorrelationShift((names[a], names[b]), old[a, b], new[a, b]) for a, b in pairs if moved[a, b] >= 0.01]


def _ranks(means: Floats) -> Ints:
    known = np.nan_to_num(means, nan=-np.inf)
    return 1 + (known[None, :] > known[:, None]).sum(axis=1)


def _weighted_rows(focus: Focus) -> tuple[Ints, Floats]:
    """Original rows, and how many rows each stands for.

    A correlation can hang on a few outliers, so in a large table flagged rows are drawn apart from the others.
    """
    table = focus.table
    if table.size <= CORRELATION_ROWS:
        return table.rows, np.ones(table.size)
    flagged = np.zeros(focus.outcome.source.size, dtype=bool)
    for stage in focus.stages:
        flagged[stage.table.rows[stage.flagged]] = True
    flagged, random = flagged[table.rows], np.random.default_rng(0)
    weights = np.zeros(table.size)
    for stratum in (np.flatnonzero(flagged), np.flatnonzero(~flagged)):
        size = min(len(stratum), CORRELATION_ROWS // 2)
        weights[random.choice(stratum, size, replace=False, shuffle=False)] = len(stratum) / max(size, 1)
    chosen = np.flatnonzero(weights)
    return table.rows[chosen], weights[chosen]


def _correlations(values: Floats, weights: Floats) -> Floats:
    there = np.isfinite(values)
    with np.errstate(all="ignore"):
        centre = np.where(there, values, 0).sum(axis=1, keepdims=True) / there.sum(axis=1, keepdims=True)
        centred, present = np.where(there, values - centre, 0), there.astype(float)
        weighted = present * weights
        count, sums, squares = present @ weighted.T, centred @ weighted.T, centred**2 @ weighted.T
        spread = squares - sums**2 / count
        return ((centred * weights) @ centred.T - sums * sums.T / count) / np.sqrt(spread * spread.T)
