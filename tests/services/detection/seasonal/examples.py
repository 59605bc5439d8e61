"""Series whose true course is known."""

import numpy as np
import pandas as pd

from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.recipes.options import recipe_from_options


def demand(times, seed=0):
    """It follows the clock on the wall, with a sharp morning rise and quiet weekends. `truth` has no noise."""
    times = pd.DatetimeIndex(times)
    truth = (100 + 80 * ((times.hour >= 8) & (times.hour < 18)) + 2.0 * times.hour) * np.where(
        times.day_of_week > 4, 0.6, 1
    )
    noise = np.random.default_rng(seed).normal(0, 0.02, len(times)).clip(-0.05, 0.05)
    return pd.DataFrame({"time": times, "value": truth * np.exp(noise), "truth": truth})


def hourly(weeks=8, start="2024-01-01", seed=0, **others):
    return demand(pd.date_range(start, periods=168 * weeks, freq="h", **others), seed)


def monthly(months=120, seed=0):
    steps = np.arange(months)
    truth = 100 * np.exp(steps / 60 + 0.3 * np.sin(steps * np.pi / 6) + 0.4 * (steps % 12 == 11))
    value = truth * np.exp(np.random.default_rng(seed).normal(0, 0.02, months))
    return pd.DataFrame(
        {"time": pd.date_range("2000-01-01", periods=months, freq="MS"), "value": value, "truth": truth}
    )


def spiked(frame, rows, factor=1.6):
    return frame.assign(value=frame["value"] * np.where(np.isin(np.arange(len(frame)), rows), factor, 1))


def outcome_of(frame, **options):
    table = table_of(frame.drop(columns="truth", errors="ignore"))
    return pipeline.fit(recipe_from_options(table, **{"method": "seasonal", "columns": "value"} | options), table)


def flags_of(frame, **options):
    return outcome_of(frame, **options).stages[0].flags


def flagged(frame, **options):
    return np.flatnonzero(flags_of(frame, **options).rows()).tolist()


def said(frame, **options):
    return " ".join(line.text for line in flags_of(frame, **options).advice("value"))
