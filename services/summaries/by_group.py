"""One column before and after, within each value of another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..stats.distribution import Distribution
from ..tables.groups import Groups, few_groups
from ..tables.table import Table
from .axis import Axis
from .boxes import Box, box_of, column_axis
from .focus import Focus

MOST_SHOWN = 12


@dataclass(frozen=True, eq=False)
class GroupBoxes:
    label: str
    flagged: int
    before: Box
    after: Box
    fences: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Grouped:
    name: str
    by: str
    axis: Axis
    groups: list[GroupBoxes]
    total: int
    """How many groups there are; those shown have the highest flag rates."""
    sides: tuple[str, str]


def grouping_columns(table: Table, most: int) -> list[str]:
    """The columns with from 2 to `most` values, text first."""

    def find() -> list[str]:
        names = [*table.names("text", "boolean"), *table.names("number", "date")]
        return [name for name in names if few_groups(table[name], most)]

    return table.cache.keep(("grouping columns", most), find)


def may_group(table: Table, most: int) -> list[str]:
    """A guess from the first rows, quick enough for a menu: the columns whose values repeat."""

    def repeats(name: str) -> bool:
        cells = table[name].cells(slice(most))
        if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
            return False
        different = len(pc.unique(cells))
        return different <= (0.8 * len(cells) if table[name].kind != "number" else min(len(cells) / 10, 2000))

    names = [*table.names("text", "boolean"), *table.names("number", "date")]
    return table.cache.keep("may group", lambda: [name for name in names if repeats(name)])


def within_groups(
    focus: Focus, name: str, by: Sequence[str], codes: Sequence[int]
) -> list[tuple[Distribution, Distribution]]:
    """Before and after for each of the groups `codes` of the "before" table, whatever the steps do to `by`."""
    groups = focus.table.groups(by)
    first = groups.sorted(focus.table[name])
    before = [first.remember(("distribution", code), lambda c=code: Distribution(first.group(c))) for code in codes]  # type: ignore[misc]
    if not focus.stages:
        return list(zip(before, before, strict=True))
    last = focus.stages[-1]
    later = _carried(groups, focus.table, last.table)
    ordered = later.sorted(last.table[name])
    rows, old, new = last.difference(name)
    changed_in = later.codes[rows]
    after = []
    for code in codes:
        own = changed_in == code
        after.append(Distribution(ordered.group(code)).changed(old[own], new[own] if len(new) else new))
    return list(zip(before, after, strict=True))


def _carried(groups: Groups, table: Table, later: Table) -> Groups:
    """The groups of `table`, for those of its rows that `later` still has."""
    if later.size == table.size:
        return groups

    def compute() -> Groups:
        codes = groups.codes[table.rows.searchsorted(later.rows)]
        return Groups(groups.labels, codes, np.bincount(codes, minlength=len(groups.sizes)), f"carried {groups.key}")

    return later.rows_cache.keep(("carried", groups.key), compute)


def grouped(focus: Focus) -> Grouped:
    """For the step in focus alone."""
    focus = Focus(focus.outcome, focus.view.but(whole=False))
    stage, name, by = focus.stage, focus.column, focus.step.group_by
    groups, sizes = stage.flags.groups, stage.flags.groups.sorted(stage.table[name]).counts
    flagged = np.bincount(groups.codes[stage.flagged_cells(name)], minlength=len(sizes))
    present = np.flatnonzero(sizes)
    codes = (
        present
        if len(present) <= MOST_SHOWN
        else present[np.argsort(-flagged[present] / sizes[present], kind="stable")]
    )
    shown = codes[:MOST_SHOWN].tolist()
    fences = stage.flags.group_fences(name)
    axis = column_axis(focus, None if fences is None else tuple(np.concatenate([end[shown] for end in fences])))
    boxes = [
        GroupBoxes(
            groups.name(code),
            int(flagged[code]),
            box_of(before, axis, 60),
            box_of(after, axis, 60),
            None if fences is None else (fences[0][code], fences[1][code]),
        )
        for code, (before, after) in zip(shown, within_groups(focus, name, by, shown), strict=True)
    ]
    return Grouped(name, focus.step.grouping, axis, boxes, len(present), focus.sides)
