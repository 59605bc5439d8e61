import numpy as np
import pandas as pd
import pytest

from outlierlab.services.frames.conversion import table_of
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.tables.finding_time import find_time, series_columns
from outlierlab.services.tables.timeline import Time

MONTHS, QUARTERS, WEEKS, HOURS = (pd.date_range("2019-01-01", periods=60, freq=f) for f in ("MS", "QS", "W-MON", "7h"))
SPELLINGS = [
    (MONTHS, {"born": MONTHS[np.random.default_rng(0).permutation(60)], "when": MONTHS}),
    (MONTHS, {"Year": MONTHS.year, "Month": MONTHS.month}),
    (MONTHS, {"month": MONTHS.strftime("%B"), "year": MONTHS.year}),
    (MONTHS, {"Year Built": MONTHS.year - 30, "Mo Sold": MONTHS.month, "Yr Sold": MONTHS.year}),
    *((MONTHS, {"p": MONTHS.strftime(form)}) for form in ("%Y-%m", "%b %Y", "%Y %b", "%YM%m", "%m/%Y", "%b-%y")),
    (MONTHS, {"period": MONTHS.year * 100 + MONTHS.month}),
    (WEEKS, {"date": WEEKS.strftime("%Y%m%d").astype(int)}),
    (WEEKS, {"year": WEEKS.isocalendar().year.to_numpy(int), "week": WEEKS.isocalendar().week.to_numpy(int)}),
    *((HOURS, {"timestamp": HOURS.as_unit(unit).astype("int64")}) for unit in ("s", "ms")),
    (QUARTERS, {"year": QUARTERS.year, "quarter": QUARTERS.quarter}),
    (QUARTERS, {"year": QUARTERS.year, "qtr": [f"Q{q}" for q in QUARTERS.quarter]}),
    (QUARTERS, {"p": [f"{t.year} Q{t.quarter}" for t in QUARTERS]}),
    (WEEKS, {"p": WEEKS.strftime("%G-W%V")}),
    (HOURS, {"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour}),
    (HOURS, {"Date": HOURS.normalize(), "Time": HOURS.strftime("%H:%M")}),
]


@pytest.mark.parametrize(("times", "columns"), SPELLINGS)
def test_the_time_is_found_however_it_is_spelled(times, columns):
    table = table_of(pd.DataFrame(columns).assign(value=1.5))
    assert find_time(table).values(table).tolist() == times.as_unit("ms").astype("int64").tolist()


@pytest.mark.parametrize(("times", "unit"), [(1949 + np.arange(60) / 12, "year"), (np.arange(60) / 7, "number")])
def test_a_number_can_be_the_time(times, unit):
    table = table_of(pd.DataFrame({"time": times.round(3), "value": 1.5}))
    assert (find_time(table), find_time(table).unit(table)) == (Time("time"), unit)


@pytest.mark.parametrize("name", ["time", "Year Built", "month", "price"])
def test_a_measurement_is_not_the_time(name):
    assert find_time(table_of(pd.DataFrame({name: np.random.default_rng(0).integers(1900, 2000, 60)}))) == Time()


def test_a_month_and_a_day_without_a_year_count_the_days():
    days = pd.date_range("2019-05-01", periods=90)
    table = table_of(pd.DataFrame({"Month": days.month, "Day": days.day, "value": 1.5}))
    assert find_time(table).values(table).tolist() == days.day_of_year.tolist()


def test_days_without_a_year_are_not_taken_for_years():
    assert find_time(table_of(pd.DataFrame({"p": pd.date_range("2019-07-01", periods=60).strftime("%b-%d")}))) == Time()


def test_hampel_finds_the_time_too():
    table = table_of(pd.DataFrame({"year": MONTHS.year, "month": MONTHS.month, "value": 1.5}))
    assert Time.of(recipe_from_options(table, method="hampel").steps[0].params) == Time("year", "month")


def test_the_columns_that_tell_series_apart_are_found():
    index = pd.MultiIndex.from_product([MONTHS, ["a", "b"], ["x", "y", "z"]], names=["when", "shop", "item"])
    sales = index.to_frame(index=False).assign(note=np.random.default_rng(0).choice(["u", "v"], 360))
    assert series_columns(table_of(sales), Time("when")) == ("shop", "item")
    assert series_columns(table_of(sales[sales["shop"] == "a"]), Time("when")) == ("item",)
    assert series_columns(table_of(sales[::6]), Time("when")) == ()
    assert series_columns(table_of(sales.drop(columns="item")), Time("when")) == ()
