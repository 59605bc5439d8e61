import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rule_quality import hampel_flags
from outlierlab.services.base.errors import InputError
from outlierlab.services.detection.rules import Hampel
from tests.services.detection.rules.cases import ordinary_values, settings


def band(values, starts=(0,), **given):
    return Hampel().band(np.array(values, dtype=float), np.array(starts, dtype=int), settings(Hampel(), **given))


def by_pandas(values, window):
    rolling = pd.Series(values).rolling(window, center=True, min_periods=1)
    mads = rolling.apply(lambda near: np.median(np.abs(near - np.median(near))), raw=True)
    return np.array([rolling.median(), 1.4826 * mads])


@given(series=st.lists(ordinary_values, min_size=1, max_size=3), window=st.sampled_from([3, 5, 11, 51]))
def test_each_series_matches_pandas(series, window):
    starts = np.cumsum([0, *map(len, series[:-1])])
    expected = np.hstack([by_pandas(values, window) for values in series])
    np.testing.assert_allclose(band(np.concatenate(series), starts, window=window), expected, atol=1e-9)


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
