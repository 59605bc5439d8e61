import re

import pandas as pd

from tests.services.detection.context.examples import changed, invoices


def test_the_worst_cell_is_explained_and_its_slip_undone(analyst, tmp_path):
    sound = changed(invoices(), 3, units=7, price=20.5, net=143.5, freight=41.74, total=185.24)
    sound["desk"] = ["<b>north</b>", "south"] * 500
    changed(sound, 3, total=815.24).to_csv(tmp_path / "invoices.csv", index=False)

    analyst.upload(tmp_path / "invoices.csv").choose("method", "context").column("total")
    assert analyst.summary.startswith("Flagged 1 of 1,000 values in total far from what their rows suggest")
    analyst.click(re.compile("^Row 4"))
    why = "total is 815.24; about 185 (176 to 194) is expected, given net 143.5 and freight 41.74."
    assert f"{why} It may be 185.24, written with two digits swapped." in analyst.text("body")
    flagged = next(
        trace
        for trace in analyst.choose("view:against", "net").plot("expected")["data"]
        if trace.get("name") == "Flagged"
    )
    assert len(flagged["hovertext"]) == 1
    analyst.choose("view:against", "desk")
    assert "<b>north</b>" in analyst.page.text_content("#plot-expected")
    analyst.choose("handling", "impute").choose("option:fill", "corrected")
    pd.testing.assert_frame_equal(pd.read_csv(analyst.download()), sound)
