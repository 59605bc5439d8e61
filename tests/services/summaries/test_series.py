import numpy as np
import pandas as pd
import pytest

from outlierlab.components.figures.look import Look
from outlierlab.components.figures.series import series_caption, series_figure
from outlierlab.components.ids import Id
from outlierlab.services.engine import pipeline
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.analysis import View
from outlierlab.services.recipes.options import recipe_from_options
from outlierlab.services.recipes.recipe import Decision
from outlierlab.services.summaries.compare import alternatives
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.remarks import remarks
from outlierlab.services.summaries.rows import headings
from outlierlab.services.summaries.sentences import summary
from outlierlab.services.summaries.series import series
from outlierlab.services.tables.files import open_table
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


def remarked(outcome):
    return " ".join(remark.text for remark in remarks(Focus(outcome, View()), None))


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Kolkata"])
def test_times_with_offsets_keep_to_the_files_clock(tmp_path, zone):
    spiked(hourly(14, tz=zone), [200]).drop(columns="truth").to_csv(tmp_path / "in.csv", index=False)
    table = open_table(tmp_path / "in.csv", ReadOptions())
    ((event, _),) = series(Focus(pipeline.fit(recipe_from_options(table, method="seasonal"), table), View())).events
    assert event.when == "9 Jan 2024 08:00"


def test_utc_and_quarters_are_named():
    assert series(Focus(outcome_of(spiked(hourly(tz="UTC"), [200])), View())).events[0].event.when.endswith("08:00 UTC")
    assert series(Focus(outcome_of(spiked(monthly(240)[::3], [35], 3)), View())).events[0].event.when == "2008 Q4"


def test_the_remark_and_the_plot_agree_on_the_worst_event_after_a_decision():
    shops = [spiked(hourly(), [200], 4).assign(shop="a"), spiked(hourly(), range(696, 726), 0.5).assign(shop="b")]
    outcome = outcome_of(pd.concat(shops, ignore_index=True))
    kept = outcome.recipe.but(decisions=[Decision(row=2050, verdict="keep")], decided_on=outcome.source.fingerprint)
    outcome = pipeline.fit(kept, outcome.source)
    shown = series(Focus(outcome, View()))
    event = shown.events[0].event
    assert (shown.group, len(event.rows), shown.kept.rows.tolist()) == ("b", 29, [2050])
    assert f"The worst event is {event.when} in b: {event.extent}." in remarked(outcome)


def test_every_event_can_be_reached():
    outcome = outcome_of(spiked(hourly(), range(100, 1300, 170)))
    pages = [series(Focus(outcome, View(events=first))).events for first in (0, 3, 6)]
    assert sorted(event.rows[0] for page in pages for event, _ in page) == list(range(100, 1300, 170))


def test_the_headline_says_when_nothing_could_be_judged():
    states = pd.concat([monthly(7, n).assign(state=f"s{n}") for n in range(48)])
    assert summary(Focus(outcome_of(states), View())) == "None of the 336 values in value could be judged."


def test_test_rows_are_said_to_inform_each_other():
    assert "test rows inform each other" in remarked(outcome_of(monthly(), test_size=0.3))


def test_rows_begin_with_their_time_and_compare_lists_the_methods_along_time():
    focus = Focus(outcome_of(spiked(monthly(), [50])), View())
    assert [heading.text for heading in headings(focus).values()][:2] == ["Row", "time"]
    assert {"seasonal", "hampel"} <= {result.rule.name for result in alternatives(focus).rules}


def test_no_line_crosses_a_gap():
    drawn = series_figure(series(Focus(outcome_of(hourly().drop(range(300, 600))), View())), Look())
    traces = {trace["name"]: trace for trace in drawn["data"]}
    assert [np.isnan(traces[name]["y"]).sum() for name in ("Values", "Expected", "Accepted band")] == [1, 1, 2]
