"""The Hampel filter: the MAD rule within a window that slides along time."""

import numpy as np

from ...base.errors import InputError
from ...base.parallel import each
from ...base.parameters import Parameter, Params
from ...base.values import Floats, Ints
from ...base.wording import exact
from ...tables.timeline import Time
from .mad import MAD_TO_SD, Mad
from .mad_floor import mad_floor
from .rolling import Band, RollingRule

_BATCH = 2**17


class Hampel(RollingRule):
    name = "hampel"
    label = "Hampel (over time)"
    common = True
    help = "Far from its neighbours in time. For spikes in a series with a trend or a season."
    parameters = (
        *Mad.parameters,
        Parameter(
            "window",
            "Window",
            "How many neighbouring values to compare with; an odd number. Small windows flag more.",
            31,
            kind="integer",
            minimum=3,
            maximum=1001,
            slider=(5, 201, 2),
        ),
        *RollingRule.parameters,
    )

    def check(self, params: Params) -> None:
        window = params["window"]
        if window % 2 == 0:
            raise InputError(f"Window must be odd so that it has a middle: use {window - 1} or {window + 1}.")

    def band(self, values: Floats, starts: Ints, params: Params) -> Band:
        from .kernels.rolling import roll

        count = len(values)
        bounds = np.unique(np.concatenate([[0], starts, [count]])).astype(np.int64)
        # One compiled version serves writable and read-only input alike.
        series = np.ascontiguousarray(values, dtype=float).view()
        series.flags.writeable = False
        medians, mads, tied = np.empty(count), np.empty(count), np.empty(count, dtype=bool)
        half = params["window"] // 2
        each(lambda at: roll(series, bounds, half, at, at + _BATCH, medians, mads, tied), range(0, count, _BATCH))
        if tied.any():
            floor = mad_floor(series, medians, tied, bounds)
            tied &= floor > mads
            np.maximum(mads, floor, out=mads)
        with np.errstate(over="ignore"):
            mads *= MAD_TO_SD
        return Band(medians, mads, tied)

    def describe(self, params: Params) -> str:
        order = Time.of(params).order
        return (
            f"more than {exact(params['threshold'])} scaled median absolute deviations from the median of the "
            f"{params['window']} values centred on them, {order}, with a floor where many of them are equal"
        )
