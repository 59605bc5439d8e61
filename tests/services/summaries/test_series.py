import numpy as np
import pandas as pd
import pytest

from outlierlab.components.figures.series import series_caption
from outlierlab.components.ids import Id
from outlierlab.services.recipes.analysis import View
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.series import series
from tests.page import Page
from tests.services.detection.seasonal.examples import hourly, monthly, outcome_of, spiked


def test_any_method_has_the_tab_if_the_table_has_a_time(tmp_path):
    page = Page(tmp_path).upload(monthly())
    assert "Over time" in page.text(Id.TABS)
    assert "Over time" not in page.upload(monthly().drop(columns="time")).text(Id.TABS)
    assert "Over time" in page.do("method", value="seasonal").text(Id.TABS)


@pytest.mark.parametrize("method", ["iqr", "iforest", "hampel", "seasonal"])
def test_the_worst_series_comes_first_and_its_flags_are_marked(method):
    shops = [spiked(monthly(seed=n), [50], factor).assign(shop=f"s{n}") for n, factor in enumerate([1, 1, 60, 1])]
    outcome = outcome_of(
        pd.concat(shops, ignore_index=True), method=method, group_by=None if method == "iforest" else "shop"
    )
    shown = series(Focus(outcome, View()))
    assert (shown.group, next(iter(shown.groups))) == ("s2", "s2")
    assert 291 in shown.flagged.rows
    assert np.isfinite(shown.upper).any() == (method != "iforest")
    assert series(Focus(outcome, View(series="s1"))).values.values.tolist() == shops[1]["value"].tolist()


@pytest.mark.parametrize(
    ("start", "stop"), [(0, 300_000), (1234, 250_001), (64, 128_064), (7, 9000), (100, 400), (5, 6)]
)
def test_a_zoom_keeps_the_extremes_of_just_its_rows(start, stop):
    values = np.random.default_rng(0).normal(size=300_000).cumsum()
    values[1000:1500] = np.nan
    outcome = outcome_of(pd.DataFrame({"t": np.arange(len(values)), "value": values}), method="iqr")
    line = series(Focus(outcome, View(period=(start, stop - 1)))).values
    assert len(line.times) <= 1500
    assert start <= line.times[0] <= line.times[-1] < stop
    np.testing.assert_array_equal(line.values, values[line.times.astype(int)])
    assert (np.nanmin(line.values), np.nanmax(line.values)) == (
        np.nanmin(values[start:stop]),
        np.nanmax(values[start:stop]),
    )


def test_events_and_axis_keep_to_the_local_clock():
    outcome = outcome_of(spiked(hourly(tz="Asia/Tokyo"), [200, 201, 202]))
    ((event, period),) = series(Focus(outcome, View())).events
    assert event.when == "9 Jan 2024 08:00 to 10:00"
    zoomed = series(Focus(outcome, View(period=period)))
    assert tuple(zoomed.values.times[[0, -1]]) == period
    assert zoomed.flagged.x[0] == pd.Timestamp("2024-01-09 08:00").value / 1e6


def test_the_groups_that_a_method_chose_leave_with_it(tmp_path):
    page = Page(tmp_path).upload(pd.concat([monthly(seed=n).assign(shop=f"s{n}") for n in range(3)]))
    groups = [page.do("method", value=method).recipe.steps[0].group_by for method in ("seasonal", "auto", "seasonal")]
    assert groups == [("shop",), (), ("shop",)]


def test_the_caption_names_the_events():
    shown = series(Focus(outcome_of(spiked(monthly(), [50])), View()))
    assert series_caption(shown).startswith("value over time. The worst first: Mar 2004 (")


def test_a_zoom_on_another_time_column_is_ignored():
    assert len(series(Focus(outcome_of(monthly()), View(period=(3, 40)))).values.times) == 120
