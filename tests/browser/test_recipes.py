import numpy as np
import pandas as pd
import pytest

import outlierlab


def test_the_titanic_example(analyst, shared_data, tmp_path):
    table = pd.read_csv(shared_data / "titanic.csv")[["age", "fare", "survived"]].dropna()
    table.to_csv(tmp_path / "titanic.csv", index=False)
    analyst.upload(tmp_path / "titanic.csv").unfold("Training and test rows").choose("split", "random").column("fare")
    assert "82 of 731 training values in fare above 79.8" in analyst.choose("method", "iqr").summary
    assert "45 of 731 training values in fare above 122.8" in analyst.click("Fewer").summary
    assert "29 of 731 training values in fare above 210.6" in analyst.choose("method", "zscore").summary
    assert (
        "72 of 731 training values in age below 6 or above 55.5"
        in analyst.choose("method", "quantile").column("age").summary
    )
    analyst.choose("method", "iforest").click("Share of rows").type("threshold", 0.1).choose("handling", "trim")
    assert pd.read_csv(analyst.download())["split"].value_counts().to_dict() == {"train": 658, "test": 314}
    assert "Test rows are kept" in analyst.click("Test").summary
    analyst.tab("Impact").choose("check-target", "survived").click("Compare")
    assert analyst.page.locator(".verdicts tbody tr").count() == 2


def test_steps_are_added_moved_switched_off_removed_and_undone(working, sales):
    working.choose("handling", "trim").click("+ Add step").choose("method", "quantile").choose("handling", "cap")
    assert " of 397 values in price" in working.summary
    assert "2 steps removed 3 of 400 rows" in working.click("All steps together").summary
    working.page.get_by_role("button", name="Step 2:").click()
    assert " of 400 values in price" in working.settle().click("Move step earlier").summary
    assert "switched off" in working.switch("Step 1 on").summary
    working.click("Remove step")
    assert working.summary.startswith("Removed 3 of 400")
    for _ in range(3):
        working.page.keyboard.press("Control+z")
    working.page.wait_for_selector("#summary:has-text('of 397 values')")
    working.settle().visit(working.page.url).page.keyboard.press("Control+Shift+z")
    assert working.page.wait_for_selector("#summary:has-text('of 400 values')")


def test_groups_have_their_own_fences_and_rates(working, sales):
    working.choose("method", "iqr").unfold("More options").choose("group-by:0", "region")
    labels = [heading["text"] for heading in working.plot("groups")["layout"]["annotations"]]
    for label, (region, prices) in zip(labels, sales.groupby("region")["price"], strict=True):
        q1, q3 = prices.quantile([0.25, 0.75])
        flagged = (~prices.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))).sum()
        assert f"{region}</b>" in label and f">{flagged} of {len(prices)} flagged" in label


def test_a_rolling_rule_gets_a_time_plot_that_zooms(working):
    working.choose("method", "hampel").choose("handling", "impute")
    assert {11, 21, 31} <= set(working.plot("time")["data"][-2]["customdata"])
    start, end = (working.pixel(pd.Timestamp(day).timestamp() * 1000, "time") for day in ("2026-01-15", "2026-03-01"))
    assert 11 not in working.drag(start, end).plot("time")["data"][-2]["customdata"]
    assert pd.read_csv(working.download())["price"].max() < 200


def test_next_months_file_gets_the_frozen_fences_until_a_refit(working, sales, tmp_path):
    working.choose("method", "iqr").choose("handling", "cap")
    recipe = working.download("recipe", "JSON")
    later = sales.assign(price=sales["price"] + 30)
    later.to_csv(tmp_path / "later.csv", index=False)
    later.drop(columns="units").to_csv(tmp_path / "lacking.csv", index=False)
    assert "'units'" in working.click("Export").upload(tmp_path / "lacking.csv", "Apply to a new file…").alert
    working.upload(tmp_path / "later.csv", "Apply to a new file…")
    assert "frozen as it was learned from sales.csv" in working.text("#remarks")
    assert working.page.is_disabled("#threshold")
    frozen = outlierlab.load_recipe(recipe).apply(later)["price"]
    np.testing.assert_allclose(pd.read_csv(working.download())["price"], frozen)
    working.click("Refit on this file")
    assert pd.read_csv(working.download())["price"].max() == pytest.approx(frozen.max() + 30)
    assert "frozen" in working.upload(recipe).text("#remarks")


def test_a_second_file_gives_the_test_rows(working, sales, tmp_path):
    sales[:25].drop(columns="units").to_csv(tmp_path / "test.csv", index=False)
    working.unfold("Training and test rows").upload(tmp_path / "test.csv", "Use a second file as test rows…")
    assert "2 of the 25 test rows hold outliers" in working.text("#remarks")
    assert pd.read_csv(working.download())["split"].tolist() == ["train"] * 400 + ["test"] * 25


def test_a_choice_is_adopted_from_compare_and_its_impact_shown(working):
    working.tab("Compare").click("Use Quantile").click("Use Trim")
    assert (working.page.input_value("#method"), working.page.input_value("#handling")) == ("quantile", "trim")
    assert "A large change" in working.summary
    impact = working.tab("Impact").text("#panel")
    assert all(part in impact for part in ("north", "400 → ", "price and units"))


def test_the_air_quality_code_becomes_blanks_in_one_click(analyst, shared_data):
    analyst.upload(shared_data / "real/air_quality_uci.csv").click("Treat -200 as blank in 13 columns")
    result = pd.read_csv(analyst.download(), sep=";", decimal=",")
    assert not (result == -200).any().any()
    assert result["NMHC(GT)"].count() == 914


def test_the_faults_in_diamonds_come_up_unasked(analyst, shared_data):
    analyst.upload(shared_data / "real/diamonds.csv")
    assert set(analyst.page.locator("#columns .column").all_inner_texts()[:3]) == {"x", "y", "z"}
    assert "is 0 in" in analyst.text("#remarks")
    assert analyst.tab("Rows").page.wait_for_selector(".ag-row [col-id='old']:text-is('58.9')")


def test_the_query_reads_the_table_that_is_typed(analyst):
    analyst.example("Restaurant tips").click("Export").choose("export-option:dialect", "snowflake").type(
        "export-option:table", "shop.tips"
    )
    assert 'FROM "SHOP"."TIPS"' in analyst.close_dialog().download("query", "SQL").read_text()
    analyst.click("Export").switch("Quoted names")
    assert 'FROM "shop"."tips"' in analyst.close_dialog().download("query", "SQL").read_text()
