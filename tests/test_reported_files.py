"""The public reference files that release 0.1.0 read or wrote wrongly."""

import pandas as pd
import pytest

import outlierlab
from outlierlab.cli import main


@pytest.mark.parametrize("folder", ["reported", "made", "messy"])
def test_a_csv_that_no_step_changes_comes_back_line_for_line_less_the_rows_in_the_ledger(shared_data, tmp_path, folder):
    out, ledger, tried = tmp_path / "out.csv", tmp_path / "ledger.csv", 0
    nothing = ["--method", "range", "--upper", "1e300", "--handling", "cap", "--exact", "--ledger", str(ledger)]
    for source in sorted((shared_data / folder).glob("*.csv")):
        if main(["clean", str(source), "-o", str(out), *nothing]) == 0:
            tried += 1
            if pd.read_csv(ledger).empty:
                assert out.read_bytes() == source.read_bytes(), source.name
            else:
                assert out.read_bytes() in source.read_bytes(), source.name
    assert tried >= 20


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("graded_parts.csv", (40, 3)),
        ("person_named_max.csv", (13, 4)),
        ("last_row_note.csv", (25, 3)),
        ("all_saints.csv", (6, 2)),
        ("plan.xlsx", (25, 4)),
        ("quarters.xlsx", (25, 5)),
        ("eur.xlsx", (25, 4)),
        ("wave_headers.csv", (24, 4)),
        ("pvsyst.csv", (3585, 5)),
        ("sandia.csv", (523, 43)),
    ],
)
def test_shapes(shared_data, name, shape):
    assert outlierlab.read(shared_data / "reported" / name, sheet="South").shape == shape


@pytest.mark.parametrize(("name", "column"), [("extra_cell", "price"), ("widens", "reading"), ("vref", "V_ref")])
def test_the_outlier_in_row_10_is_found(shared_data, name, column):
    frame = outlierlab.read(shared_data / "reported" / f"{name}.csv")
    assert outlierlab.clean(frame, handling="missing")[column].isna().to_numpy().nonzero()[0].tolist() == [9]


def test_values_and_names(shared_data):
    def read(name, **options):
        return outlierlab.read(shared_data / "reported" / name, **options)

    assert read("plan.xlsx", sheet="South").iloc[:, 1].agg(["mean", "max"]).round(1).tolist() == [496.5, 561.9]
    assert read("pct_mixed.xlsx")["share"].max() < 0.17
    assert (read("german_header.csv").columns[1], read("spanish_header.csv").columns[1]) == ("Größe", "Año")
    assert "Côte-Sainte-Catherine" in read("bikes.csv")
    assert outlierlab.clean(read("births.csv"), handling="cap")["year"].equals(read("births.csv")["year"])
    assert outlierlab.fit(read("jan_dec.csv"), handling="cap").apply(read("next_dec.csv"))["density"][0] == 1.105
