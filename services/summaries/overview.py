"""All columns at a glance: the ranked list, and before and after boxes for those that are checked."""

from dataclasses import dataclass

import numpy as np

from ..base.parallel import each
from ..base.values import Ints
from ..detection.triage import triage
from .axis import Axis, axis_for
from .boxes import Box, box_of, thumbnail
from .focus import Focus, ranked_columns

LISTED = 40
PAGE = 96


@dataclass(frozen=True, eq=False)
class ColumnCard:
    name: str
    flagged: int
    axis: Axis
    before: Box
    after: Box


@dataclass(frozen=True, eq=False)
class ColumnEntry:
    name: str
    checked: bool
    flagged: int | None
    suspect: bool
    """Whether it seems to hold a missing-value code or a unit slip."""
    histogram: Ints


def column_entries(focus: Focus) -> tuple[list[ColumnEntry], int]:
    """The first columns that match the search, and how many more there are."""
    if focus.step.enabled or (focus.view.whole and len(focus.part.stages) > 1):
        table, steps, counts = focus.table, [stage.step for stage in focus.stages], focus.counts
    else:  # a step that is switched off flags nothing, but its columns can still be chosen
        table, steps, counts = focus.stage.table, [focus.step], {}
    wanted, checked = focus.view.search.casefold(), {name for step in steps for name in step.columns}
    other_kinds = {kind for step in steps for kind in step.detector.column_kinds} - {"number"}
    listed = [*table.names(*other_kinds), *ranked_columns(focus.outcome.source)]
    names = [name for name in listed if wanted in name.casefold()]

    def entry(name: str) -> ColumnEntry:
        if table[name].kind != "number":
            return ColumnEntry(name, name in checked, counts.get(name), False, np.ones(1, int))
        found = triage(table[name])
        suspect = bool(found.not_measured or found.slips)
        return ColumnEntry(name, name in checked, counts.get(name), suspect, thumbnail(table[name]))

    return [entry(name) for name in names[:LISTED]], max(len(names) - LISTED, 0)


def page_count(focus: Focus) -> int:
    return max(1, -(-len(focus.checked) // PAGE))


def page_shown(focus: Focus) -> int:
    return min(focus.view.page, page_count(focus) - 1)


def column_cards(focus: Focus) -> list[ColumnCard]:
    counts = [stage.counts for stage in focus.stages]

    def card(name: str) -> ColumnCard:
        column = focus.table[name]
        axis = axis_for(column.distribution, log=focus.view.log, full=focus.view.full_range)
        before = column.cache.keep(
            ("box", focus.view.log, focus.view.full_range), lambda: box_of(column.distribution, axis, 24)
        )
        after = focus.after_of(name)
        flagged = sum(found.get(name, 0) for found in counts)
        return ColumnCard(
            name, flagged, axis, before, before if after is column.distribution else box_of(after, axis, 24)
        )

    names = focus.checked[page_shown(focus) * PAGE :][:PAGE]
    return each(card, names, worthwhile=focus.table.size > 200_000)
