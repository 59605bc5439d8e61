"""Every mark of a figure stands at its true place, or says that it does not."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from outlierlab.components.figures.column_grid import columns_per_page, grid_figure
from outlierlab.components.figures.compare import fences_figure, sensitivity_figure
from outlierlab.components.figures.distribution import distribution_figure
from outlierlab.components.figures.groups import groups_figure
from outlierlab.components.figures.look import Look
from outlierlab.components.figures.scores import scatter_figure
from outlierlab.components.impact import impact_table, traits_note
from outlierlab.components.panels.compare import compare_panel
from outlierlab.components.panels.distribution import distribution_panel
from outlierlab.components.panels.methods import scores_panel
from outlierlab.components.panels.over_time import time_panel
from outlierlab.components.serialising import to_json
from outlierlab.components.statistics import statistics_rows
from outlierlab.services.recipes.analysis import View
from outlierlab.services.summaries.boxes import before_after
from outlierlab.services.summaries.by_group import grouped
from outlierlab.services.summaries.column_boxes import column_cards, page_count
from outlierlab.services.summaries.compare import alternatives
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.impact import impact
from outlierlab.services.summaries.scatter import scatter, score_histogram
from outlierlab.services.summaries.series import series
from tests.services.engine.test_pipeline import decided, run
from tests.strategies import frame, step

RANDOM = np.random.default_rng(0)
BELL = pd.DataFrame({"a": RANDOM.normal(50, 5, 400), "b": RANDOM.normal(size=400), "group": list("xy") * 200})
WILD = BELL.assign(a=[1e6, *BELL["a"][1:]])
LOOK = Look()


def focus(data, *steps, view=None, **others):
    return Focus(run(data, *steps, **others), view or View(column="a"))


def traces(figure, **wanted):
    drawn = json.loads(to_json(figure))["data"]
    return [trace for trace in drawn if wanted.items() <= trace.items()]


def markers(figure):
    """The symbol for each hover text."""
    return {
        text: symbol
        for trace in traces(figure)
        if isinstance(trace.get("marker", {}).get("symbol"), list)
        for text, symbol in zip(trace["hovertext"], trace["marker"]["symbol"], strict=True)
    }


def test_a_mean_beyond_the_axis_is_a_triangle_and_its_sd_line_runs_off():
    found = focus(WILD, step("iqr", "cap"))
    mean = f"Before: mean {WILD['a'].mean():,.0f}, SD {WILD['a'].std():,.0f}"
    figure = distribution_figure(before_after(found), LOOK)
    assert markers(figure)[mean] == markers(grid_figure(column_cards(found, 12), found.sides, LOOK))[mean]
    assert markers(figure)[mean] == "triangle-right"
    (start, end, _), (left, right) = traces(figure, mode="lines")[0]["x"], figure["layout"]["xaxis"]["range"]
    assert start < left < right < end


def test_a_box_runs_off_a_zoomed_axis():
    figure = distribution_figure(before_after(focus(BELL, step("iqr"), view=View(column="a", zoom=(49, 60)))), LOOK)
    box = traces(figure, type="box")[0]
    assert box["q1"][0] < figure["layout"]["xaxis"]["range"][0]
    assert box["q3"] == pytest.approx([BELL["a"].quantile(0.75)])


def test_groups_print_their_fences_and_mark_those_beyond_the_axis():
    data = pd.DataFrame({"a": [*range(101), *range(0, 5000, 1000)], "group": ["x"] * 101 + ["y"] * 5})
    figure = groups_figure(grouped(focus(data, step("iqr", columns=("a",), group_by=("group",)))), LOOK)
    first, second = (heading["text"] for heading in figure["layout"]["annotations"])
    assert "-50 to 150" in first
    assert "-2,000 to 6,000" in second
    assert markers(figure)["fence -2,000"] == "triangle-left-open"


def test_a_scatter_point_beyond_an_axis_is_a_triangle_and_the_density_takes_clicks():
    figure = scatter_figure(
        scatter(focus(WILD.assign(b=[0, -1e4, *BELL["b"][2:]]), step("mcd"), view=View(x="a"))), 3, LOOK
    )
    assert markers(figure)["1,000,000; 0"] == "triangle-right"
    assert "triangle-down" in markers(figure).values()
    assert traces(figure, type="heatmap")[0]["hoverinfo"] != "skip"


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("view", [{}, {"log": True}, {"zoom": (0.5, 1.5)}])
@pytest.mark.parametrize("column", "ab")
def test_no_after_bar_reaches_beyond_the_fence_it_was_capped_at(seed, view, column):
    capping = step("quantile", "cap") if seed % 2 else step("iqr", "cap")
    compared = before_after(focus(frame(seed), capping, view=View(column=column, **view)))
    figure = distribution_figure(compared, LOOK)
    (after,) = traces(figure, type="bar", name="After")
    x, half = np.array(after["x"]), np.array(after["width"]) / 2
    fences = {shape["name"]: shape["x0"] for shape in figure["layout"]["shapes"]}
    assert sum(after["y"]) == compared.after.box.statistics.count
    if fences.get("lower", -np.inf) < fences.get("upper", np.inf):
        slack = 1e-6 * half.min()
        assert fences.get("lower", -np.inf) - slack <= (x - half).min()
        assert (x + half).max() <= fences.get("upper", np.inf) + slack


def test_a_kept_value_in_the_bin_of_the_pile_is_drawn_outside_the_fence():
    data = pd.DataFrame({"a": [*np.linspace(0, 100, 50), 101.5, 103, 104]})
    capping = step("range", "cap", columns=("a",), params={"lower": None, "upper": 101})
    figure = distribution_figure(before_after(focus(data, capping, **decided(data, keep=[51]))), LOOK)
    (after,) = traces(figure, type="bar", name="After")
    assert after["y"][-2:] == [3, 1]
    assert after["x"][-2] < 101 < after["x"][-1]
    assert after["hovertext"][-2] == "from 100 to 101"


def test_compare_holds_plain_values_and_gives_no_overall_fences_for_groups():
    found = alternatives(focus(BELL, step("iqr", group_by=("group",))))
    names = [trace["customdata"][0] for trace in traces(fences_figure(found, LOOK)) if "customdata" in trace]
    assert names == [result.rule.name for result in found.rules]
    assert traces(sensitivity_figure(found.curve, found.axis.notation, LOOK))[0]["customdata"][0] == {"threshold": 0.5}
    assert to_json(compare_panel(found, LOOK)).count(b'"per group"') == len(found.rules)


@pytest.mark.parametrize(("look", "pages"), [(LOOK, 3), (Look(presenting=True), 5), (Look(phone=True), 8)])
def test_the_grid_pages_through_all_columns_in_few_traces(look, pages):
    data, seen = pd.DataFrame(RANDOM.normal(size=(99, 30))).add_prefix("<m>"), []
    for page in range(pages):
        found = focus(data, step("iqr", "cap", columns=tuple(data)), view=View(page=page))
        figure = grid_figure(column_cards(found, columns_per_page(look)), found.sides, look)
        assert page_count(found, columns_per_page(look)) == pages
        assert len(go.Figure(figure).data) <= 12
        assert not any("<m>" in text for trace in traces(figure, mode="text") for text in trace["text"])
        seen += {name for trace in traces(figure) for name in trace.get("customdata", ())}
    assert sorted(seen) == sorted(data)


def test_the_grid_counts_a_cell_once_however_many_steps_flag_it():
    found = focus(WILD, step("zscore", columns=("a",)), step("zscore", columns=("a",)), view=View(whole=True))
    assert [card.flagged for card in column_cards(found, 12)] == [1]


def test_on_a_touch_screen_nothing_is_dragged():
    look, model = Look(touch=True), focus(BELL, step("mcd"))
    panels = [
        distribution_panel(before_after(focus(BELL, step("iqr"))), look, draggable=True, open_handles=False),
        scores_panel(score_histogram(model), scatter(model), ["a", "b"], False, look, draggable=True),
        time_panel(series(focus(BELL, step("hampel"))), None, look),
    ]
    sent = to_json(panels).decode()
    assert sent.lower().count("drag") == sent.count('"dragmode":false') == 4
    assert '"shapePosition":true' not in sent
    assert '"fixedrange":false' not in sent


def test_values_are_written_in_their_column_s_notation():
    data = pd.DataFrame({"latitude": RANDOM.normal(51.51, 0.001, 200).round(5), "year": np.arange(200) + 1820})
    checking = step("iqr", columns=tuple(data))
    figure = distribution_figure(before_after(focus(data, checking, view=View(column="latitude"))), LOOK)
    assert len({shape["label"]["text"] for shape in figure["layout"]["shapes"]}) == 2
    years = focus(data, checking, view=View(column="year"))
    assert "2000" in distribution_figure(before_after(years), LOOK)["layout"]["xaxis"]["ticktext"]
    assert "1820" in statistics_rows(before_after(years))[1][0]
    assert "1920" in impact_table(impact(years))[1][0]


@pytest.mark.parametrize("code", [-200, 0])
def test_rows_of_codes_are_not_called_real(code):
    data = BELL.assign(a=BELL["a"].mask(BELL.index < 30, code), b=BELL["b"].mask(BELL.index < 30, -200))
    found = impact(focus(data, step("auto", columns=("a",))))
    assert found.shared.traits
    assert f"{code} in a (30 rows) may be a code" in traits_note(found)
    assert "real" not in traits_note(found)
