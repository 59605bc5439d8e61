"""The page is made of Dash's own parts, and keeps its promises when requests are slow, cross or fail."""

import sys

import numpy as np
import pandas as pd
import pytest

from tests.browser.driving import ROOT, Server


def requests_of(analyst):
    sent = []
    analyst.page.on("request", lambda request: "_dash-update" in request.url and sent.append(request))
    return sent


def slowed(analyst, milliseconds=250):
    line = analyst.page.context.new_cdp_session(analyst.page)
    line.send("Network.enable")
    speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
    line.send("Network.emulateNetworkConditions", {"offline": False, "latency": milliseconds, **speeds})
    return analyst


@pytest.fixture
def outage(working):
    """Cuts the line, or restores it. Chromium logs each failed request."""
    yield lambda out=True: working.page.context.set_offline(out) or working
    working.complaints.clear()


def test_an_ordinary_callback_fires_and_a_tab_takes_one_file(arrive, sales_file, tmp_path):
    with Server(tmp_path / "data", (sys.executable, str(ROOT / "tests/browser/extended.py"), "{port}")) as server:
        analyst = arrive(server.url).visit().upload(sales_file).choose("method", "iqr")
        assert analyst.text("#echo") == "1.5 by iqr"
        assert analyst.type("threshold", 2.5).text("#echo") == "2.5 by iqr"
        assert "price on a log scale" in analyst.tab("Mine").click("Flip").text("#panel")


@pytest.mark.parametrize("tab", ["Distribution", "All columns", "Compare"])
def test_a_threshold_change_is_one_round_trip(working, tab):
    sent = requests_of(working.choose("method", "iqr").tab(tab))
    working.type("threshold", 0.5).page.wait_for_timeout(500)
    assert len(sent) == 1


def test_on_a_slow_line_edits_that_follow_closely_all_hold(working):
    page = slowed(working.choose("method", "iqr").unfold("More options")).page
    page.fill("#threshold", "2")
    page.select_option("#handling", "cap")
    page.locator("#note").press_sequentially("in pence", delay=60)
    working.button("Check units", "checkbox").click()
    working.click("+ Add step").page.wait_for_timeout(600)
    first, _ = working.settle().page.evaluate("OutlierLab.drawn.analysis.recipe.steps")
    assert [first[part] for part in ("handling", "note", "columns")] == ["cap", "in pence", ["price"]]
    assert first["params"]["threshold"] == 2


def test_a_threshold_that_is_typed_and_taken_back_at_once_is_not_what_a_reload_shows(working):
    page = slowed(working.choose("method", "iqr")).page
    with page.expect_request("**/_dash-update-component*"):
        page.fill("#threshold", "4")
    assert slowed(working.type("threshold", 1.5), 0).visit(page.url).page.input_value("#threshold") == "1.5"


def test_a_note_is_one_change_and_stays_with_its_analysis(working, sales_file):
    working.unfold("More options").page.locator("#note").press_sequentially("pence", delay=150)
    assert working.settle().click("Undo").page.input_value("#note") == ""
    assert working.type("note", "again").upload(sales_file).page.input_value("#note") == ""


@pytest.mark.parametrize("pause", [50, 250, 400])
def test_on_a_slow_line_every_key_lands_where_the_last_click_led(working, pause):
    working.choose("method", "iqr").unfold("More options").type("note", "Alpha").click("+ Add step").type(
        "note", "Beta"
    )
    page = slowed(working, 400).page
    working.control("show-step:0").click()
    page.wait_for_timeout(pause)
    page.press("#note", "End")
    page.keyboard.type(" agreed", delay=90)
    working.settle().page.select_option("#method", "zscore")
    page.wait_for_timeout(pause)
    page.click("#threshold", click_count=3)
    page.keyboard.type("1.75", delay=150)
    first, second = working.settle().page.evaluate("OutlierLab.drawn.analysis.recipe.steps")
    assert (first["note"], second["note"]) == ("Alpha agreed", "Beta")
    assert (first["method"], first["params"]["threshold"], page.input_value("#threshold")) == ("zscore", 1.75, "1.75")


def test_a_reason_that_is_typed_and_kept_before_its_row_has_opened_is_whole(working):
    page = working.tab("Rows").page
    page.click(".ag-row [col-id='row']:text-is('11')")
    slowed(working.settle(), 1500).page.click(".ag-row [col-id='row']:text-is('21')")
    page.wait_for_timeout(200)
    page.locator("#reason").press_sequentially("market crash")
    decisions = working.click("Keep").page.evaluate("OutlierLab.drawn.analysis.recipe.decisions")
    assert decisions == [{"row": 21, "verdict": "keep", "reason": "market crash"}]


def test_a_note_and_a_page_of_rows_outlast_an_outage(working, outage):
    page = working.unfold("More options").tab("Rows").switch("All rows").page
    page.wait_for_selector(".ag-paging-row-summary-panel:has-text('of 400')")
    outage().page.get_by_label("Next Page").click()
    page.locator("#note").press_sequentially("kept")
    page.keyboard.press("Tab")
    page.wait_for_selector("#alert:has-text('Trying again')")
    assert outage(False).settle().page.evaluate("OutlierLab.drawn.analysis.recipe.steps[0].note") == "kept"
    assert page.wait_for_selector(".ag-row[row-index] [col-id='row']:not(:empty)") and working.alert == ""


def test_a_decimal_comma_is_a_decimal_point(working):
    working.page.locator("#threshold").select_text()
    working.page.keyboard.type("2,5", delay=100)
    assert working.settle().page.evaluate("OutlierLab.drawn.analysis.recipe.steps[0].params.threshold") == 2.5


def test_a_message_about_a_plot_stays_and_each_point_shows_its_own_reason(analyst, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 2)), columns=["a", "b"]).round(3)
    table.to_csv(tmp_path / "cloud.csv", index=False)
    analyst.upload(tmp_path / "cloud.csv").choose("method", "mcd")
    box = analyst.page.locator("#plot-scatter .nsewdrag").bounding_box()

    def at(across, down):
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    first = analyst.click_plot(*at(0.3, 0.5)).type("reason", "AAA").text("#card h2")
    assert analyst.click_plot(*at(0.1, 0.4)).text("#card h2") != first
    assert analyst.page.input_value("#reason") == ""
    analyst.click("Clear the selection").drag(at(0.1, 0.1), at(0.9, 0.9)).page.wait_for_timeout(800)
    assert "more than the limit" in analyst.alert


def test_focus_open_sections_and_half_typed_text_survive_a_redraw(working):
    working.choose("method", "hampel").unfold("More options").control("parameter:window").fill("1")
    working.page.evaluate("OutlierLab.set('threshold', {value: 2})")
    assert working.settle().page.evaluate("document.activeElement.value") == "1"
    assert working.page.is_visible("#note") and working.page.input_value("#threshold-slider") == "2"


def test_a_refused_entry_leaves_what_was_in_force(working):
    window = working.choose("method", "hampel").unfold("More options").control("parameter:window")
    before = window.input_value(), working.summary
    window.fill("")
    window.press_sequentially("50", delay=300)
    window.press("Enter")
    assert "must be odd" in working.settle().alert and (window.input_value(), working.summary) == before
    summary = working.choose("method", "range").type("second-threshold", 130).summary
    working.page.locator("#threshold").press_sequentially("500", delay=300)
    assert "500" in working.settle().alert and working.summary == summary
    working.page.keyboard.press("Tab")
    assert working.settle().page.input_value("#threshold") == ""


def test_offline_the_controls_show_what_is_in_force_and_undo_loses_nothing(working, outage):
    flagged = working.choose("method", "iqr").summary
    capped = working.choose("handling", "cap").summary
    for change in (lambda a: a.type("threshold", 4), lambda a: a.choose("handling", "trim"), lambda a: a.click("Undo")):
        change(outage()).page.wait_for_selector("#alert:has-text('was not made')")
        shown = working.settle().page.input_value("#threshold"), working.page.input_value("#handling"), working.summary
        assert shown == ("1.5", "cap", capped)
    assert outage(False).click("Undo").summary == flagged
    assert working.click("Redo").summary == capped


def test_a_signed_out_user_is_told_so(arrive, tmp_path):
    with Server(tmp_path / "data", password="open") as server:
        analyst = arrive(server.url)
        analyst.page.goto(server.url)
        analyst.page.fill("[type=password]", "open")
        analyst.page.keyboard.press("Enter")
        analyst.example("Restaurant tips").page.context.clear_cookies(name="outlierlab_session")
        assert analyst.type("threshold", 2).page.wait_for_selector("#alert:has-text('signed out')")
        analyst.complaints.clear()


def test_a_download_from_a_revoked_link_says_why(working, arrive):
    viewer = arrive().visit(working.share()).click("Export")
    working.click("Share").page.get_by_role("button", name="Revoke").click()
    working.settle()
    assert "not available" in viewer.click("Download result as CSV").page.get_by_role("alert").inner_text()


def test_opening_share_makes_no_link(working):
    assert "There are none" in working.click("Share").text("#dialog")
    assert working.click("Create link").page.get_by_role("button", name="Revoke").count() == 1


def test_a_double_click_acts_once(analyst):
    analyst.page.get_by_role("button", name="Restaurant tips").dblclick(delay=60)
    analyst.settle().button("+ Add step").dblclick(delay=60)
    assert len(analyst.settle().page.evaluate("OutlierLab.drawn.analysis.recipe.steps")) == 2
    analyst.click("OutlierLab").click("Delete tips.csv").button("Delete for good").dblclick(delay=60)
    assert analyst.settle().alert == "" and "tips.csv" not in analyst.text("#start")


def test_rows_can_be_filtered_and_any_row_opened_whole_with_its_reason(working, sales):
    page = working.tab("Rows").switch("All rows").page
    page.wait_for_selector(".ag-paging-row-summary-panel:has-text('of 400')")
    page.click(".ag-header-cell[col-id='c1'] .ag-header-cell-filter-button")
    page.get_by_label("Filter Value").fill("north")
    page.wait_for_selector(f".ag-paging-row-summary-panel:has-text('of {(sales['region'] == 'north').sum()}')")
    page.keyboard.press("Escape")
    row = sales.index[sales["region"] == "north"][0]
    cell = f".ag-row [col-id='row']:text-is('{row + 1}')"
    page.click(cell)
    assert f"price: {sales['price'][row]}" in working.settle().text("#card")
    working.type("reason", "seen it").type("threshold", 2.2).page.wait_for_timeout(400)
    assert page.input_value("#reason") == "seen it"
    working.click("Mark as outlier").page.wait_for_selector(".ag-row [col-id='decision']:has-text('seen it')")
    assert f"of {(sales['region'] == 'north').sum()}" in working.text(".ag-paging-row-summary-panel")
    page.click(cell)
    assert working.settle().page.input_value("#reason") == "seen it"
    assert "seen it twice" in working.type("reason", "seen it twice").download("ledger").read_text()
    assert pd.read_csv(working.download())["is_outlier"][row]


def test_all_steps_together_has_no_controls_of_a_single_step(working):
    working.click("+ Add step").click("All steps together")
    assert not any(working.page.is_visible(control) for control in ("#method", "#threshold", "#handling"))
    assert "Compare" not in working.text("#tabs")
