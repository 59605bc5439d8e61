"""What is said of a series must be true of it, and a cap must read like its column."""

import numpy as np
import pandas as pd
import pytest

import outlierlab
from outlierlab.components.figures.look import Look
from outlierlab.components.figures.series import series_figure
from outlierlab.services.detection.seasonal import flags
from outlierlab.services.detection.seasonal.last_digit import drawn_in
from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.recipes.analysis import View
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.remarks import remarks
from outlierlab.services.summaries.sentences import summary
from outlierlab.services.summaries.series import series
from outlierlab.services.tables.calendar import DAY
from tests.services.detection.seasonal.examples import flagged, hourly, monthly, outcome_of, said, spiked
from tests.services.detection.seasonal.test_recipes import applied


def daily(days):
    noise = np.random.default_rng(0).normal(size=days)
    return pd.DataFrame({"time": pd.date_range("2012-07-21", periods=days), "value": 50 + noise})


def test_a_dip_that_recurs_and_returns_is_no_new_level():
    frame = daily(1500)
    dip = (frame["time"] + pd.Timedelta(days=9)).dt.day_of_year <= 13
    assert "level shifts" not in said(frame.assign(value=frame["value"] - 20 * dip))


def test_a_level_that_lasts_a_month_is_told_with_its_end():
    frame = daily(400)
    frame.loc[200:229, "value"] += 20
    assert all(day in said(frame) for day in ("(6 Feb 2013)", "(8 Mar 2013)"))


@pytest.mark.parametrize(("days", "cycles"), [(730, "a yearly"), (40, "a monthly or a yearly")])
def test_a_cycle_that_could_not_be_looked_for_is_not_denied(days, cycles):
    assert f"has too short a span to look for {cycles} cycle, and no other cycle." in said(daily(days))
    assert "too short" not in said(daily(days), cycle="none")


@pytest.mark.parametrize(
    ("later", "told"), [("AB", "shop A and B, so they are"), ("aB", "shop B, so that series is"), ("ab", None)]
)
def test_series_with_no_saved_past_are_named(later, told):
    def shops(names, rows):
        return pd.concat([monthly(seed=n)[rows].assign(shop=name) for n, name in enumerate(names)], ignore_index=True)

    text = applied(shops("ab", slice(96)), shops(later, slice(96, None)))
    assert f"No earlier values of value match {told} judged without a past." in text if told else "match" not in text


@pytest.mark.parametrize("decimals", [1, 2, 4])
def test_a_cap_keeps_the_decimals_and_no_value_changes_sides(decimals, monkeypatch):
    frame = spiked(spiked(hourly(), [300]), [900], 0.4).round({"value": decimals})
    capped = outlierlab.clean(frame, method="seasonal", columns="value", handling="cap")["value"]
    assert np.flatnonzero(capped != frame["value"]).tolist() == [300, 900]
    assert capped.equals(capped.round(decimals))
    found = flagged(frame, threshold=1)
    monkeypatch.setattr(flags, "column_decimals", lambda column: None)
    assert flagged(frame, threshold=1) == found


def test_an_edge_is_rounded_inwards_but_not_past_the_expected_value():
    lower = np.array([29.718152059728844, 0.07, np.nextafter(0.07, 1), -1.239, -np.inf, 49.991])
    assert drawn_in(lower, np.full(6, 49.995), 2).tolist() == [29.72, 0.07, 0.08, -1.23, -np.inf, 49.991]


def test_one_later_row_is_drawn_and_told():
    frame = monthly().drop(columns="truth")
    focus = Focus(pipeline.apply(outcome_of(frame[:119]).fitted("old.csv"), table_of(frame[119:])), View())
    assert summary(focus) == "Found no outliers in the one value in value."
    figure = series_figure(series(focus), Look())
    band, values, *_ = figure["data"]
    assert np.ptp(figure["layout"]["xaxis"]["range"]) == 6 * DAY
    assert np.nanmax(band["x"]) > np.nanmin(band["x"])
    assert values["mode"] == "lines+markers"


def test_one_test_row_takes_the_singular():
    outcome = outcome_of(spiked(monthly(), [110]), handling="cap", test_size=0.2, split_by_time="time")
    text = " ".join(remark.text for remark in remarks(Focus(outcome, View()), None))
    assert "1 of the 24 test rows holds outliers, and has them capped too." in text
