"""The new values that a step's handling gives to cells."""

from collections.abc import Callable

import numpy as np

from ..base.values import Floats, Ints
from ..detection.verdicts import Rows, Verdict
from ..handling.bins import discretise
from ..handling.cap import cap
from ..handling.interpolate import interpolate
from ..handling.neighbours import from_neighbours
from ..tables.timeline import filled_timeline
from .learning import StepFit


def replacements(
    fit: StepFit, verdict: Verdict, name: str, old: Floats, rows: Rows, flagged: Callable[[str], Ints]
) -> Floats:
    """For the values `old` in `rows`. `flagged` finds all the column's flagged cells, for interpolation to avoid."""
    step = fit.step
    if step.handling == "missing":
        return np.full(len(old), np.nan)
    learned = fit.treatment_of(name)
    if step.handling == "cap":
        return cap(old, *verdict.fences(name, rows), learned.extent, learned.codes)
    if step.handling == "discretise":
        return discretise(old, np.array(learned.edges), learned.codes)
    fills = np.full(len(old), np.nan if learned.fill is None else learned.fill)
    if learned.group_fill:
        fills = verdict.by_group(learned.group_fill, learned.fill)[verdict.codes[rows]]
    guesses = None if isinstance(rows, slice) else _guesses(fit, verdict, name, rows, flagged)
    return fills if guesses is None else np.where(np.isnan(guesses), fills, guesses)


def _guesses(fit: StepFit, verdict: Verdict, name: str, rows: Ints, flagged: Callable[[str], Ints]) -> Floats | None:
    """For the fills that differ from row to row."""
    step, table = fit.step, verdict.table
    if fit.donors is not None:
        return from_neighbours(fit.donors, name, rows, verdict.sound_values)
    if step.options["fill"] != "interpolate":
        return None
    gaps, timeline = flagged(name), filled_timeline(table, name, step.params["order_by"], step.group_by)
    return interpolate(table[name].values, gaps, timeline)[gaps.searchsorted(rows)]
