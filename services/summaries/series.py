"""A column along its timeline, with the band of a rolling rule, thinned to what a screen can show."""

from dataclasses import dataclass

import numpy as np

from ..base.values import Floats
from ..base.wording import Notation
from .focus import Focus
from .scatter import MOST_POINTS, Points

_BUCKETS = 400


@dataclass(frozen=True, eq=False)
class Series:
    """Each bucket of rows has a time, the lowest and highest value, and the widest reach of the band."""

    name: str
    notation: Notation
    time_name: str
    dated: bool
    group: str | None
    times: Floats
    lowest: Floats
    highest: Floats
    lower: Floats
    upper: Floats
    flagged: Points
    new: Floats
    note: str


def series(focus: Focus) -> Series:
    stage, step, view = focus.stage, focus.step, focus.view
    name = focus.column if focus.column in step.columns else step.columns[0]
    order_by, table, line = step.params.get("order_by"), stage.table, stage.flags.timeline
    start, stop, group = 0, len(line.rows), None
    if step.group_by:
        groups = stage.flags.groups
        code = groups.names.index(view.series) if view.series in groups.names else 0
        start, stop, group = *line.groups.searchsorted([code, code + 1]), groups.name(code)
    if view.period is not None:
        start, stop = start + line.times[start:stop].searchsorted(view.period)
    rows, times = line.rows[start:stop], line.times[start:stop]
    firsts = np.arange(len(rows)) if len(rows) <= 2 * _BUCKETS else np.arange(_BUCKETS) * len(rows) // _BUCKETS

    def reduced(reduce: np.ufunc, values: Floats | float) -> Floats:
        finite = np.where(np.isfinite(values), values, np.nan)
        return reduce.reduceat(np.broadcast_to(finite, len(rows)), firsts) if len(rows) else np.empty(0)

    def extremes() -> tuple[Floats, Floats]:
        values = table[name].values[rows]
        return reduced(np.fmin, values), reduced(np.fmax, values)

    lowest, highest = table[name].cache.keep(("extremes", line.key, int(start), int(stop)), extremes)
    lower, upper = stage.flags.fences(name, rows)
    is_flagged = np.zeros(table.size, dtype=bool)
    is_flagged[stage.flagged_cells(name)] = True
    places, note = np.flatnonzero(is_flagged[rows]), ""
    if len(places) > MOST_POINTS:
        note = f"{MOST_POINTS:,} of the {len(places):,} flagged values are marked."
        values = table[name].values[rows[places]]
        beyond = np.fmax(
            np.broadcast_to(lower, len(rows))[places] - values, values - np.broadcast_to(upper, len(rows))[places]
        )
        places = places[np.argpartition(-np.nan_to_num(beyond, nan=np.inf), MOST_POINTS)[:MOST_POINTS]]
    places = places[np.argsort(rows[places])]
    return Series(
        name=name,
        notation=focus.outcome.source[name].notation,
        time_name=order_by or "Row",
        dated=order_by is not None and table[order_by].kind == "date",
        group=group,
        times=times[firsts],
        lowest=lowest,
        highest=highest,
        lower=reduced(np.fmin, lower),
        upper=reduced(np.fmax, upper),
        flagged=Points(table.rows[rows[places]] + 1, times[places], table[name].values[rows[places]]),
        new=stage.values_after(name, rows[places]) if stage.changes(name) else table[name].values[rows[places]],
        note=note,
    )
