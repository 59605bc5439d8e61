"""The method's controls, and how its fits are run and kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...base.errors import InputError
from ...base.parallel import Progress
from ...base.parameters import Parameter, Params
from ...base.runner import Runner
from ...base.wording import exact
from ...tables.finding_time import series_columns
from ...tables.table import Table
from ...tables.timeline import Time, timeline_of
from ..along_time import AlongTime
from ..flags import Flags
from ..rules.rule import multiplier
from ..settings import DetectorSettings
from .cycles import LONGEST
from .fit import USUAL_THRESHOLD, Fit, Observed
from .flags import SeasonalFlags
from .history import History
from .observing import latest_readings, observed

_QUICK = 100_000
"""So many cells are fitted sooner than a job for each column is started."""
_CYCLES = {
    "auto": "Find them",
    "daily": "Daily",
    "weekly": "Weekly",
    "monthly": "Monthly",
    "yearly": "Yearly",
    "period": "Of a given length",
    "none": "None",
}


class Seasonal(AlongTime):
    name = "seasonal"
    label = "Trend and season"
    help = "Far from what its trend and its daily, weekly or yearly cycles expect."
    common = slow = True
    detection = History
    usual_fill = "expected"
    parameters = (
        multiplier(
            USUAL_THRESHOLD,
            "Robust standard errors from the expected value. Higher flags fewer.",
            most=10,
            more=3,
            fewer=6,
        ),
        Parameter("cycle", "Cycles", "What repeats in the series.", "auto", kind="choice", choices=_CYCLES),
        Parameter(
            "period",
            "Steps in a cycle",
            "Such as 12 for months, or 24 for hours.",
            None,
            kind="integer",
            minimum=2,
            maximum=LONGEST,
            only_if={"cycle": ("period",)},
        ),
        *AlongTime.parameters,
    )

    def default_params(self, table: Table, given: Params) -> dict[str, Any]:
        return super().default_params(table, given) | ({"cycle": "period"} if given.get("period") else {})

    def default_groups(self, table: Table, params: Params, spoken_for: Iterable[str]) -> tuple[str, ...]:
        return series_columns(table, Time.of(params), spoken_for)

    def fit(self, step: DetectorSettings, training: Table, runner: Runner, target: str | None) -> Flags:
        time, groups = Time.of(step.params), self.learn(step, training).groups
        flags = self.flags(step, History(groups=groups, unit=time.unit(training)), training, runner)
        latest = {
            name: flags.caches[name].keep("latest", partial(latest_readings, step, training, name, fit))
            for name, fit in flags.fits.items()
            if time.order_by
        }
        return replace(flags, detection=flags.detection.model_copy(update={"latest": latest}))

    def flags(self, step: DetectorSettings, detection: History, table: Table, runner: Runner) -> SeasonalFlags:
        time, cycle = Time.of(step.params), step.params["cycle"]
        if cycle in ("daily", "weekly", "monthly", "yearly") and time.unit(table) not in (
            "date",
            "year" * (cycle == "yearly"),
        ):
            raise InputError(f"A {cycle} cycle needs dates. Order by a date, or give the cycle's length in steps.")
        line, fits, caches = timeline_of(table, time, step.group_by), {}, {}
        runner = runner if table.size * len(step.columns) > _QUICK else Runner()
        for name in step.columns:
            known = name in detection.latest and (detection.unit, detection.groups, detection.latest[name].digest)
            cache = table[name].cache.within(self.name, cycle, step.params["period"], line.key, time.zone(table), known)
            work = _Fitting(partial(observed, step, table, name, detection), cycle, step.params["period"])
            fits[name], caches[name] = runner.run(cache, f"Fitting the trend and season of {name}", work, Fit), cache
        return SeasonalFlags(step, detection, table, fits, caches)

    def describe(self, params: Params) -> str:
        return (
            f"more than {exact(params['threshold'])} robust standard errors from the value expected from the trend, "
            f"the cycles and the neighbouring values, {Time.of(params).order}"
        )


@dataclass(frozen=True)
class _Fitting:
    """The series are taken out of the table only if the fit is not kept already, or must travel to a cluster."""

    series: Callable[[], Observed] | Observed
    cycle: str
    period: int | None

    def __call__(self, progress: Progress) -> Fit:
        from .fitting import fit_series  # which imports numba

        return fit_series(self._observed(), self.cycle, self.period, progress)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Fitting, (self._observed(), self.cycle, self.period)

    def _observed(self) -> Observed:
        return self.series() if callable(self.series) else self.series
