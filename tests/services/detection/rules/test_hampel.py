import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rule_quality import hampel_flags
from outlierlab.components.ids import Id
from outlierlab.services.base.errors import InputError
from outlierlab.services.detection.rules import Hampel
from tests.page import Page
from tests.services.detection.rules.cases import ordinary_values, settings


def band(values, starts=(0,), **given):
    return Hampel().band(np.array(values, dtype=float), np.array(starts, dtype=int), settings(Hampel(), **given))[:2]


def by_pandas(values, window):
    rolling = pd.Series(values).rolling(window, center=True, min_periods=1)
    mads = rolling.apply(lambda near: np.median(np.abs(near - np.median(near))), raw=True)
    return np.array([rolling.median(), 1.4826 * mads])


@given(series=st.lists(ordinary_values, min_size=1, max_size=3), window=st.sampled_from([3, 5, 11, 51]))
def test_each_series_matches_pandas(series, window):
    starts = np.cumsum([0, *map(len, series[:-1])])
    expected = np.hstack([by_pandas(values, window) for values in series])
    centre, spread = band(np.concatenate(series), starts, window=window)
    np.testing.assert_allclose(centre, expected[0], atol=1e-9)
    assert (spread >= expected[1] - 1e-9).all()
    untied = np.concatenate([[len(set(values)) == len(values) > 1] * len(values) for values in series])
    np.testing.assert_allclose(spread[untied], expected[1][untied], atol=1e-9)


@given(series=st.lists(ordinary_values, min_size=2, max_size=4))
def test_each_series_gets_the_band_it_would_get_alone(series):
    together = band(np.concatenate(series), np.cumsum([0, *map(len, series[:-1])]), window=5)
    np.testing.assert_array_equal(together, np.hstack([band(values, window=5) for values in series]))


@pytest.mark.parametrize("level", [0, 0.3, 20, -5, 293.15, 1013])
@pytest.mark.parametrize("step", [0.0625, 0.1, 1])
@pytest.mark.parametrize("flickering", [0, 0.01, 0.05, 0.4])
def test_a_steady_sensor_has_its_spikes_flagged_and_its_flicker_spared(level, step, flickering):
    values = level + step * (np.random.default_rng(0).random(600) < flickering)
    values[[50, 51, 400]] = level + np.array([65.0, 65, -60])
    assert np.flatnonzero(hampel_flags(values)).tolist() == [50, 51, 400]


@pytest.mark.parametrize("level", [0, 20, 293.15, 1013.2, 101_325])
@pytest.mark.parametrize("size", [1.3, 10])
def test_spikes_on_a_constant_do_not_depend_on_the_zero_point(level, size):
    values = np.full(500, float(level))
    values[[100, 300]] += [size, -size]
    assert np.flatnonzero(hampel_flags(values)).tolist() == [100, 300]


@pytest.mark.parametrize("level", [0, 230])
@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("length", [1, 4, 5, 10, 15, 16, 200])
def test_one_outage_does_not_hide_the_spikes(level, noise, length):
    values = np.full(1000, float(level))
    values[400 : 400 + length] += np.random.default_rng(0).normal(-230, noise, length).round(1)
    values[[100, 700, 800]] += [230, 670, -207]
    assert hampel_flags(values)[[100, 700, 800]].all()


def test_spikes_are_flagged_among_short_steps():
    values = np.repeat([18.0, 30, 18, 21, 18, 22, 16, 0, 16, 30, 18], [100, 1, 99, 10, 200, 8, 82, 1, 117, 5, 200])
    assert np.flatnonzero(hampel_flags(values)).tolist() == [100, 500]


def test_common_flicker_does_not_hide_spikes_of_several_sizes():
    values = 20 + 0.1 * (np.random.default_rng(0).random(1000) < 0.22)
    values[[100, 500, 900]] = [22, 25, 80]
    assert np.flatnonzero(hampel_flags(values)).tolist() == [100, 500, 900]


def test_many_equal_spikes_on_a_constant_do_not_hide_each_other():
    values = np.where(np.arange(5000) % 25 == 7, 85.0, 20.0)
    np.testing.assert_array_equal(hampel_flags(values), values == 85)


@pytest.mark.parametrize(
    "values",
    [
        np.repeat([0, 1, 0], [200, 1, 200]),
        np.repeat([0, 230, 0, 230, 0], [200, 6, 200, 9, 50]),
        np.repeat([16, 21, 16, 21, 16], [200, 6, 200, 9, 50]),
        np.repeat([100, 0, 100, 0, 100], [2, 200, 200, 1, 50]),
        100 * (np.random.default_rng(0).random(1000) < 0.05),
        np.repeat([20, 85, 5], [100, 100, 5]),
        np.arange(3000) // 40,
    ],
    ids=["one 1", "bursts", "two settings", "a brief state", "pulses", "steps", "stairs"],
)
def test_switches_and_steps_are_no_spikes(values):
    assert not hampel_flags(values.astype(float)).any()


@pytest.mark.parametrize("wet", [0.03, 0.1, 0.25, 0.45, 0.6])
def test_rainy_days_are_spared_and_an_impossible_one_is_not(wet):
    random = np.random.default_rng(0)
    rain = (random.gamma(0.7, 8, 2000) * (random.random(2000) < wet)).round(1)
    rain[900] = 999
    flagged = hampel_flags(rain)
    assert flagged[900]
    assert flagged.sum() - 1 <= 0.01 * np.count_nonzero(rain)


def test_one_long_wet_spell_does_not_turn_showers_into_spikes():
    random = np.random.default_rng(0)
    wet = random.random(8760) < 0.04
    wet[4000:4020] = True
    assert hampel_flags(np.ceil(random.gamma(0.7, 20, 8760)) * wet).sum() <= 0.01 * wet.sum()


@pytest.mark.parametrize("sizes", [[1e6], [1e6, 2e6, 9e5, 1e6, 3e6, 1.5e6], [-40, 50]])
@pytest.mark.parametrize(("rows", "spikes"), [(200, 4), (200, 5), (200, 6), (200, 8), (5000, 150)])
def test_rare_spikes_that_stand_clear_of_zero_are_flagged(rows, spikes, sizes):
    values = np.zeros(rows)
    values[10 :: rows // spikes] = np.resize(sizes, len(values[10 :: rows // spikes]))
    np.testing.assert_array_equal(hampel_flags(values), values != 0)


@pytest.mark.parametrize("share", [0.02, 0.035, 0.1])
def test_sparse_bills_are_no_spikes(share):
    random = np.random.default_rng(0)
    bills = random.lognormal(5, 1, 3000).round(2) * (random.random(3000) < share)
    assert hampel_flags(bills).sum() <= 0.02 * np.count_nonzero(bills)


@pytest.mark.parametrize("level", [0, 20])
@pytest.mark.parametrize("every", [50, 40, 26, 24, 11, 9, 5, 3])
def test_departures_from_a_resting_value_are_flagged_or_counted(tmp_path, level, every):
    values = np.where(np.arange(200) % every == 2, 1e6, level)
    values[2] = 2e6
    page = Page(tmp_path).upload(pd.DataFrame({"v": values})).do("method", value="hampel")
    said, spared = page.text(Id.REMARKS), values[(values != level) & ~hampel_flags(values)]
    if len(spared):
        assert f"{len(spared)} departures from it, reaching {spared.max():,.0f}. To flag such values" in said
    else:
        assert "departure" not in said


@pytest.mark.parametrize(
    ("method", "words"),
    [("hampel", "20 departures from it, reaching 500 (g b)."), ("auto", "20 other values, reaching 500.")],
)
def test_what_is_spared_in_a_group_is_counted(tmp_path, method, words):
    clusters = np.random.default_rng(0).normal(100, 5, 200) * np.repeat([1, 100], 100)
    bills = np.kron(np.arange(25, 501, 25), np.arange(10) == 5)
    data = pd.DataFrame({"g": np.repeat(["a", "b"], 200), "v": [*clusters, *bills]})
    said = Page(tmp_path).upload(data).do("method", value=method).do("group_by", value="g").text(Id.REMARKS)
    assert words in said
    assert ("separate clusters" in said) == (method == "auto")


def test_a_constant_series_has_nothing_to_judge_by():
    assert not band([20] * 50)[1].any()


def test_the_steady_sensor_has_three_spikes(shared_data):
    values = pd.read_csv(shared_data / "reported" / "steady_sensor.csv")["temp"].to_numpy(float)
    assert sorted(values[hampel_flags(values)]) == [-40, 85, 85]


def test_a_long_series_has_no_seams():
    values = np.random.default_rng(0).normal(size=300_000)
    windows = np.lib.stride_tricks.sliding_window_view(values, 7)
    medians = np.median(windows, axis=1)
    mads = np.median(np.abs(windows - medians[:, None]), axis=1)
    np.testing.assert_array_equal(np.array(band(values, window=7))[:, 3:-3], [medians, 1.4826 * mads])


def test_no_values_give_an_empty_band():
    assert [len(part) for part in band([], starts=[])] == [0, 0]


def test_defaults_spare_clean_noise():
    assert hampel_flags(np.random.default_rng(0).normal(size=50_000)).mean() <= 0.005


def test_finds_a_spike_that_lies_within_the_range_of_a_trend():
    values = np.linspace(0, 100, 2000) + np.sin(np.arange(2000))
    values[700] += 20
    assert np.flatnonzero(hampel_flags(values)).tolist() == [700]


def test_matches_pandas_on_taxi_rides(shared_data):
    rides = pd.read_csv(shared_data / "real" / "nab_nyc_taxi.csv")["value"]
    np.testing.assert_allclose(band(rides), by_pandas(rides, 31))


def test_an_even_window_is_refused_with_the_way_out():
    with pytest.raises(InputError, match="use 9 or 11"):
        Hampel().check(settings(Hampel(), window=10))
