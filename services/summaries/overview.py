"""The ranked list of columns."""

from dataclasses import dataclass

import numpy as np

from ..base.values import Ints
from ..detection.triage import triage
from .boxes import thumbnail
from .focus import Focus, ranked_columns

LISTED = 40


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
    if focus.step.enabled or focus.all_steps:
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
