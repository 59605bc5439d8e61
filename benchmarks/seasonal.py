"""Trend and season beside Hampel and statsmodels' MSTL: `python -m benchmarks.seasonal [quality|clean|taxi|speed]`."""

import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from outlierlab.services.base.values import Mask
from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.recipes.analysis import View
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.series import series

from .series import CLEAN, DEVELOPMENT, HARD, HELD_OUT, Source, planted, real, simulated
from .timing import report, seconds

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
PERIODS = {"taylor": (48, 336), "births": (7, 365), "gas": (12,), "airpassengers": (12,), "qcement": (4,)}
PLANTINGS, LONG = 5, 2000
"""A short series is planted several times, since six values say little."""


def outcome_of(frame: pd.DataFrame, method: str = "seasonal") -> pipeline.Outcome:
    table = table_of(frame)
    groups = ["series"] if "series" in frame else []
    return pipeline.fit(recipe_from_options(table, method=method, columns="value", group_by=groups), table)


def ours(frame: pd.DataFrame, method: str = "seasonal") -> Mask:
    return outcome_of(frame, method).stages[0].flagged


def mstl(frame: pd.DataFrame, periods: Sequence[int]) -> Mask:
    """Fences at 3 IQR on the remainder. Without a period, the trend is a robust lowess, as in R's `tsoutliers`."""
    from statsmodels.nonparametric.smoothers_lowess import lowess
    from statsmodels.tsa.seasonal import MSTL

    values = frame["value"].to_numpy(float)
    if periods:
        rest = MSTL(values, periods=periods, stl_kwargs={"robust": True}).fit().resid
    else:
        rest = values - lowess(values, np.arange(len(values)), frac=15 / len(values), return_sorted=False)
    low, high = np.quantile(rest, [0.25, 0.75])
    return np.asarray((rest < low - 3 * (high - low)) | (rest > high + 3 * (high - low)))


def _row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _f1(frame: pd.DataFrame, truth: Mask, periods: Sequence[int]) -> list[float]:
    verdicts = (ours(frame), ours(frame, "hampel"), mstl(frame, periods))
    return [2 * (found & truth).sum() / (found.sum() + truth.sum()) for found in verdicts]


def _planted_f1(source: Source) -> list[float]:
    frame = real(source)
    seeds = range(PLANTINGS if len(frame) < LONG else 1)
    return np.mean([_f1(*planted(frame, seed), source.periods) for seed in seeds], axis=0).tolist()


def _reference_f1(name: str) -> list[float]:
    frame = pd.read_parquet(SHARED / "series" / f"{name}.parquet")
    rows = json.loads((SHARED / "series" / "expected.json").read_text())[f"{name}.parquet"]["rows"]
    return _f1(frame, np.isin(np.arange(len(frame)) + 1, rows), PERIODS[name])


def quality() -> None:
    sets: dict[str, dict[str, Callable[[], list[float]]]] = {
        "reference": {name: partial(_reference_f1, name) for name in PERIODS if SHARED.is_dir()},
        "development": {source.table: partial(_planted_f1, source) for source in DEVELOPMENT},
        "held out": {source.table: partial(_planted_f1, source) for source in HELD_OUT},
    }
    for title, cases in filter(lambda entry: entry[1], sets.items()):
        _header(f"F1, {title}", "seasonal", "Hampel", "MSTL")
        scores = []
        for name, score in cases.items():
            scores.append(score())
            _row(name, *scores[-1])
        _row("mean", *np.mean(scores, axis=0).tolist())


def clean() -> None:
    sizes, cells = (50, 100, 500, 5000), 50_000
    _header("% of clean values flagged, seasonal / Hampel", *(f"{rows:,} rows" for rows in sizes))
    for shape in CLEAN | HARD:
        drawn = (enumerate(simulated(shape, rows, cells // rows, first_seed=1000)) for rows in sizes)
        tables = (pd.concat([one.assign(series=n) for n, one in many], ignore_index=True) for many in drawn)
        _row(shape, *(f"{100 * ours(table).mean():.3f} / {100 * ours(table, 'hampel').mean():.2f}" for table in tables))


def taxi() -> None:
    if not SHARED.is_dir():
        return print("The NAB series are not in ../shared/data/real.")
    rides = pd.read_csv(SHARED / "real" / "nab_nyc_taxi.csv", parse_dates=["timestamp"])
    windows = json.loads((SHARED / "real" / "nab_labels.json").read_text())["nab_nyc_taxi.csv"]["windows"]
    events = np.array([rides["timestamp"].between(*span) for span in windows])
    _header("taxi rides", "events found", "% of other rows flagged")
    for name, found in {
        "seasonal": ours(rides),
        "Hampel": ours(rides, "hampel"),
        "MSTL": mstl(rides, (48, 336)),
    }.items():
        _row(name, f"{(events & found).any(axis=1).sum()} of {len(events)}", 100 * found[~events.any(axis=0)].mean())
    return None


def _demand(rows: int, minutes: int) -> pd.DataFrame:
    days = np.arange(rows) * minutes / 1440
    values = 100 + 30 * np.sin(2 * np.pi * days) + 15 * (days % 7 >= 5) + np.random.default_rng(0).normal(0, 3, rows)
    values[::1009] *= 1.8
    return pd.DataFrame({"time": pd.date_range("2000-01-03", periods=rows, freq=f"{minutes}min"), "value": values})


def _redraws(outcome: pipeline.Outcome) -> tuple[float, float]:
    """Seconds for the Over time tab's values at a new threshold, and at a new zoom."""
    step, times = outcome.recipe.steps[0], outcome.source["time"].values
    thresholds, shares = iter(np.linspace(4.1, 4.9, 9)), iter(np.linspace(0.01, 0.2, 9))

    def moved() -> None:
        recipe = outcome.recipe.with_step(0, step.but(params=step.params | {"threshold": next(thresholds)}))
        series(Focus(pipeline.fit(recipe, outcome.source), View()))

    def zoomed() -> None:
        series(Focus(outcome, View(period=(times[int(next(shares) * len(times))], times[-1]))))

    return seconds(moved, 9), seconds(zoomed, 9)


def speed() -> None:
    _header("work", "measured", "ratio", "target")
    small = _demand(4032, 30)
    ours(small)
    own, peer = seconds(lambda: ours(small)), seconds(lambda: mstl(small, (48, 336)), 1)
    report("4,032 half hours", f"{own:.3f} s; robust MSTL {peer:.1f} s", peer / own, at_least=50)
    million, large = _demand(10**6, 5), _demand(10**7, 5)
    outcomes = [outcome_of(_demand(10**4, 5)), outcome_of(large)]
    one, ten = seconds(lambda: ours(million), 1), seconds(lambda: outcomes[1].stages[0].flagged, 1)
    report("10M values against 1M", f"{ten:.1f} s and {one:.1f} s", ten / one, at_most=12)
    for work, few, many in zip(("a new threshold", "a zoom"), *map(_redraws, outcomes), strict=True):
        report(f"Over time, {work}, 10M against 10k", f"{1000 * many:.0f} ms and {1000 * few:.0f} ms", many / few)
    groups = million.assign(series=np.arange(10**6) // 100, time=np.tile(_demand(100, 1440)["time"], 10**4))
    grouped = seconds(lambda: ours(groups), 1)
    report("10,000 series of 100 against one of 1M", f"{grouped:.1f} s and {one:.1f} s", grouped / one)


if __name__ == "__main__":
    for part in (quality, clean, taxi, speed):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
