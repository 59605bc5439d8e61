import numpy as np
import pandas as pd
import pytest


def test_a_model_has_a_draggable_cut_off_a_boundary_and_no_capping(working):
    working.choose("method", "mcd")
    assert working.page.get_attribute("#handling option[value=cap]", "disabled") is not None
    assert "contour" in [trace["type"] for trace in working.plot("scatter")["data"]]
    cutoff = working.plot("scores")["layout"]["shapes"][0]["x0"]
    working.drag(working.pixel(cutoff, "scores"), working.pixel(cutoff / 2, "scores"))
    assert float(working.page.input_value("#threshold")) == pytest.approx(cutoff / 2, rel=0.05)
    assert working.click("Share of rows").type("threshold", 0.1).summary.startswith("Flagged 40 of 400 rows")
    assert working.choose("handling", "trim").tab("Distribution").statistics()["After"]["Count"] == "360"


def test_a_click_explains_a_row_that_is_odd_only_in_combination(analyst, tmp_path):
    random = np.random.default_rng(3)
    height = random.normal(170, 10, 500)
    frame = pd.DataFrame(
        {"height": height, "arm span": height + random.normal(0, 1.5, 500), "age": random.normal(40, 9, 500)}
    )
    frame.loc[99] = [158, 182, 40]
    frame.round(1).to_csv(tmp_path / "people.csv", index=False)
    analyst.upload(tmp_path / "people.csv").choose("method", "mcd").choose("view:x", "height").choose(
        "view:y", "arm span"
    )
    index = analyst.plot("scatter")["data"][-1]["customdata"].index(100)
    box = analyst.page.locator("#plot-scatter .scatterlayer .trace:last-child .point").nth(index).bounding_box()
    analyst.page.mouse.move(box["x"] + 4, box["y"] + 4)
    analyst.page.wait_for_selector("#plot-scatter .hovertext")
    analyst.page.mouse.click(box["x"] + 4, box["y"] + 4)
    card = analyst.page.wait_for_selector("#card:has(h2)").inner_text()
    assert "Why row 100?" in card
    assert "ordinary alone" in card
    assert analyst.page.locator(".driver strong").first.inner_text() in ("height", "arm span")


def test_a_slow_fit_shows_progress_can_be_cancelled_and_never_lands_late(arrive, tmp_path):
    pd.DataFrame(np.random.default_rng(4).normal(size=(150_000, 12))).add_prefix("m").to_parquet(
        tmp_path / "big.parquet"
    )
    analyst = arrive().visit().upload(tmp_path / "big.parquet")
    summary = analyst.summary
    analyst.choose("method", "lof", slow_work=False).page.wait_for_selector("#progress progress")
    assert arrive().visit().example("Restaurant tips").summary
    analyst.click("Cancel")
    assert (analyst.page.input_value("#method"), analyst.summary, analyst.text("#progress")) == ("auto", summary, "")
    analyst.choose("method", "lof", slow_work=False).page.wait_for_selector("#progress progress")
    assert " values in m" in analyst.choose("method", "zscore").summary
    assert analyst.text("#progress") == ""
