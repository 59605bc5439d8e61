"""Takes a column's series out of a table."""

import numpy as np

from ...base.values import Floats, Ints
from ...tables.table import Table
from ...tables.timeline import Time, timeline_of
from ..rules.likely_codes import codes_in
from ..settings import DetectorSettings
from .fit import Fit, Observed
from .history import History, Readings


def latest_readings(step: DetectorSettings, table: Table, name: str, fit: Fit) -> Readings:
    _, series, times, values = _along_time(step, table, name)
    ungrouped = len(table.groups(step.group_by).labels) if step.group_by else 1
    kept = ~np.isnan(values) & (series < ungrouped)
    needed = fit.memory[np.cumsum(np.diff(series, prepend=-1) > 0) - 1]
    return Readings.latest(series[kept], times[kept], values[kept], needed[kept])


def observed(step: DetectorSettings, table: Table, name: str, history: History) -> Observed:
    time, forgone, unmatched = Time.of(step.params), 0, np.empty(0, int)
    rows, series, times, values = _along_time(step, table, name)
    past = history.latest.get(name)
    if past is not None and history.unit != time.unit(table):
        unmatched = np.unique(series).astype(int)
    elif past is not None:
        slots = table.groups(step.group_by).slots(history.groups) if step.group_by else np.zeros(1, int)
        unmatched = np.intersect1d(series, np.flatnonzero(~np.isin(slots, past.series)))
        places, informed, forgone = past.continued_by(slots, series, times)
        if len(places):
            rows, series = np.append(np.full(len(places), -1), rows), np.append(informed, series)
            times, values = np.append(past.times[places], times), np.append(past.values[places], values)
            order = np.lexsort((times, series))
            rows, series, times, values = rows[order], series[order], times[order], values[order]
    bounds = np.append(np.flatnonzero(np.diff(series, prepend=-1)), len(rows))
    return Observed(times, values, bounds, time.unit(table), time.zone(table), rows, table.size, forgone, unmatched)


def _along_time(step: DetectorSettings, table: Table, name: str) -> tuple[Ints, Ints, Floats, Floats]:
    """The row, series, time and value of each cell that has a time and is not blank. Codes and infinities are NaN."""
    time, column = Time.of(step.params), table[name]
    line = timeline_of(table, time, step.group_by).filled(column)
    values = column.values[line.rows]
    values[np.isinf(values) | np.isin(values, codes_in(column.ordered))] = np.nan
    return line.rows, line.groups, time.values(table)[line.rows], values
