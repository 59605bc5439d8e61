"""axe-core on every screen, the keyboard, and small screens."""

import pytest
from axe_playwright_python.sync_playwright import Axe


def screens(analyst, file):
    yield "start"
    analyst.upload(file).unfold("More options").unfold("Training and test rows").choose("split", "random")
    for method, tabs in (("iqr", ("Distribution", "All columns", "Rows", "Compare", "Impact")), ("mcd", ("Scores",))):
        analyst.choose("method", method)
        for tab in tabs:
            analyst.tab(tab)
            yield tab
    analyst.click("+ Add step").choose("method", "hampel").choose("group-by:0", "region").tab("Over time")
    yield "Over time"
    analyst.tab("Rows").page.click(".ag-row[row-index='0'] [col-id='row']:not(:empty)")
    analyst.settle().tab("Groups").type("threshold", "")
    yield "Groups, a selected row and a message"
    analyst.click("Dismiss")
    for dialog in ("Export", "Share", "How this file was read"):
        analyst.page.get_by_role("button", name=dialog).click()
        analyst.settle()
        yield dialog
        analyst.close_dialog()
    analyst.choose("method", "more")
    yield "All methods"
    analyst.close_dialog().click("Present")
    yield "Present"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(arrive, sales_file, theme):
    analyst, found = arrive(color_scheme=theme, bypass_csp=True).visit(), []
    for screen in screens(analyst, sales_file):
        analyst.page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
        violations = Axe().run(analyst.page).response["violations"]
        serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
        found += [(screen, violation["id"], violation["nodes"][0]["html"][:120]) for violation in serious]
    assert not found


def test_nothing_overflows_a_phone(arrive, sales_file):
    analyst = arrive(viewport={"width": 390, "height": 800}).visit()
    too_wide = "[document.documentElement, document.querySelector('main')].some((e) => e.scrollWidth > 390)"
    assert not [screen for screen in screens(analyst, sales_file) if analyst.page.evaluate(too_wide)]


def test_the_main_job_needs_no_mouse(working):
    keyboard = working.page.keyboard

    def reach(selector):
        for _ in range(80):
            keyboard.press("Tab")
            if working.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return working.page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        return False

    assert reach("#method")
    keyboard.press("ArrowDown")
    working.settle()
    assert reach("#threshold-slider")
    keyboard.press("ArrowRight")
    assert working.settle().page.input_value("#threshold") == "1.6"
    assert reach("[role=tab]")
    keyboard.press("ArrowRight")
    keyboard.press("Enter")
    assert working.settle().page.locator("#plot-time").count() == 1
    assert reach("header .btn-primary")
    keyboard.press("Enter")
    working.settle()
    assert reach("#dialog .btn-primary")
    with working.page.expect_download():
        keyboard.press("Enter")
    keyboard.press("Escape")
    assert working.settle().page.locator("#dialog").count() == 0
