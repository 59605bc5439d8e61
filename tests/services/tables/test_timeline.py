"""Time that comes in two columns, or that repeats."""

import numpy as np
import pandas as pd
import pytest

import outlierlab
from outlierlab.components.ids import Id
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.summaries.series import series
from outlierlab.services.tables.clocks import time_of_day_for
from tests.page import Page

TIMES = pd.Series(pd.date_range("2026-03-01", periods=200, freq="h")).drop([70, 71, 72, 103]).reset_index(drop=True)
HOURS = (TIMES - TIMES[0]) / pd.Timedelta(hours=1)
SPIKES = [97, 98, 99, 100]
METER = pd.DataFrame({"Date": TIMES.dt.normalize(), "meter": (10 * HOURS).mask(HOURS.index.isin(SPIKES), 9e4)})
CLOCKS = {
    "seconds": TIMES.dt.strftime("%H:%M:%S"),
    "zulu": TIMES.dt.strftime("%H:%M:%SZ"),
    "points": TIMES.dt.strftime("%H.%M.%S"),
    "am and pm": TIMES.dt.strftime("%I:%M %p"),
    "times": TIMES.dt.time,
    "durations": TIMES - TIMES.dt.normalize(),
    "hours": TIMES.dt.hour,
    "hours and minutes": 100 * TIMES.dt.hour + 10,
    "with seconds": 10_000 * TIMES.dt.hour + 1000,
}


def repaired(data):
    return outlierlab.clean(data, method="hampel", columns="meter", handling="impute", fill="interpolate")["meter"]


@pytest.mark.parametrize("clock", CLOCKS)
def test_date_and_time_are_joined_whatever_the_order_of_the_rows(clock):
    shuffled = METER.assign(Time=CLOCKS[clock]).sample(frac=1, random_state=0)
    np.testing.assert_allclose(repaired(shuffled).sort_index(), 10 * HOURS)


def test_a_stray_code_does_not_turn_hours_into_minutes():
    np.testing.assert_allclose(repaired(METER.assign(Time=TIMES.dt.hour.mask(HOURS == 0, 9999))), 10 * HOURS)


def test_a_night_of_minutes_is_joined_and_its_clock_is_no_longer_checked(tmp_path):
    times = pd.Series(pd.date_range("2026-03-01 23:50", periods=70, freq="min"))
    clock = (100 * times.dt.hour + times.dt.minute).mask(times.index == 30)
    data = pd.DataFrame({"Date": times.dt.normalize(), "Time": clock, "temp": np.sin(np.arange(70) / 9)})
    page = Page(tmp_path).upload(data).do("check_column", name="Time", value=True).do("method", value="hampel")
    assert page.recipe.steps[0].columns == ("temp",)
    np.testing.assert_array_equal(
        series(page.opened.focus).values.times, times.drop(30).dt.as_unit("ms").astype("int64")
    )
    assert "in rows with no time: 1 value" in page.text(Id.REMARKS)


def test_equal_times_are_spaced_in_file_order():
    data = pd.DataFrame({"Date": pd.date_range("2026-03-01", periods=20).repeat(8), "meter": np.arange(160.0)})
    data.loc[[77, 78, 79, 80], "meter"] = 9e4
    np.testing.assert_allclose(repaired(data), np.arange(160), rtol=1e-6)


@pytest.mark.parametrize(
    "others", [{"count": TIMES.dt.hour}, {"time": "morning"}, {"hours_worked": TIMES.dt.hour}, {"Time": HOURS + 0.777}]
)
def test_a_column_that_is_no_clock_is_not_joined(others):
    assert time_of_day_for(table_of(METER[["Date"]].assign(**others)), "Date") is None


@pytest.mark.parametrize(
    ("others", "message"),
    [({"Date": 46_082}, "Time can be joined only to dates"), ({"Time": "noon"}, "Time does not hold times of day")],
)
def test_a_time_of_day_that_cannot_be_used_is_refused(others, message):
    data = METER.assign(Time="13:00").assign(**others)
    with pytest.raises(outlierlab.InputError, match=message):
        outlierlab.clean(data, method="hampel", columns="meter", order_by="Date", time_of_day="Time")


def test_a_series_without_spread_is_named(tmp_path):
    data = pd.DataFrame({"g": ["flat"] * 40 + ["alive"] * 40, "v": [2.5] * 40 + list(np.sin(np.arange(40)))})
    page = Page(tmp_path).upload(data).do("method", value="hampel").do("group_by", value="g")
    assert "v has no spread beside 40 of its values (flat)" in page.text(Id.REMARKS)


def test_the_plot_has_each_row_at_its_own_time(tmp_path):
    page = Page(tmp_path).upload(METER.assign(Time=CLOCKS["seconds"]).to_csv(index=False)).do("method", value="hampel")
    assert series(page.opened.focus).values.times.tolist() == TIMES.astype("datetime64[ms]").astype("int64").tolist()
