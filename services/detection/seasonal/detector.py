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
from ...tables.finding_time import find_time, series_columns, time_from
from ...tables.table import Table
from ...tables.timeline import Time, timeline_of
from ..along_time import AlongTime
from ..flags import Flags
from ..rules.rule import multiplier
from ..settings import DetectorSettings
from .cycles import LONGEST
from .fit import Fit, Observed
from .flags import SeasonalFlags
from .history import History
from .observing import latest_readings, observed

_QUICK = 100_000
"""So many cells are fitted sooner than a job for each column is started."""
_ORDER_BY, _TIME_OF_DAY = AlongTime.parameters
_CYCLES = {
    "auto": "Find them",
    "daily": "Daily",
    "weekly": "Weekly",
    "monthly": "Monthly",
    "yearly": "Yearly",
    "period": "So many steps",
    "none": "None",
}


def _part_of_date(name: str, label: str, help: str, *kinds: str) -> Parameter:
    return Parameter(name, label, help, None, kind="column", choices={"": "None"}, column_kinds=kinds)


class Seasonal(AlongTime):
    name = "seasonal"
    label = "Trend and season"
    help = "Far from what its trend and its daily, weekly or yearly cycles expect."
    common = slow = True
    detection = History
    usual_fill = "expected"
    parameters = (
        multiplier(4, "Ordinary errors from the expected value. Higher flags fewer.", most=10, more=3, fewer=6),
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
        replace(
            _ORDER_BY,
            help="Dates, years, periods such as 2020 Q1, or any number.",
            column_kinds=("date", "number", "text"),
        ),
        _part_of_date("month", "Month or quarter", "If the rows are ordered by years.", "number", "text"),
        _part_of_date("day", "Day of the month", "If the years and months have one.", "number"),
        _TIME_OF_DAY,
    )

    def default_params(self, table: Table, given: Params) -> dict[str, Any]:
        time = time_from(table, given["order_by"]) if "order_by" in given else find_time(table)
        return time._asdict() | ({"cycle": "period"} if given.get("period") else {})

    def default_groups(self, table: Table, params: Params, spoken_for: Iterable[str]) -> tuple[str, ...]:
        return series_columns(table, Time.of(params), spoken_for)

    def learn(self, step: DetectorSettings, training: Table) -> History:
        time = Time.of(step.params)
        latest = {name: latest_readings(step, training, name) for name in step.columns if time.order_by}
        return History(groups=super().learn(step, training).groups, unit=time.unit(training), latest=latest)

    def fit(self, step: DetectorSettings, training: Table, runner: Runner, target: str | None) -> Flags:
        return self._flags(step, self.learn(step, training), None, training, runner)

    def flags(self, step: DetectorSettings, detection: History, table: Table, runner: Runner) -> Flags:
        return self._flags(step, detection, detection, table, runner)

    def _flags(
        self, step: DetectorSettings, detection: History, past: History | None, table: Table, runner: Runner
    ) -> Flags:
        time, cycle = Time.of(step.params), step.params["cycle"]
        if cycle in ("daily", "weekly", "monthly", "yearly") and time.unit(table) not in (
            "date",
            "year" * (cycle == "yearly"),
        ):
            raise InputError(f"A {cycle} cycle needs dates. Order by a date, or give the cycle's length in steps.")
        line, fits, caches = timeline_of(table, time, step.group_by), {}, {}
        runner = runner if table.size * len(step.columns) > _QUICK else Runner()
        for name in step.columns:
            known = past and name in past.latest and (past.unit, past.groups, past.latest[name].digest)
            cache = table[name].cache.within(self.name, cycle, step.params["period"], line.key, known)
            work = _Fitting(partial(observed, step, table, name, past), cycle, step.params["period"])
            fits[name], caches[name] = runner.run(cache, f"Fitting the trend and season of {name}", work, Fit), cache
        return SeasonalFlags(step, detection, table, fits, caches)

    def describe(self, params: Params) -> str:
        order = f"in order of {Time.of(params).name}" if params["order_by"] else "in file order"
        return (
            f"more than {exact(params['threshold'])} robust standard errors from the value expected from the trend, "
            f"the cycles and the neighbouring values, {order}"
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
