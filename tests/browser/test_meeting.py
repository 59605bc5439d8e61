"""Links, presenting, row decisions and the report."""

import hashlib
import re

import pandas as pd
import pytest

from tests.browser.driving import Server


def assert_not_available(tab, url):
    assert tab.page.goto(url).status == 404
    assert "not available" in tab.text("main").lower()
    tab.complaints.clear()  # Chromium logs the 404


def test_a_link_opens_identically_after_a_restart_and_the_original_stays(arrive, sales_file, tmp_path):
    with Server(tmp_path / "data") as server:
        owner = (
            arrive(server.url).visit().upload(sales_file).column("units").choose("method", "iqr").type("threshold", 1)
        )
        owner.drag(owner.pixel(40), owner.pixel(62))
        seen, link = (owner.summary, owner.plot()["layout"]["xaxis"]["range"]), owner.share()
        server.stop()
        server.start()
        viewer = arrive(server.url).visit(link)
        assert (viewer.summary, viewer.plot()["layout"]["xaxis"]["range"]) == seen
        assert viewer.type("threshold", 3).summary != seen[0]
        assert not viewer.click("Share").button("Delete this data…").count()
        assert owner.visit(owner.page.url).summary == arrive(server.url).visit(link).summary == seen[0]


def test_a_revoked_or_mistyped_link_is_not_available(working, arrive):
    link = working.share()
    viewer = arrive().visit(link)
    assert_not_available(arrive(), link[:-1] + ("a" if link[-1] != "a" else "b"))
    assert "Only this computer can open" in working.click("Share").text("#dialog")
    working.click(re.compile("^Revoke"))
    assert "not available" in viewer.type("threshold", 2).alert
    assert viewer.page.locator("#summary").is_hidden()
    assert_not_available(viewer, link)


def test_the_address_bar_gives_nothing_away_and_each_browser_lists_its_own_work(working, arrive):
    stranger = arrive().visit(working.page.url)
    assert "not available" in stranger.alert
    assert "sales.csv" not in stranger.text("#app")
    working.click("OutlierLab").click("sales.csv")
    assert working.summary.startswith("Flagged 3 of 400")


def test_two_tabs_never_overwrite_each_other(working, arrive):
    other = arrive(beside=working).visit(working.page.url)
    other.choose("handling", "trim")
    working.choose("handling", "missing")
    assert other.visit(other.page.url).summary.startswith("Removed")
    assert working.visit(working.page.url).summary.startswith("Blanked")
    assert working.click("OutlierLab").button("sales.csv").count() == 2


def test_deleting_removes_the_data_and_its_links(working, arrive, server):
    link, upload = working.share(), working.page.evaluate("OutlierLab.drawn.analysis.upload")
    working.click("Share").click("Delete this data…").click("Delete for good")
    assert "sales.csv" not in working.text("#app")
    assert not list(server.data_dir.rglob(f"*{upload}*"))
    assert_not_available(arrive(), link)


def test_present_walks_the_steps_and_keeps_the_threshold_at_hand(working):
    working.unfold("More options").type("note", "Typed in pence").click("+ Add step").choose("method", "iqr")
    size = working.plot()["layout"]["font"]["size"]
    assert "Typed in pence" in working.click("Present").text("#slide")
    assert (working.page.is_visible("#method"), working.page.is_visible("#threshold")) == (False, True)
    assert working.plot()["layout"]["font"]["size"] > size
    for heading in ("Step 2 of 2", "All steps together"):
        working.page.keyboard.press("ArrowRight")
        assert heading in working.settle().text("#slide")
    working.page.keyboard.press("Escape")
    assert working.settle().page.is_visible("#steps")


def test_a_row_decision_overrides_the_steps_reaches_the_ledger_and_can_be_undone(working, sales):
    working.choose("handling", "trim").tab("Rows").page.click(".ag-row [col-id='row']:text-is('21')")
    working.page.fill("#reason", "A real bulk order")
    working.click("Keep").type("threshold", 3.2)
    assert sales["price"][20] in pd.read_csv(working.download())["price"].tolist()
    assert "A real bulk order" in pd.read_csv(working.download("ledger")).set_index("row").loc[21, "reason"]
    assert working.click("Undo").click("Undo").summary.startswith("Removed 3 of 400")


@pytest.mark.parametrize(("kind", "start"), [("PNG", b"\x89PNG"), ("SVG", b"<svg")])
def test_a_plot_can_be_saved(working, kind, start):
    with working.page.expect_download() as saved:
        working.button(f"Save the plot as {kind}").click()
    assert saved.value.path().read_bytes().startswith(start)


def test_the_report_opens_offline_and_equals_the_download(working, arrive, sales_file):
    working.unfold("More options").type("note", "</script><b>pence</b>").click("+ Add step").choose("method", "mcd")
    result, report = pd.read_csv(working.choose("handling", "trim").download()), working.download("report", "HTML")
    reader = arrive(offline=True)
    reader.page.goto(report.as_uri())
    reader.complaints.remove(report.as_uri())
    assert reader.page.locator(".plot").count() == reader.page.locator(".plot:has(.main-svg)").count() >= 3
    text = reader.text("main")
    assert all(part in text for part in (hashlib.sha256(sales_file.read_bytes()).hexdigest(), "</script><b>pence</b>"))
    cells = reader.page.locator("#result tr:has-text('price') td").all_inner_texts()
    after = [float(cell.split("→")[-1].replace(",", "")) for cell in cells]
    assert after == pytest.approx(result["price"].agg(["count", "sum", "mean", "median", "std"]).tolist(), rel=1e-3)
    assert f"The result has {len(result)} rows." in reader.text("#methods")
