"""What is flagged in series of known shape."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from benchmarks.series import CLEAN, simulated
from outlierlab import InputError
from outlierlab.services.detection.events import Events
from outlierlab.services.detection.seasonal import fitting
from tests.services.detection.seasonal.examples import demand, flagged, flags_of, hourly, monthly, said, spiked

EVERY = slice(None)


def plain(values):
    return pd.DataFrame({"value": np.asarray(values, dtype=float)})


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows)


@pytest.mark.parametrize(
    ("series", "cycles"), [(hourly(), "a daily and a weekly cycle"), (monthly(), "a yearly cycle")]
)
@pytest.mark.parametrize("factor", [0.6, 1.6])
def test_spikes_and_dips_are_found_at_both_ends_too_and_expected_is_the_truth(series, cycles, factor):
    rows = [0, 30, 31, 77, len(series) - 1]
    flags = flags_of(spiked(series, rows, factor))
    assert np.flatnonzero(flags.rows()).tolist() == rows
    np.testing.assert_allclose(flags.expected("value", EVERY), series["truth"], rtol=0.07)
    assert f"has {cycles}." in said(series)


def test_the_reason_names_the_band_and_the_occasion():
    series = hourly()
    series.loc[200, "value"] = 32
    reason = flags_of(series).reasons("value", np.array([200])).texts[0].as_py()
    assert reason.startswith("value is 32; about 19")
    assert reason.endswith("is expected for a Tuesday at 08:00 (9 Jan 2024 08:00)")


AWKWARD = {
    "gaps": lambda f: f.drop(range(300, 420)).drop(range(500, 1300, 7)),
    "half the rows": lambda f: f[(noise(len(f)) > 0) | (f.index == 701)],
    "blanks": lambda f: f.assign(value=f["value"].mask(f.index % 5 == 0)),
    "unsorted": lambda f: f.sample(frac=1, random_state=0),
    "repeated times": lambda f: pd.concat([f, f[100:160]]),
    "early and late": lambda f: f.assign(time=f["time"] + pd.to_timedelta((60 * noise(len(f))).round(), "s")),
    "business days": lambda f: f[f["time"].dt.day_of_week < 5],
    "opening hours": lambda f: f[f["time"].dt.hour.between(4, 19)],
    "negative": lambda f: f.assign(value=f["value"] - 150),
    "large level": lambda f: f.assign(value=f["value"] + 1e9),
    "tiny": lambda f: f.assign(value=f["value"] * 1e-12),
    "level shift": lambda f: f.assign(value=f["value"] * np.where(f.index > 900, 1.8, 1)),
}


@pytest.mark.parametrize("change", AWKWARD)
def test_one_spike_is_found_in_an_awkward_series(change):
    series = AWKWARD[change](spiked(hourly(), [701], 2))
    found = series.index[flagged(series)].tolist()
    assert 701 in found
    assert len(found) <= 2


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Chicago"])
@pytest.mark.parametrize("start", ["2024-02-12", "2024-10-01"])
@pytest.mark.parametrize("stamp", [lambda t: t, lambda t: t.dt.tz_convert("UTC"), lambda t: t.dt.tz_localize(None)])
def test_a_clock_change_is_no_outlier(zone, start, stamp):
    series = spiked(hourly(10, start, tz=zone), [900])
    assert flagged(series.assign(time=stamp(series["time"]))) == [900]


def test_times_with_no_step_at_all():
    seconds = np.sort(np.random.default_rng(0).uniform(0, 40 * 86_400, 2000))
    series = pd.DataFrame({"time": pd.to_datetime(seconds.round(), unit="s"), "value": 50 + noise(2000)})
    series["value"] += 10 * np.sin(seconds * 2 * np.pi / 86_400)
    assert flagged(spiked(series, [1000])) == [1000]
    assert "a daily cycle" in said(series)


def test_an_unusual_day_is_one_event_judged_against_the_usual_course():
    series, day = hourly(), list(range(696, 726))
    flags = flags_of(spiked(series, day, 0.5))
    assert np.flatnonzero(flags.rows()).tolist() == day
    np.testing.assert_allclose(flags.expected("value", np.array(day)), series["truth"][day], rtol=0.05)
    (event,) = Events.of(flags, "value", np.array(day)).worst(5)
    assert event.when == "30 Jan 2024 00:00 to 31 Jan 2024 05:00"
    assert event.extent == "30 values averaging 73.1, expected 143"


def weather(seed=0):
    """Hourly, in whole degrees, so that readings often repeat."""
    hours = np.arange(4000)
    values = 55 + 5 * np.sin(hours * np.pi / 12) + lfilter([1], [1, -0.98], noise(4000, seed))
    return pd.DataFrame({"time": pd.date_range("2024-01-01", periods=4000, freq="h"), "value": values.round()})


@pytest.mark.parametrize("hours", [18, 24, 30, 72])
@pytest.mark.parametrize("start", [500, 1711, 2900])
def test_an_outage_at_zero_is_flagged_whole_even_beside_a_longer_one(start, hours):
    series, outage = weather(), range(start, start + hours)
    series.loc[[*outage, *range(3400, 3550)], "value"] = 0
    assert set(outage) <= set(flagged(series))


def test_an_outage_across_a_night_of_zeros_is_one_event_and_outranks_a_spike():
    series = hourly().assign(value=lambda f: f["value"].round() * f["time"].dt.hour.between(6, 21))
    series.loc[24 * 30 + 14 : 24 * 31 + 12, "value"] = 0
    flags = flags_of(spiked(series, [204], 3))
    outage, spike = Events.of(flags, "value", np.flatnonzero(flags.rows())).worst(5)
    assert (outage.when, spike.when) == ("31 Jan 2024 14:00 to 1 Feb 2024 12:00", "9 Jan 2024 12:00")


def test_years_of_epidemics_are_no_stretch_beside_a_few_zeros():
    assert len(flagged(plain([2, 3, 0, 0, 4, 99, 10, 44, 39, 18, 21, 23, 112, 5, 2, 0, 1, *[0] * 20]))) <= 2


def test_a_trend_that_bends_at_an_end_is_left_alone():
    years = np.arange(37)
    assert flagged(plain(3e6 + 1e4 * years - 2e5 * np.exp(-years / 3.5))) == []


def test_nothing_is_expected_beyond_the_top_of_a_scale():
    series = weather().assign(value=lambda f: np.minimum(f["value"] / 5.5, 10))
    assert flags_of(series).expected("value", EVERY).max() == 10


def test_a_column_that_jumps_by_nature_gets_a_caution():
    assert "is unsuited" in said(plain((25 * noise(12_000)).cumsum() % 360))
    assert "is unsuited" not in said(weather())


def test_a_new_level_is_told():
    series = plain(50 + noise(300).clip(-2, 2) / 100 + 25 * (np.arange(300) >= 150))
    assert said(series).endswith("Its level shifts from 50 to 75 (row 151); a new level is not flagged.")
    days = demand(pd.date_range("2023-01-01", periods=500))
    assert "(9 May 2024); a new level" in said(spiked(days, range(494, 500), 0.5))
    assert "to 0 (5 May 2024)" in said(spiked(days, range(490, 500), 0))
    assert flagged(spiked(days, range(490, 500), 0)) == []


def test_a_cycle_that_was_asked_for_says_what_it_needs():
    assert "A yearly cycle needs three whole cycles" in said(hourly(), cycle="yearly")


@pytest.mark.parametrize("size", [5, 20, 1000])
def test_a_lasting_shift_is_not_flagged(size):
    assert flagged(plain(noise(300) + size * (np.arange(300) >= 150))) == []


def test_codes_and_infinities_are_flagged_and_teach_nothing():
    series, coded = hourly(), [*range(400, 640), 900]
    series.loc[coded, "value"], series.loc[1000, "value"], series.loc[1001, "value"] = -999, np.inf, np.nan
    flags = flags_of(series)
    assert np.flatnonzero(flags.rows()).tolist() == [*coded, 1000]
    np.testing.assert_allclose(flags.expected("value", np.array(coded)), series["truth"][coded], rtol=0.1)


def test_a_departure_too_small_to_matter_is_not_flagged():
    series = hourly().assign(value=lambda f: f["truth"])
    assert flagged(spiked(series, [500], 1.02)) == []
    assert flagged(spiked(series, [500], 1.2)) == [500]


def test_light_at_night_is_flagged_and_the_band_stops_at_zero():
    (series,) = simulated("dark nights", 1000, 1)
    series.loc[24 * 20 + 18, "value"] = 300
    flags = flags_of(series)
    assert np.flatnonzero(flags.rows()).tolist() == [24 * 20 + 18]
    assert flags.fences("value", EVERY)[0].min() == 0


@pytest.mark.parametrize("shape", ["intermittent", "rare counts", "counts"])
def test_a_huge_count_is_found_among_small_ones(shape):
    (series,) = simulated(shape, 400, 1)
    series.loc[200, "value"] = 150
    assert flagged(series) == [200]


@pytest.mark.parametrize("level", [0, 20, -3.5])
def test_a_constant_series_has_only_its_spike(level):
    assert flagged(plain([level] * 60)) == []
    assert "no cycle" in said(monthly().assign(value=level + 0.1))
    assert flagged(plain([level] * 30 + [85] + [level] * 30)) == [30]


def test_a_holiday_that_comes_every_year_is_expected():
    days = pd.date_range("2010-01-01", "2019-12-31")
    closed = ((days.month == 12) & (days.day == 25)) | (
        (days.month == 11) & (days.day_of_week == 3) & (days.day > 21) & (days.day < 29)
    )
    series = pd.DataFrame({"time": days, "value": (100 + noise(len(days)).clip(-3, 3)) * np.where(closed, 0.5, 1)})
    assert flagged(spiked(series, [500], 0.5)) == [500]


@pytest.mark.parametrize("period", [2, 7, 17, 60])
def test_a_period_is_found_in_file_order(period):
    series = plain(20 + 5 * np.random.default_rng(1).normal(size=period)[np.arange(600) % period] + noise(600) / 4)
    assert said(series) == f"In file order, value has a cycle of {period} steps."


def test_two_periods_are_found_in_file_order():
    series = spiked(hourly(), [200]).drop(columns="time")
    assert "a cycle of 24 and 168 steps" in said(series)
    assert flags_of(series).explain(np.array([200]), "value")[0].endswith("at this point of its cycle.")


def test_days_stamped_at_londons_midnight_keep_their_weekday():
    days = demand(pd.date_range("2023-01-01", periods=500, tz="Europe/London"))
    assert flagged(days.assign(time=days["time"].dt.tz_convert("UTC"))) == []


def test_rows_that_share_their_times_are_reported():
    assert "About 3 rows share each time" in said(pd.concat([monthly(seed=n) for n in range(3)]))


def test_the_end_of_the_month_is_expected():
    days = pd.date_range("2023-01-01", periods=600)
    series = pd.DataFrame({"time": days, "value": 100 + 80 * days.is_month_end + 3 * noise(600).clip(-3, 3)})
    assert flagged(spiked(series, [45], 1.8)) == [45]
    assert "has a monthly cycle." in said(series)


def test_a_rota_is_found_beside_the_calendar():
    days = pd.date_range("2023-01-01", periods=600)
    values = 100 + 40 * (np.arange(600) % 10 == 0) - 15 * (days.day_of_week > 4) + noise(600).clip(-3, 3)
    assert "a weekly cycle, and one of 10 days" in said(pd.DataFrame({"time": days, "value": values}))


@pytest.mark.parametrize(("rows", "wanted"), [(4, [96, 97, 98, 99]), (9, [])])
def test_a_jump_at_the_end_is_flagged_until_it_lasts(rows, wanted):
    assert flagged(plain(noise(100) + 20 * (np.arange(100) >= 100 - rows))) == wanted


def test_the_user_can_state_the_cycle():
    series = spiked(monthly(), [40], 1.25)
    assert "no cycle" in said(series, cycle="none")
    assert flagged(series.drop(columns="time"), period=12) == [40]
    with pytest.raises(InputError, match="A daily cycle needs dates"):
        flagged(series.drop(columns="time"), cycle="daily")


@pytest.mark.parametrize("every", [12, 25])
def test_many_spikes_on_one_side_do_not_hide_each_other(every):
    rows = sorted(np.random.default_rng(0).choice(1344, 1344 // every, replace=False).tolist())
    found = flagged(spiked(hourly(), rows, 1.4))
    assert len(set(found) ^ set(rows)) <= len(rows) / 10


def test_a_short_series_is_not_judged_and_says_so():
    assert flagged(plain([1, 2, 900, 1, 2])) == []
    assert said(plain([1, 2, 900, 1, 2])) == "Not judged, in a series of fewer than 8: 5 values of value."
    assert flagged(plain([1.1, 2, 1.4, 900, 1, 2.2, 1.7, 1.2, 1.9, 1.5])) == [3]


@pytest.mark.parametrize("apart", [0, 50])
def test_each_group_is_judged_as_it_would_be_alone(monkeypatch, apart):
    monkeypatch.setattr(fitting, "_FITTED_APART", apart)
    parts = [spiked(monthly(60 + 12 * n, n), [20 + n]).assign(shop=f"shop {n}") for n in range(4)]
    parts.append(demand(pd.date_range("2000-01-01", periods=500, freq="h")).assign(shop="web"))
    together = flags_of(pd.concat(parts, ignore_index=True), group_by="shop").fences("value", EVERY)
    alone = np.hstack([flags_of(part).fences("value", EVERY) for part in parts])
    np.testing.assert_allclose(together, alone, rtol=1e-5)


def test_a_long_series_is_fitted_in_pieces_without_seams(monkeypatch):
    monkeypatch.setattr(fitting, "_BATCH", 1000)
    rows = list(range(50, 80_000, 997))
    found = flagged(spiked(hourly(480), rows))
    assert set(rows) <= set(found)
    assert len(found) <= len(rows) + 1  # by chance, among 80,000


@pytest.mark.parametrize("shape", CLEAN)
def test_clean_series_are_left_alone(shape):
    frames = [frame.assign(series=str(n)) for n, frame in enumerate(simulated(shape, 300, 20))]
    assert len(flagged(pd.concat(frames, ignore_index=True), group_by="series")) <= 6


@settings(max_examples=60)
@given(st.lists(st.floats() | st.sampled_from([0.0, 1.0, -999.0]), min_size=1, max_size=60), st.floats(0.01, 10))
def test_any_values_get_a_band_that_holds_the_expected_value_and_widens(values, threshold):
    flags = flags_of(plain(values), threshold=threshold)
    (lower, upper), wider = (flags.band("value", EVERY, t) for t in (threshold, 2 * threshold))
    expected, found = flags.expected("value", EVERY), flags.rows()
    assert not np.any((expected < lower) | (expected > upper))
    assert np.all((wider[0] <= lower) & (upper <= wider[1]))
    assert found[np.isinf(values)].all()
    assert not found[np.isnan(values)].any()
    assert list(flags.advice("value")) is not None


def test_the_steady_sensor_has_three_spikes(shared_data):
    sensor = pd.read_csv(shared_data / "reported" / "steady_sensor.csv", parse_dates=["time"])
    assert sorted(sensor["temp"][flagged(sensor, columns="temp")]) == [-40, 85, 85]


def test_all_five_taxi_events_are_found(shared_data):
    rides = pd.read_csv(shared_data / "real" / "nab_nyc_taxi.csv", parse_dates=["timestamp"])
    windows = json.loads((shared_data / "real" / "nab_labels.json").read_text())["nab_nyc_taxi.csv"]["windows"]
    events, found = np.array([rides["timestamp"].between(*span) for span in windows]), flags_of(rides).rows()
    assert (events & found).any(axis=1).all()
    assert found[~events.any(axis=0)].mean() <= 0.01
