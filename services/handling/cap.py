"""Capping: a flagged value moves to the fence it crossed."""

import math
from typing import Any

import numpy as np

from ..base.literals import literal
from ..base.memory import pooled
from ..base.parameters import Params
from ..base.values import Floats
from ..detection.flags import Flags
from .codes import codes_to_blank
from .handling import ColumnTreatment, Handling, Targets, When


class Extent(ColumnTreatment):
    extent: tuple[float, float] | None = None
    """The smallest and largest finite training value: where an infinity goes that has no fence on its side."""

    def capped(self, values: Floats, lower: Any, upper: Any) -> Floats:
        capped = np.clip(values, lower, upper, out=pooled(len(values)))
        if self.codes:
            moved = np.flatnonzero(capped != values)
            capped[moved[np.isin(values[moved], self.codes)]] = np.nan
        if np.isfinite(lower).all() and np.isfinite(upper).all():
            return capped
        stand_in = np.clip(np.clip(capped, *self.extent), lower, upper) if self.extent else np.nan
        return np.where(np.isinf(capped), stand_in, capped)


class Cap(Handling):
    name, label, verb = "cap", "Cap", "Capped"
    advantage, cost = "Keeps every row", "piles values up at the fence"
    learned = Extent
    needs_fences = keeps_inliers = True

    def learn(self, flags: Flags, name: str, options: Params) -> Extent:
        values = flags.table[name].ordered.values
        return Extent(extent=(values[0], values[-1]) if len(values) else None, codes=codes_to_blank(flags, name))

    def new_values(self, targets: Targets, learned: Extent) -> Floats:
        return learned.capped(targets.old, *targets.flags.fences(targets.name, targets.rows))

    def breaks(self, learned: Extent, options: Params) -> tuple[float, ...]:
        return learned.codes

    def describe(self, options: Params, values: str, rows: str) -> str:
        return f"capped {values} in {rows} at the fence (winsorising)"

    def pandas(self, learned: Extent, options: Params, unfenced: bool) -> str:
        clip, ends = ".clip({lower}, {upper})", literal(list(learned.extent or (math.nan, math.nan)))
        infinities = f".replace([-np.inf, np.inf], {ends}){clip}" * unfenced
        codes = f".mask({{flagged}} & {{values}}.isin({literal(list(learned.codes))}))" * bool(learned.codes)
        return "{values}" + clip + infinities + codes

    def sql(self, learned: Extent, options: Params, lower: float, upper: float) -> list[When]:
        low, high = learned.capped(np.array([-np.inf, np.inf]), lower, upper).tolist()
        codes = tuple(code for code in learned.codes if not lower <= code <= upper)
        return [When("among", codes, math.nan), When("below", (lower,), low), When("above", (upper,), high)]
