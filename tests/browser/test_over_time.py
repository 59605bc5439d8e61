import re

from tests.services.detection.seasonal.examples import hourly, spiked


def test_an_event_is_listed_and_a_click_zooms_to_it(analyst, tmp_path):
    series = spiked(spiked(hourly(), range(696, 726), 0.5), [200])
    series.drop(columns="truth").round({"value": 1}).to_csv(tmp_path / "demand.csv", index=False)

    def traces():
        return {trace.get("name"): trace for trace in analyst.plot("time")["data"]}

    analyst.upload(tmp_path / "demand.csv").tab("Over time")
    assert "Expected" not in traces()
    assert analyst.choose("method", "seasonal").summary.startswith("Flagged 31 of 1,344 values")
    assert "a daily and a weekly cycle" in analyst.text("#remarks")
    assert {"Expected", "Accepted band", "Flagged"} <= set(traces())
    event = re.compile("^30 Jan 2024 00:00 to 31 Jan 2024 05:00")
    analyst.click(event)
    assert analyst.page.locator("#plot-time .scatterlayer .point").count() == 30
    analyst.click(event)
    assert analyst.page.locator("#plot-time .scatterlayer .point").count() == 31
