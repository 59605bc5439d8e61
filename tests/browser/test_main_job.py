"""Upload, detect, handle, and see before and after."""

import re

import numpy as np
import pandas as pd
import pytest
from plotly.data import gapminder


def fences(analyst):
    return {shape["name"]: shape["x0"] for shape in analyst.plot()["layout"]["shapes"]}


def whole_path(analyst, original, name):
    assert analyst.summary
    analyst.only(name).choose("method", "iqr").choose("handling", "cap").type("threshold", 2)
    q1, q3 = original[name].quantile([0.25, 0.75])
    expected = original[name].clip(q1 - 2 * (q3 - q1), q3 + 2 * (q3 - q1))
    assert analyst.summary.startswith(f"Capped {(expected - original[name]).abs().gt(0).sum():,} of")
    assert float(analyst.statistics()["After"]["Mean"].replace(",", "")) == pytest.approx(expected.mean(), rel=1e-3)
    bars = {trace["name"]: sum(trace["y"]) for trace in analyst.plot()["data"] if trace["type"] == "bar"}
    assert bars == {"Before": expected.count(), "After": expected.count()}
    np.testing.assert_allclose(pd.read_csv(analyst.download())[name], expected)
    analyst.choose("handling", "trim")
    assert len(pd.read_csv(analyst.download())) == len(original) - (expected - original[name]).abs().gt(0).sum()


def test_the_whole_path_on_an_example(analyst):
    whole_path(analyst.example("Gapminder"), gapminder(), "gdpPercap")


@pytest.mark.parametrize(("file", "name"), [("titanic.csv", "fare"), ("real/diamonds.csv", "price")])
def test_the_whole_path_on_a_real_file(analyst, shared_data, file, name):
    whole_path(analyst.upload(shared_data / file), pd.read_csv(shared_data / file), name)


def test_an_upload_opens_on_the_column_that_matters_and_fits_a_laptop(working):
    assert working.summary.startswith("Flagged 3 of 400 values in price")
    assert list(working.statistics()) == ["All values", "Without flagged"]
    assert "100 times too large" in working.text("#remarks")
    for selector in ("#handling", "#threshold", ".before-after", "#plot-distribution"):
        box = working.page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= 768


def test_slider_box_preset_and_fence_all_set_the_threshold(working, sales):
    working.column("units").choose("method", "iqr")
    q1, q3 = sales["units"].quantile([0.25, 0.75])
    working.type("threshold-slider", 1)
    assert (working.page.input_value("#threshold"), fences(working)["upper"]) == ("1", q3 + (q3 - q1))
    working.type("threshold", 0.77)
    assert fences(working)["upper"] == pytest.approx(q3 + 0.77 * (q3 - q1))
    working.drag(working.pixel(fences(working)["upper"]), working.pixel(q3 + 1.25 * (q3 - q1)))
    assert float(working.page.input_value("#threshold")) == pytest.approx(1.25, abs=0.02)
    assert working.click("Fewer").page.input_value("#threshold") == "3"


def test_a_fence_follows_the_pointer_before_it_is_let_go(working):
    x, y = working.column("units").choose("method", "iqr").pixel(fences(working)["upper"])
    working.page.mouse.move(x, y)
    working.page.mouse.down()
    working.page.mouse.move(x - 120, y, steps=3)
    lines = working.page.locator("#plot-distribution .layer-above .shapelayer path").all()
    assert min(abs(line.bounding_box()["x"] - (x - 120)) for line in lines) < 8


def test_a_burst_of_changes_keeps_one_request_in_flight_and_ends_on_the_last(working):
    working.choose("method", "iqr")
    sent = []
    working.page.on("request", lambda request: sent.append(request))
    working.page.eval_on_selector(
        "#threshold-slider",
        """slider => { for (let tenths = 10; tenths <= 50; tenths++) {
             Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(slider, tenths / 10);
             slider.dispatchEvent(new Event("input", {bubbles: true})); } }""",
    )
    working.settle()
    assert sum("_dash-update" in request.url for request in sent) <= 2
    assert working.visit(working.page.url).page.input_value("#threshold") == "5"


def test_zoom_rebins_and_survives_a_threshold_change_and_a_reload(working):
    working.choose("method", "iqr")
    wide = working.plot()["data"][0]["width"][1]
    working.drag(working.pixel(90), working.pixel(110))
    zoomed = working.plot()["layout"]["xaxis"]["range"]
    assert working.plot()["data"][0]["width"][1] < wide
    assert 85 < zoomed[0] < zoomed[1] < 115
    summary = working.type("threshold", 0.5).summary
    assert working.visit(working.page.url).summary == summary
    assert working.plot()["layout"]["xaxis"]["range"] == zoomed
    assert working.click("Reset zoom").plot()["layout"]["xaxis"]["range"] != zoomed


def test_far_values_are_counted_in_the_margin_until_the_full_range_is_asked_for(working):
    assert working.plot()["data"][0]["y"][-1] == 3
    assert working.switch("Full range").plot()["data"][0]["y"][-1] == 0
    assert "log scale" in working.switch("Log scale").text("#plot-distribution")


def test_flagged_rows_come_worst_first_and_sort_on_the_server(working, sales):
    def first_row(expected):
        working.page.wait_for_selector(f".ag-row[row-index='0'] [col-id='row']:text-is('{expected}')")
        return working.page.locator(".ag-row[row-index='0'] [col-id='old']").inner_text()

    working.tab("Rows")
    assert first_row(sales["price"].idxmax() + 1) == f"{sales['price'].max():,.12g}"
    working.page.click(".ag-header-cell[col-id='row']")
    assert first_row(11)
    working.choose("method", "quantile")
    working.page.wait_for_selector(".ag-paging-row-summary-panel:not(:has-text('of 3'))")
    assert first_row(sales.index[~sales["price"].between(*sales["price"].quantile([0.05, 0.95]))][0] + 1)


def test_eighty_columns_are_a_paged_grid_of_boxes_that_leads_to_each(analyst, tmp_path):
    pd.DataFrame(np.random.default_rng(1).normal(size=(200, 80))).add_prefix("m").to_csv(
        tmp_path / "wide.csv", index=False
    )
    analyst.upload(tmp_path / "wide.csv").tab("All columns")
    first = analyst.page.get_attribute("#panel .picture", "aria-label")
    second = analyst.click("Next").page.get_attribute("#panel .picture", "aria-label")
    assert first != second and "Page 2 of 7" in analyst.text("#panel")
    box = analyst.page.locator("#plot-columns .nsewdrag").first.bounding_box()
    analyst.click_plot(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert re.search(r" in (m\d+)", analyst.summary)[1] in re.findall(r"m\d+", second)
    assert analyst.page.is_visible("#plot-distribution")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (bytes(range(256)) * 40, "neither text nor"), (b"a,b\nx,y\nz,w\n", "No column holds numbers")],
)
def test_a_bad_file_is_explained_and_the_last_view_stays(working, tmp_path, content, cause):
    summary = working.summary
    (tmp_path / "bad.csv").write_bytes(content)
    working.upload(tmp_path / "bad.csv")
    assert cause in working.page.get_by_role("alert").inner_text()
    assert working.summary == summary


def test_bad_settings_are_explained_and_the_last_view_stays(working):
    summary = working.summary
    assert ("half typed" in working.type("threshold", "").alert, working.summary) == (True, summary)
    summary = working.choose("method", "range").type("threshold", 80).summary
    assert working.type("second-threshold", 2).alert == "Lower bound 80 is above upper bound 2 for price."
    assert working.summary == summary
    assert working.type("threshold", 1).alert == ""
    assert "above 2 " in working.summary


def test_the_theme_reaches_the_plots_and_is_remembered(working):
    light = working.plot()["layout"]["paper_bgcolor"]
    working.click("Switch between light and dark theme").visit(working.page.url)
    assert working.page.get_attribute("html", "data-bs-theme") == "dark"
    assert working.plot()["layout"]["paper_bgcolor"] != light


def test_a_users_text_stays_text(analyst, tmp_path):
    name, label = "<b>x</b> %{y} <a href='//e.test'>.", "<img src=x onerror=alert(1)>"
    pd.DataFrame({name: [*range(40), 999], "g": [label, "b"] * 20 + ["b"]}).to_csv(tmp_path / "<i>.csv", index=False)
    analyst.upload(tmp_path / "<i>.csv")
    assert name in analyst.summary
    assert name in analyst.page.text_content("#plot-distribution .xtitle")
    analyst.unfold("More options").choose("group-by:0", "g")
    for tab in ("Groups", "All columns", "Rows", "Compare", "Impact"):
        assert analyst.tab(tab).page.locator("#app :is(a, b, i, img[src=x])").count() == 0
    assert label in analyst.text("#panel")
